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
        for name, samples in sorted(self._samples.items()):  # every rank must reduce in one order
            if datasets := [each for each in samples if name in scores.get(each, ())]:
                counts = torch.tensor([float(samples[each]) for each in datasets], device=module.device)
                weights = module.trainer.strategy.reduce(counts, reduce_op="sum")
                values = torch.stack([scores[each][name].to(weights).reshape(()) for each in datasets])
                yield name, (values * weights).sum() / weights.sum()


def samples_in_batch(module: Any) -> int:
    """As Lightning counts them."""
    data = internals.package_of(module.trainer).utilities.data
    return int(data.extract_batch_size(internals.running_batch(module)))
