"""The kinds of objects that hold state, each with the way to read it and to write it back in place.

Writing in place keeps every other reference to the object valid, such as a callback's.
"""

import array
import random
from collections import deque
from contextlib import suppress
from functools import partial
from numbers import Number, Real
from operator import is_
from types import CellType, FunctionType, MemberDescriptorType
from typing import Any

import torch
from torchmetrics import Metric, SumMetric

from cfgkit.lightning.hook_code import is_from_a_library

ABSENT: Any = type("Absent", (), {})()
WHOLE = None  # the one key of a holder that is not read key by key
# A larger tensor is usually a constant table, so it is watched by its checksum and not copied.
_LARGEST_COPY = 64 * 1024 * 1024
# Not the module's state: torch's own bookkeeping, and what Lightning keeps in a module.
_NOT_STATE = {
    *vars(torch.nn.Module()),
    *("_trainer", "trainer", "_fabric", "_current_fx_name", "_metric_attributes", "_device", "_dtype"),
    *("_cfgkit_state", "_hparams_initial"),
}
# A metric's own settings, such as its device. Whatever a subclass adds may be state.
_METRIC_SETTINGS = vars(SumMetric()).keys() - {"_update_count", "_computed", "_forward_cache", "sum_value"}


class Holder:
    """`path` is how the user's code reaches it, and `parent` the holder and key under which it was found."""

    has_attributes = False

    def __init__(self, target: Any, path: str, parent: "Cell | None") -> None:
        self.target, self.path, self.parent = target, path, parent

    def __hash__(self) -> int:
        return id(self.target)

    def __eq__(self, other: Any) -> bool:
        return type(self) is type(other) and self.target is other.target

    def read(self) -> dict[Any, Any]:
        raise NotImplementedError

    def write(self, key: Any, content: Any) -> None:
        raise NotImplementedError

    def same(self, one: Any, other: Any) -> bool:
        return one is other

    def matches(self, one: Any, other: Any) -> bool:
        """`same`, for contents that may be absent."""
        return one is other or (one is not ABSENT and other is not ABSENT and self.same(one, other))

    def inside(self, contents: dict[Any, Any]) -> Any:
        """The pairs of key and object that may hold further state."""
        return contents.items()

    def path_to(self, key: Any) -> str:
        return f"{self.path}.{key}".lstrip(".") if self.has_attributes else f"{self.path}[{key!r}]"


Cell = tuple[Holder, Any]


class Entries(Holder):
    def read(self) -> dict[Any, Any]:
        return dict(dict.items(self.target))

    def write(self, key: Any, content: Any) -> None:
        if content is ABSENT:
            self.target.pop(key, None)
        else:
            self.target[key] = content


class Attributes(Holder):
    has_attributes = True

    def read(self) -> dict[Any, Any]:
        found = dict(getattr(self.target, "__dict__", ()))
        for owner in type(self.target).__mro__:
            for name, slot in vars(owner).items() if "__slots__" in vars(owner) else ():
                if isinstance(slot, MemberDescriptorType):
                    found[name] = getattr(self.target, name, ABSENT)
        return found

    def write(self, key: Any, content: Any) -> None:
        if content is not ABSENT:
            object.__setattr__(self.target, key, content)
        elif self.read().get(key, ABSENT) is not ABSENT:
            object.__delattr__(self.target, key)


class ModuleAttributes(Holder):
    """A torch module's attributes and submodules. Its parameters belong to all datasets."""

    has_attributes = True

    def read(self) -> dict[Any, Any]:
        own = {key: value for key, value in vars(self.target).items() if key not in _NOT_STATE}
        return own | dict(self.target._modules)

    def write(self, key: Any, content: Any) -> None:
        is_module = isinstance(content, torch.nn.Module)
        home, other = self.target._modules, vars(self.target)
        if not is_module:
            home, other = other, home
        other.pop(key, None)
        Entries(home, "", None).write(key, content)


class Variables(Holder):
    """Chosen variables of a class, a Python module or a closure."""

    has_attributes = True

    def __init__(self, target: Any, names: list[str]) -> None:
        super().__init__(target, "", None)
        self.names = names

    def read(self) -> dict[Any, Any]:
        if isinstance(self.target, CellType):
            return {self.names[0]: self.target.cell_contents}
        values = self.target if isinstance(self.target, dict) else vars(self.target)
        return {name: values[name] for name in self.names if name in values}

    def write(self, key: Any, content: Any) -> None:
        if isinstance(self.target, dict):
            Entries(self.target, "", None).write(key, content)
        elif content is not ABSENT:
            setattr(self.target, "cell_contents" if isinstance(self.target, CellType) else key, content)


