"""The mean of a metric over all datasets, weighted by samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import Any


class Means:
    def __init__(self) -> None:
        self._samples: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, name: str, logged_as: str, samples: int) -> None:
        self._samples[name][logged_as] += samples

    def compute(self, module: Any) -> Iterator[tuple[str, Any]]:
        import torch

        scores = module.trainer.callback_metrics
        for name, samples in sorted(self._samples.items()):  # every rank must reduce in one order
            if keys := [key for key in samples if key in scores]:
                counts = torch.tensor([float(samples[key]) for key in keys], device=module.device)
                weights = module.trainer.strategy.reduce(counts, reduce_op="sum")
                values = torch.stack([scores[key].to(weights).reshape(()) for key in keys])
                yield name, (values * weights).sum() / weights.sum()


def samples_in(module: Any, batch: Any) -> int:
    """The batch's size as Lightning counts it, in `lightning.pytorch` or `pytorch_lightning`."""
    package = type(module.trainer.fit_loop).__module__.partition(".loops")[0]
    return int(import_module(f"{package}.utilities.data").extract_batch_size(batch))
