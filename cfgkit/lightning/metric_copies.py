"""A state of their own, for each dataset, for a module's torchmetrics objects."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class MetricCopies:
    """One dataset's copies of a module's metrics. They stay out of it, so checkpoints do not change."""

    def __init__(self) -> None:
        self._places: list[tuple[Any, str, Any, Any]] = []  # owner, name, original, copy

    def follow(self, module: Any) -> None:
        """Copy new metrics. An older copy is emptied if its original was, and else lasts as that does."""
        import torch

        with torch.inference_mode(False):  # or a `fit` after a `validate` could not update them
            self._follow(module)

    def _follow(self, module: Any) -> None:
        known = {id(metric): twin for _, _, metric, twin in self._places}
        places, memo = list(_metrics_in(module)), dict(known)
        for _, _, metric in places:
            _prepare(metric, memo)
        self._places = [(owner, name, metric, copy.deepcopy(metric, memo)) for owner, name, metric in places]
        for _, _, metric, twin in self._places:
            parts = [part for part in metric.modules() if hasattr(part, "update_called")]
            if id(metric) not in known or not any(part.update_called for part in parts):
                twin.reset()
            if parts:
                twin.to(parts[0].device)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        originals = [(owner, name, getattr(owner, name)) for owner, name, _, _ in self._places]
        try:
            for owner, name, _, twin in self._places:
                setattr(owner, name, twin)
            yield
        finally:
            for owner, name, metric in originals:
                setattr(owner, name, metric)


def is_metric(value: Any) -> bool:
    from torchmetrics import Metric, MetricCollection

    return isinstance(value, Metric | MetricCollection)


def _metrics_in(module: Any) -> Iterator[tuple[Any, str, Any]]:
    # `named_children` would leave out the second name of a metric that has two.
    for name, child in module._modules.items():
        if is_metric(child):
            yield module, name, child
        elif child is not None:
            yield from _metrics_in(child)


def _prepare(metric: Any, memo: dict[int, Any]) -> None:
    """Share the weights of a network in a metric. Detach what training left, which deepcopy refuses."""
    from lightning_utilities import apply_to_collection
    from torch import Tensor

    def detach(tensor: Any) -> None:
        if not tensor.is_leaf:
            memo[id(tensor)] = tensor.detach().clone()

    memo.update((id(weight), weight) for weight in metric.parameters())
    for part in metric.modules():
        apply_to_collection(vars(part), Tensor, detach)
