"""What a hook's code refers to, with the methods and helpers that it calls.

It is read from bytecode, which a class typed into a notebook or a pipe has too.
"""

import dis
import inspect
from dataclasses import dataclass, field
from functools import lru_cache
from types import FunctionType, MethodType
from typing import Any

from cfgkit.lightning.bytecode import (
    ATTRIBUTE_LOADS,
    LOAD_VARIABLE,
    Instruction,
    called_with,
    codes_in,
    picks,
    steps_of,
    stored_under,
)
from cfgkit.lightning.hooks import ORIGINAL, index_parameter
from cfgkit.lightning.stages import index_position

_LIBRARIES = ("lightning", "pytorch_lightning", "torch", "cfgkit", "builtins")
_BY_ANY_NAME = {
    *("getattr", "setattr", "vars", "__dict__", "_modules", "get_submodule", "get_buffer"),
    *("children", "named_children", "modules", "named_modules"),
}


@dataclass
class HookCode:
    loaded: set[str] = field(default_factory=set)
    stored: set[str] = field(default_factory=set)
    updated: set[str] = field(default_factory=set)  # loaded and then stored, as by `self.n += 1`
    words: set[str] = field(default_factory=set)  # attributes, globals and builtins
    # Where each global and closure variable lives.
    variables: dict[str, Any] = field(default_factory=dict)
    # It hands `self` on, as `getattr` does too, so it may reach any attribute.
    is_open: bool = False
    takes_iterator: bool = False
    tells_datasets_apart: bool = False
    # The attributes in which it stores the index, as in `self.k = dataloader_idx`: its own, and others'.
    keeps_index_in: set[str] = field(default_factory=set)
    puts_index_in: set[str] = field(default_factory=set)
    steps_by_a_score: bool = False  # it gives `step` an argument
    names_a_loader: bool = False  # in a text, such as "loss/dataloader_idx_1"

    @property
    def uses_getattr(self) -> bool:
        return bool(_BY_ANY_NAME & self.words)

    def names(self, name: str) -> bool:
        return name in self.loaded or name in self.stored or name in self.variables

    def may_reach(self, name: str) -> bool:
        return self.is_open or self.uses_getattr or self.names(name)


def is_users(cls: type) -> bool:
    return cls.__module__.partition(".")[0] not in _LIBRARIES


def is_from_a_library(function: FunctionType) -> bool:
    """By its globals, since a decorator's wrapper takes over the `__module__` of what it wraps."""
    return str(function.__globals__.get("__name__")).partition(".")[0] in _LIBRARIES


def code_of(owner: object, *hooks: str) -> HookCode:
    cls: type = type(owner)
    return _code_in(cls, hooks)


@lru_cache(maxsize=256)
def _code_in(cls: type, hooks: tuple[str, ...]) -> HookCode:
    found, seen = HookCode(), set()
    pending = [each for hook in hooks for each in _definition(cls, hook, None)]
    while pending:
        owner, name, function = pending.pop()
        if function in seen:
            continue
        seen.add(function)
        loaded = _read(function, cls, name if name in hooks else "", owner, found)
        for each in loaded:
            is_parents = each == name or "super" in function.__code__.co_names
            pending += _definition(cls, each, owner) if is_parents and owner else []
            pending += _definition(cls, each, None)
        pending += [(owner, name, each) for each in _wrapped_by(function)]
        pending += [(None, "", each) for each in _helpers_of(function)]
    found.tells_datasets_apart |= "current_dataset" in found.loaded
    return found


def overridden_hooks(cls: type) -> list[str]:
    """The methods of the user's classes that Lightning calls."""
    known = {name for base in cls.__mro__ if not is_users(base) for name in vars(base)}
    return [name for name in known if not name.startswith("_") and _definition(cls, name, None)]


def own_hook(owner: object, name: str) -> list[MethodType]:
    """The user's method, without the mixin's code around it."""
    return [MethodType(function, owner) for _, _, function in _definition(type(owner), name, None)]


