"""Where the loader's index ends up when a hook hands its `*args` on to another method."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import attrgetter
from types import MethodType
from typing import Any

from cfgkit.lightning.bytecode import LOAD_VARIABLE, codes_in, starred_into, steps_of


def is_index(parameter: inspect.Parameter) -> bool:
    """A parameter with a default and another name, such as `prefix="val"`, is the method's own."""
    return parameter.name.endswith("idx") or parameter.default is parameter.empty


def has_room_for_the_index(hook: Callable[..., Any], position: int) -> bool:
    return all(each is not None and is_index(each) for _, each in _receivers(hook, position, ()))


def uses_the_index(hook: Callable[..., Any], position: int) -> bool:
    """Whether a method to which the hook hands it on does."""
    return any(
        step[:2] == (LOAD_VARIABLE, parameter.name)
        for method, parameter in _receivers(hook, position, ())
        if method != hook and parameter is not None and is_index(parameter)
        for code in codes_in(inspect.unwrap(method.__func__).__code__)
        for step in steps_of(code)
    )


def _receivers(
    method: Any, position: int, callers: tuple[Any, ...]
) -> Iterator[tuple[MethodType, inspect.Parameter | None]]:
    """Each method that names the argument at this position, or that takes too few."""
    if not isinstance(method, MethodType) or method in callers:
        return
    if (code := getattr(inspect.unwrap(method.__func__), "__code__", None)) is None:
        return
    parameters = inspect.signature(method).parameters.values()
    named = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    arguments = inspect.getargs(code)
    if position < len(named) or not arguments.varargs:
        yield method, named[position] if position < len(named) else None
    elif arguments.args:
        for path in starred_into(code, arguments.args[0], arguments.varargs):
            with suppress(AttributeError):
                callee = attrgetter(path)(method.__self__)
                yield from _receivers(callee, position - len(named), (*callers, method))