class Enclosed(Holder):
    """What a function that is kept in an attribute carries with it: its variables, or its object."""

    def read(self) -> dict[Any, Any]:
        if isinstance(self.target, partial):
            return {"func": self.target.func, "args": self.target.args, "keywords": self.target.keywords}
        owner = getattr(self.target, "__self__", None)
        is_generator = "random" in type(owner).__module__  # the global ones are kept apart anyway
        found = {} if is_generator else {"__self__": owner}
        for name, cell in self._cells().items():
            with suppress(ValueError):  # it has no value yet
                found[name] = cell.cell_contents
        return found

    def _cells(self) -> dict[str, CellType]:
        function = self.target
        if type(function) is not FunctionType or is_from_a_library(function):
            return {}
        return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def write(self, key: Any, content: Any) -> None:
        if content is not ABSENT:
            self._cells()[key].cell_contents = content


class Items(Holder):
    """A list, a set or a deque."""

    def read(self) -> dict[Any, Any]:
        return {WHOLE: list(self.target)}

    def write(self, key: Any, content: Any) -> None:
        self.target.clear()
        (self.target.update if isinstance(self.target, set) else self.target.extend)(content)

    def same(self, one: Any, other: Any) -> bool:
        if isinstance(self.target, set):
            return set(map(id, one)) == set(map(id, other))
        return len(one) == len(other) and all(map(is_, one, other))

    def inside(self, contents: dict[Any, Any]) -> Any:
        return enumerate(contents[WHOLE])


class TupleItems(Items):
    """A tuple, which may hold what changes."""

    def same(self, one: Any, other: Any) -> bool:
        return True


class Value(Holder):
    """Read as a copy, and compared by value."""

    def same(self, one: Any, other: Any) -> bool:
        return equal(one, other)

    def inside(self, contents: dict[Any, Any]) -> Any:
        return ()


class Checksum(tuple[float, ...]):
    """In place of a tensor that is too large to copy."""


class Numbers(Value):
    """A tensor or an array."""

    def read(self) -> dict[Any, Any]:
        return {WHOLE: _copy_unless_large(self.target)}

    def write(self, key: Any, content: Any) -> None:
        if isinstance(self.target, torch.Tensor):
            with torch.inference_mode():  # the one mode in which every tensor can be written
                self.target.copy_(content)
        else:
            self.target[slice(None) if isinstance(self.target, array.array | bytearray) else ...] = content


class Buffers(Value):
    """By value, since moving a module to a device replaces them."""

    has_attributes = True

    def read(self) -> dict[Any, Any]:
        return {name: _copy_unless_large(value) for name, value in self.target._buffers.items()}

    def write(self, key: Any, content: Any) -> None:
        now = self.target._buffers.get(key)
        if isinstance(now, torch.Tensor) and isinstance(content, torch.Tensor):
            content = content.to(now.device)
        Entries(self.target._buffers, "", None).write(key, _copy(content))


class MetricState(Value):
    """A torchmetrics object, without the metrics, networks and helper objects inside it."""

    def read(self) -> dict[Any, Any]:
        return {WHOLE: {key: _copy(value) for key, value in self._own().items() if _is_plain(value)}}

    def _own(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self.target).items() if key not in _METRIC_SETTINGS}

    def write(self, key: Any, content: Any) -> None:
        device = self.target.device
        for name, value in content.items():
            moves = name in self.target._defaults and isinstance(value, torch.Tensor)
            vars(self.target)[name] = _copy(value.to(device) if moves else value)

    def same(self, one: Any, other: Any) -> bool:
        # `compute` caches its result, which changes nothing.
        return all(equal(value, other.get(name)) for name, value in one.items() if name != "_computed")

    def inside(self, contents: dict[Any, Any]) -> Any:
        parts = self.target.named_modules()
        helpers = [(name, each) for name, each in self._own().items() if not _is_plain(each)]
        return [*((name, each) for name, each in parts if name and isinstance(each, Metric)), *helpers]

    def path_to(self, key: Any) -> str:
        return f"{self.path}.{key}"

    def read_as_new(self) -> Any:
        """What it held before its first update."""
        blank = {name: _copy(default) for name, default in self.target._defaults.items()}
        return self.read()[WHOLE] | blank | {"_update_count": 0, "_computed": None, "_forward_cache": None}