def _definition(cls: type, name: str, after: type | None) -> list[tuple[type | None, str, FunctionType]]:
    for owner in cls.__mro__[cls.__mro__.index(after) + 1 if after else 0 :]:
        value = vars(owner).get(name)
        value = getattr(value, ORIGINAL, value)
        if value is None or not is_users(owner):
            continue
        for attribute in ("fget", "func", "__func__"):  # a property, a partial, a static method
            value = getattr(value, attribute, value)
        if type(value) is not FunctionType:
            value = inspect.unwrap(value) if callable(value) else None
        return [(owner, name, value)] if type(value) is FunctionType else []
    return []


def _variables_of(function: FunctionType) -> dict[str, Any]:
    used = {
        each.argval
        for code in codes_in(function.__code__)
        for each in dis.get_instructions(code)
        if "GLOBAL" in each.opname
    }
    found: dict[str, Any] = dict.fromkeys(used & function.__globals__.keys(), function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if name != "__class__" and "empty" not in repr(cell).rpartition(": ")[2]:
            found[name] = cell
    return found


def _wrapped_by(function: FunctionType) -> list[FunctionType]:
    """The function that a decorator's wrapper calls."""
    inside = [each.cell_contents for each in _variables_of(function).values() if not isinstance(each, dict)]
    return [each for each in inside if type(each) is FunctionType]


def _helpers_of(function: FunctionType) -> list[FunctionType]:
    values = [home[name] for name, home in _variables_of(function).items() if isinstance(home, dict)]
    package = str(function.__module__).partition(".")[0]
    return [
        each
        for each in values
        if type(each) is FunctionType and str(each.__module__).partition(".")[0] == package
    ]


def _read(function: FunctionType, cls: type, hook: str, owner: type | None, found: HookCode) -> set[str]:
    """Add one function's own code to `found`, and return the attributes that it loads."""
    if is_from_a_library(function):
        return set()  # a decorator such as `torch.no_grad`
    arguments = inspect.getargs(function.__code__)
    own = arguments.args[0] if owner and arguments.args else None
    index = index_parameter(function) if hook else "dataloader_idx"
    written = vars(owner).get(hook) if owner else None
    if index in getattr(getattr(written, ORIGINAL, written), "keywords", ()):
        index = ""  # a `partialmethod` has filled that parameter
    found.takes_iterator |= bool(hook) and "dataloader_iter" in arguments.args
    found.variables |= _variables_of(function)
    loaded = set()
    for code in codes_in(function.__code__):
        steps = steps_of(code)
        found.words.update(code.co_names)
        found.tells_datasets_apart |= "dataloader_idx" in code.co_consts  # as a key of **kwargs
        found.names_a_loader |= any("dataloader_idx_" in each for each in code.co_consts if type(each) is str)
        for at, step in enumerate(steps):
            if step.opname in ATTRIBUTE_LOADS:
                loaded.add(step.argval)
                is_bare = "CALL" in steps[at + 1].opname or steps[at + 1].opname == "PUSH_NULL"
                found.steps_by_a_score |= step.argval == "step" and not is_bare
            elif step.opname in ("STORE_ATTR", "DELETE_ATTR"):
                found.stored.add(step.argval)
                found.updated |= loaded & {step.argval}
            elif step.opname == LOAD_VARIABLE:
                found.is_open |= step.argval == own and not _is_attribute_next(steps[at + 1 :])
                if step.argval == index and not _only_hands_on(steps, at, cls):
                    found.tells_datasets_apart = True
                    for variable, name in stored_under(steps, at):
                        (found.keeps_index_in if variable == own else found.puts_index_in).add(name)
                elif hook and step.argval == arguments.varargs:
                    place = index_position(hook) - len(arguments.args[1:])
                    found.tells_datasets_apart |= picks(steps[at + 1], place)
    found.loaded |= loaded
    return loaded


def _is_attribute_next(steps: list[Instruction]) -> bool:
    following = steps[1] if steps[0].opname in ("COPY", "DUP_TOP") else steps[0]  # as in `self.n += 1`
    return "_ATTR" in following.opname or following.opname == "LOAD_METHOD"


def _only_hands_on(steps: list[Instruction], at: int, cls: type) -> bool:
    """As in `self.shared_step(batch, dataloader_idx)`, where it is that method's code which counts."""
    name = called_with(steps, at)
    methods = [each for owner in cls.__mro__ for _, _, each in _definition(owner, name, None)] if name else []
    return any("dataloader_idx" in inspect.signature(each).parameters for each in methods)
