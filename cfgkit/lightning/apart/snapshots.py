"""All the state that can be reached from an object, and what has changed in it since."""

import array
import io
import logging
import random
import threading
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from functools import cache, partial
from pathlib import PurePath
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import torch
from omegaconf import Container
from torch.optim.lr_scheduler import LRScheduler, ReduceLROnPlateau
from torch.utils.data import DataLoader, Dataset, Sampler
from torchmetrics import Metric, MetricCollection

from cfgkit.lightning.apart import holders as kinds
from cfgkit.lightning.apart.holders import ABSENT, Cell, Holder

STEPPED = (torch.optim.Optimizer, LRScheduler, ReduceLROnPlateau)
_NO_STATE = (
    *(
        type(None),
        int,
        float,
        complex,
        str,
        bytes,
        Enum,
        PurePath,
        type,
        ModuleType,
    ),
    *(torch.nn.Parameter, Dataset, DataLoader, Sampler, Container),
    *(logging.Filterer, threading.Thread, random.SystemRandom),
)
# Their objects talk to the world outside, where nothing can be taken back.
_OUTSIDE = {
    *("wandb", "mlflow", "tensorboard", "tensorboardX", "comet_ml", "neptune", "clearml", "aim", "dvclive"),
    *("tqdm", "rich", "matplotlib", "multiprocessing", "concurrent", "threading", "asyncio", "socket"),
    *("lightning", "pytorch_lightning", "lightning_fabric", "torch", "cfgkit", "datasets", "tokenizers"),
}


class CellChange(NamedTuple):
    cell: Cell
    before: Any
    after: Any


class Snapshot:
    def __init__(
        self, roots: Iterable[Holder], left_out: Iterable[Any] = (), flat: Collection[Holder] = ()
    ) -> None:
        """It does not look at the objects in `left_out`, nor into the items of the holders in `flat`."""
        self.contents: dict[Holder, dict[Any, Any]] = {}
        self.stepped: list[Any] = []  # optimizers and schedulers
        self._found_under: dict[int, list[Cell]] = defaultdict(list)  # by an object's id
        pending = deque(roots)
        seen = {id(each) for each in left_out} | {id(root.target) for root in pending}
        while pending:
            holder = pending.popleft()
            contents = self.contents[holder] = holder.read()
            for key, value in () if holder in flat else holder.inside(contents):
                cls: type = type(value)
                if (found := _kinds_for(cls)) is None:
                    continue
                parent = holder, kinds.WHOLE if isinstance(holder, kinds.Items | kinds.Value) else key
                self._found_under[id(value)].append(parent)
                if id(value) in seen:
                    continue
                seen.add(id(value))
                if isinstance(value, STEPPED):
                    self.stepped.append(value)
                elif not (found == (kinds.Attributes,) and _runs_a_thread(value)):
                    pending.extend(kind(value, holder.path_to(key), parent) for kind in found)

    def names_reaching(self, cells: Iterable[Cell]) -> set[str]:
        """The outermost attributes through which code can get at these cells. An object may have several."""
        pending, seen = list(cells), set()
        for holder, _ in pending:
            if holder not in seen:
                seen.add(holder)
                pending += filter(None, [holder.parent, *self._found_under.get(id(holder.target), ())])
        return {key for holder, key in pending if holder.parent is None}

    def changes(self) -> Iterator[CellChange]:
        for holder, before in self.contents.items():
            after = holder.read()
            for key, content in after.items():
                if not holder.matches(old := before.get(key, ABSENT), content):
                    yield CellChange((holder, key), old, content)
            for key in before.keys() - after.keys():
                yield CellChange((holder, key), before[key], ABSENT)


def roots_of(owner: Any, path: str = "") -> list[Holder]:
    if isinstance(owner, torch.nn.Module):
        return [kinds.ModuleAttributes(owner, path, None), kinds.Buffers(owner, path, None)]
    return [kinds.Attributes(owner, path, None)]


def path_of(cell: Cell) -> str:
    holder, key = cell
    return holder.path if key is kinds.WHOLE else holder.path_to(key)


def lineage(cell: Cell | None) -> Iterator[Cell]:
    """The cell, the cell under which its holder was found, and so on up."""
    while cell:
        yield cell
        cell = cell[0].parent


def attributes_of(cell: Cell) -> list[str]:
    """The attribute names on the way to a cell, the innermost first."""
    return [key for holder, key in lineage(cell) if holder.has_attributes]


def is_in_metric(cell: Cell) -> bool:
    return any(isinstance(holder, kinds.MetricState) for holder, _ in lineage(cell))


@cache
def _kinds_for(cls: type) -> tuple[type[Holder], ...] | None:
    if issubclass(cls, _NO_STATE):
        return None
    table: list[tuple[Any, tuple[type[Holder], ...]]] = [
        (STEPPED, ()),
        (Metric, (kinds.MetricState,)),
        (MetricCollection, (kinds.ModuleAttributes,)),
        (torch.nn.Module, (kinds.ModuleAttributes, kinds.Buffers)),
        ((torch.Tensor, array.array, bytearray), (kinds.Numbers,)),
        (dict, (kinds.Entries,)),
        ((list, set, deque), (kinds.Items,)),
        (tuple, (kinds.TupleItems,)),
        ((random.Random, torch.Generator), (kinds.RandomState,)),
        ((FunctionType, MethodType, BuiltinMethodType, partial), (kinds.Enclosed,)),
        ((io.StringIO, io.BytesIO), (kinds.Text,)),
        (io.IOBase, ()),
    ]
    for base, found in table:
        if issubclass(cls, base):
            return found
    package = cls.__module__.partition(".")[0]
    if package == "numpy":
        by_name = {"ndarray": kinds.Numbers, "Generator": kinds.RandomState, "RandomState": kinds.RandomState}
        return (by_name[cls.__name__],) if cls.__name__ in by_name else None
    is_logger = any(base.__name__ == "Logger" for base in cls.__mro__)
    return None if package in _OUTSIDE or is_logger else (kinds.Attributes,)


def _runs_a_thread(value: Any) -> bool:
    return any(isinstance(each, threading.Thread) for each in getattr(value, "__dict__", {}).values())
