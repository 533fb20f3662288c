"""Copies of a module's torchmetrics objects, so that each dataset has its own state."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class MetricCopies:
    """One dataset's copies of a module's metrics. They stay out of it, so checkpoints do not change."""

    def __init__(self) -> None:
        self._places: list[tuple[Any, str, Any, Any]] = []  # owner, name, original, copy

    def follow(self, module: Any) -> None:
        """Copy the metrics that are new. Reset an existing copy only if the module has reset its original."""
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
    """Fill deepcopy's memo, so that a network inside a metric is shared and not copied.

    Tensors that training has left in the metric are detached, because deepcopy refuses them otherwise.
    """
    from lightning_utilities import apply_to_collection
    from torch import Tensor

    def detach(tensor: Any) -> None:
        if not tensor.is_leaf:
            memo[id(tensor)] = tensor.detach().clone()

    memo.update((id(weight), weight) for weight in metric.parameters())
    for part in metric.modules():
        apply_to_collection(vars(part), Tensor, detach)
