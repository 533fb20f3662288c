"""A state of their own, for each dataset, for a module's torchmetrics objects."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class MetricCopies:
    """Empty copies of a module's metrics. They stay out of the module, so checkpoints do not change."""

    def __init__(self, module: Any) -> None:
        places = list(_metrics_in(module))
        memo: dict[int, Any] = {}
        for _, _, metric in places:
            _prepare(metric, memo)
        self._places = [(owner, name, copy.deepcopy(metric, memo)) for owner, name, metric in places]
        for _, _, metric in self._places:
            metric.reset()

    @contextmanager
    def in_place(self) -> Iterator[None]:
        originals = [(owner, name, getattr(owner, name)) for owner, name, _ in self._places]
        try:
            for owner, name, metric in self._places:
                setattr(owner, name, metric)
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
