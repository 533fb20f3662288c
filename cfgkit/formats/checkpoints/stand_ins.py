"""Unpickle without running anything: each class or function that a pickle names becomes a stand-in."""

import io
import pickle
from collections.abc import Iterable
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.formats.checkpoints.screening import DamagedPickleError
from cfgkit.plumbing import limits

# Pickle protocols up to 2, which torch uses, write Python 2's names.
_RENAMED_MODULES = {"__builtin__": "builtins", "copy_reg": "copyreg"}


class StandIn:
    """A record of how the pickle wanted an object made. There is one subclass for each name in the pickle."""

    module = qualified_name = ""
    args: tuple[Any, ...]
    was_called: bool  # False: made by `__new__` alone, as most objects are
    state: Any
    appended: list[Any]
    assigned: list[tuple[Any, Any]]

    def __new__(cls, /, *args: Any, **kwargs: Any) -> "StandIn":
        if kwargs:
            return _NewWithKeywords(cls, args, kwargs)
        self = super().__new__(cls)
        self.args, self.was_called, self.state, self.appended, self.assigned = args, False, None, [], []
        return self

    def __init__(self, /, *args: Any) -> None:
        self.was_called = True

    def __call__(self, /, *args: Any) -> "StandIn":
        return _CallOfResult(self, *args)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.assigned.append((key, value))

    def extend(self, items: Iterable[Any]) -> None:
        self.appended += items


class _NewWithKeywords(StandIn):
    module, qualified_name = "copyreg", "__newobj_ex__"


class _CallOfResult(StandIn):
    module, qualified_name = "operator", "call"


class StoredElsewhere(StandIn):
    """What a pickle only refers to. In a torch file, that is the numbers of a tensor."""

    module, qualified_name = "torch", "Storage"


def stand_in_class(module: str, name: str) -> type[StandIn]:
    return type("StandIn", (StandIn,), {"module": module, "qualified_name": name})


def is_stand_in_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, StandIn)


def class_name(value: Any) -> str:
    """The full name of a stand-in class, or of the class that an object had when it was saved."""
    if not isinstance(value, StandIn) and not is_stand_in_class(value):
        return type(value).__name__
    name = f"{_RENAMED_MODULES.get(value.module, value.module)}.{value.qualified_name}"
    if name == "copyreg._reconstructor" and isinstance(value, StandIn) and value.args:  # protocols 0 and 1
        return class_name(value.args[0]) if is_stand_in_class(value.args[0]) else name
    return name


def attributes(value: Any) -> dict[Any, Any]:
    """The `__dict__` that an object had when it was saved."""
    state = value.state if isinstance(value, StandIn) else None
    if isinstance(state, tuple) and len(state) == 2:  # the class had `__slots__`
        return {key: each for part in state if isinstance(part, dict) for key, each in part.items()}
    return state if isinstance(state, dict) else {}


class _InertUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes) -> None:
        # Hydra 0.11 also ran on Python 2, whose text and bytes were one type.
        super().__init__(io.BufferedReader(io.BytesIO(data)), encoding="utf-8", errors="surrogateescape")
        self.stored_elsewhere: list[Any] = []
        self._classes: dict[tuple[str, str], type[StandIn]] = {}

    def find_class(self, module: str, name: str, /) -> type[StandIn]:
        if (module, name) not in self._classes:
            if not f"{module}{name}".isprintable():
                raise DamagedPickleError("a class has no proper name")
            if len(self._classes) >= limits.PICKLE_NAMES:
                problem = f"its pickle passes the limit of {limits.PICKLE_NAMES:,} classes and functions"
                raise CfgkitError(problem, "save the config in a file of its own")
            self._classes[module, name] = stand_in_class(module, name)
        return self._classes[module, name]

    def persistent_load(self, reference: Any, /) -> Any:
        if isinstance(reference, tuple) and len(reference) > 1 and reference[0] == "module":
            return reference[1]  # torch's older format saves a layer's class like this, with its source
        self.stored_elsewhere.append(reference)
        return StoredElsewhere(reference)


def unpickle(data: bytes) -> tuple[Any, list[Any]]:
    """The object in a pickle that `end_of_pickle` has passed, and its references to data outside it."""
    unpickler = _InertUnpickler(data)
    try:
        return unpickler.load(), unpickler.stored_elsewhere
    except (pickle.UnpicklingError, EOFError, ArithmeticError) as error:
        raise DamagedPickleError(str(error)) from None