class Text(Value):
    """A file in memory."""

    def read(self) -> dict[Any, Any]:
        return {WHOLE: None if self.target.closed else (self.target.getvalue(), self.target.tell())}

    def write(self, key: Any, content: Any) -> None:
        if content and not self.target.closed:
            self.target.seek(0)
            self.target.truncate()
            self.target.write(content[0])
            self.target.seek(content[1])


class RandomState(Value):
    def read(self) -> dict[Any, Any]:
        source = self.target
        if isinstance(source, random.Random):
            return {WHOLE: source.getstate()}
        return {WHOLE: source.get_state() if hasattr(source, "get_state") else source.bit_generator.state}

    def write(self, key: Any, content: Any) -> None:
        if isinstance(self.target, random.Random):
            self.target.setstate(content)
        elif hasattr(self.target, "set_state"):
            self.target.set_state(content)
        else:
            self.target.bit_generator.state = content


def checksum(numbers: Any) -> Checksum:
    numbers = numbers.detach() if isinstance(numbers, torch.Tensor) else numbers
    flat = numbers.reshape(-1)
    return Checksum(complex(part.sum()).real for part in (flat, flat[::2], flat[::3]))


def _copy_unless_large(value: Any) -> Any:
    if isinstance(value, torch.Tensor) and value.layout != torch.strided:
        return Checksum()  # sparse, which nothing adds to in place
    return checksum(value) if getattr(value, "nbytes", 0) > _LARGEST_COPY else _copy(value)


def _copy(value: Any) -> Any:
    """A list is copied without its tensors, which a metric only appends."""
    if isinstance(value, torch.Tensor):
        with torch.inference_mode(False):  # or a `fit` after a `validate` could not update it
            return value.detach().clone()
    if isinstance(value, array.array):
        return value[:]
    if not (isinstance(value, list | dict | set | deque | bytearray) or is_array(value)):
        return value
    copy = value.copy()
    if isinstance(value, dict):
        for key, each in value.items():
            copy[key] = _copy(each)
    elif isinstance(value, list):
        copy[:] = [each if isinstance(each, torch.Tensor) else _copy(each) for each in value]
    return copy


def _is_plain(value: Any) -> bool:
    kinds = (int, float, str, list, tuple, dict, set, deque, torch.Tensor, type(None))
    return isinstance(value, kinds) or type(value).__module__ == "numpy"


def is_array(value: Any) -> bool:
    return type(value).__name__ == "ndarray"


def equal(one: Any, other: Any) -> bool:
    """By value, with NaN equal to NaN. Objects that it does not know are equal only to themselves."""
    if one is other:
        return True
    if isinstance(one, torch.Tensor) and isinstance(other, torch.Tensor):
        if one.shape != other.shape or one.is_meta or one.layout != torch.strided:
            return one.shape == other.shape
        other = other.to(one.device)
        return bool(((one == other) | ((one != one) & (other != other))).all())
    if type(one) is not type(other):
        return False
    if is_array(one):
        return bool(one.shape == other.shape and one.tobytes() == other.tobytes())
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(equal(value, other[key]) for key, value in one.items())
    if isinstance(one, list | tuple | deque):
        return len(one) == len(other) and all(map(equal, one, other))
    is_plain = isinstance(one, Number | str | bytes | bytearray | set | array.array)
    return is_plain and (one == other or (one != one and other != other))


def is_blank(value: Any) -> bool:
    """Whether it looks as a reset leaves it: empty, zero or infinite."""
    if isinstance(value, Metric):
        return not value.update_called
    if isinstance(value, torch.Tensor) or is_array(value):
        return bool(((value == 0) | (abs(value) == float("inf"))).all()) if _is_numeric(value) else False
    if isinstance(value, dict):
        if "_update_count" in value:
            return not value["_update_count"]
        return all(map(is_blank, value.values()))
    if isinstance(value, list | tuple | set | deque):
        return all(map(is_blank, value))
    if isinstance(value, Real):
        return abs(value) in (0, float("inf"))
    return value is None or value is ABSENT


def _is_numeric(value: Any) -> bool:
    return value.dtype != torch.bool if isinstance(value, torch.Tensor) else value.dtype.kind in "iuf"
