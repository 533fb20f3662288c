"""The mean of a metric over all datasets, weighted by samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import torch

from cfgkit._compat import lightning_internals as internals


class Means:
    def __init__(self) -> None:
        self._samples: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, name: str, dataset: str, samples: int) -> None:
        self._samples[name][dataset] += samples

    def compute(self, module: Any, scores: dict[str, dict[str, Any]]) -> Iterator[tuple[str, Any]]:
        """`scores` are by dataset, and then by name."""
        strategy = module.trainer.strategy
        # A step may log a name on some ranks only, and all of them must reduce the same names.
        for name in strategy.broadcast(sorted(self._samples)):
            sums = torch.zeros(2, device=module.device)
            for dataset, samples in self._samples[name].items():
                if name in scores.get(dataset, ()):
                    sums[0] += scores[dataset][name].to(sums).reshape(()) * samples
                    sums[1] += samples
            total, weight = strategy.reduce(sums, reduce_op="sum")
            if weight:
                yield name, total / weight


def samples_in_batch(module: Any) -> int:
    """As Lightning counts them."""
    data = internals.package_of(module.trainer).utilities.data
    return int(data.extract_batch_size(internals.running_batch(module)))
