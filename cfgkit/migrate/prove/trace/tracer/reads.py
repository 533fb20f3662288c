"""Wrap OmegaConf's public methods and functions, to log what each use of a config gave."""

from __future__ import annotations

import dis
import functools
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from . import frames, log, nodes


class _Call:
    """One finished call from outside OmegaConf. Its first argument is the node."""

    def __init__(self, caller: FrameType, site: tuple[str, int, str], arguments: list[Any]) -> None:
        self.caller, self.site, self.arguments = caller, site, arguments
        self.node = arguments[0] if arguments else None
        self.result: Any = None
        self.error: BaseException | None = None

    def log(self, kind: str, keys: tuple[str, ...], value: Any) -> None:
        if self.error is not None:
            value = ["raises", type(self.error).__name__, isinstance(self.error, AttributeError)]
        path = nodes.path_of(self.node) if nodes.is_node(self.node) else (nodes.ELSEWHERE,)
        log.use(kind, self.site, path + keys, value)

    def key(self) -> tuple[str, ...]:
        return tuple(nodes.key_name(key) for key in self.arguments[1:2])

    def dotted_key(self) -> tuple[str, ...]:
        return tuple(
            part for part in "".join(self.key()).replace("[", ".").replace("]", "").split(".") if part
        )


def _get(call: _Call) -> None:
    if not "".join(call.key()).startswith("__"):  # libraries probe any object for special methods
        is_slice = any(isinstance(key, slice) for key in call.arguments[1:2])
        if is_slice and call.error is None:
            call.log("dump", call.key(), ["sequence", "list", nodes.describe(call.result)[-1]])
        else:
            call.log("get", call.key(), nodes.describe_briefly(call.result))


def _select(call: _Call) -> None:
    call.log("get", call.dotted_key(), nodes.describe_briefly(call.result))


def _set(call: _Call) -> None:
    call.log("set", call.key(), None)


def _update(call: _Call) -> None:
    call.log("set", call.dotted_key(), None)


def _answer(kind: str) -> Callable[[_Call], None]:
    return lambda call: call.log(kind, call.key(), nodes.describe_briefly(call.result))


def _equals(call: _Call) -> None:
    call.log("==", (), call.result is True)


def _created(call: _Call) -> None:
    log.use("create", call.site, (nodes.ELSEWHERE,), nodes.is_node(call.result))


def _converted(call: _Call) -> None:
    call.log("dump", (), nodes.describe(call.result))


def _yaml(call: _Call) -> None:
    call.log("dump", (), ["yaml", call.result])


def _shown(call: _Call) -> None:
    call.log("dump", (), nodes.describe(call.node))


def _pickled(call: _Call) -> None:
    """Pickling a node takes its parents along, so the root stands for all that is pickled."""
    if nodes.parent(call.node) is None and call.caller.f_globals.get("__name__") != "copy":
        call.log("pickle", (), nodes.describe(call.node))


def _size(call: _Call, kind: str = "keys") -> None:
    children = nodes.content(call.node)
    if isinstance(children, dict):
        call.log(kind, (), ["sequence", "list", [nodes.key_name(key) for key in children]])
    elif isinstance(children, (list, tuple)):
        call.log("len", (), len(children))


def _keys(call: _Call) -> None:
    _size(call, "lookup" if _tests_membership(call.caller.f_code, call.caller.f_lasti) else "keys")


@functools.lru_cache(maxsize=1024)
def _tests_membership(code: CodeType, offset: int) -> bool:
    """Whether the call is the end of `key in node.keys()`, which does not mind the other keys."""
    for instruction in dis.get_instructions(code):
        if instruction.offset > offset and instruction.opname != "CALL":
            return instruction.opname == "CONTAINS_OP" or instruction.argval in ("in", "not in")
    return False


def _iterated(call: _Call) -> None:
    _size(call, "loop")
    if call.error is None and not isinstance(nodes.content(call.node), dict):
        call.result = (item for _, item in _logging_each(call, enumerate(call.result)))


def _items(call: _Call) -> None:
    _size(call, "loop")
    if call.error is None:
        pairs = _logging_each(call, call.result)
        if hasattr(call.result, "__next__"):
            call.result = pairs  # OmegaConf 1.4 resolves each value when its turn comes
        else:
            list(pairs)


def _logging_each(call: _Call, pairs: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in pairs:
        call.log("get", (nodes.key_name(key),), nodes.describe_briefly(value))
        yield key, value


_METHODS: dict[str, Callable[[_Call], None]] = {
    **dict.fromkeys(("__getattr__", "__getitem__", "get", "pop", "setdefault"), _get),
    **dict.fromkeys(("__setattr__", "__setitem__", "__delattr__", "__delitem__"), _set),
    **dict.fromkeys(("__str__", "__repr__"), _shown),
    **dict.fromkeys(("__eq__", "__ne__"), _equals),
    **dict.fromkeys(("update", "update_node"), _update),
    **{name: _answer(name) for name in ("index", "count")},
    "__contains__": _answer("in"),
    "__len__": _size,
    "__iter__": _iterated,
    "__getstate__": _pickled,
    "keys": _keys,
    "items": _items,
    "select": _select,
    "pretty": _yaml,
    "to_container": _converted,
}
_FUNCTIONS: dict[str, Callable[[_Call], None]] = {
    **{name: _answer(name) for name in ("is_config", "is_dict", "is_list", "is_missing")},
    **dict.fromkeys(("to_container", "to_object"), _converted),
    "create": _created,
    "select": _select,
    "update": _update,
    "to_yaml": _yaml,
}


def watch(omegaconf: Any) -> None:
    nodes.find_classes(omegaconf)
    for kind in nodes.classes:
        _watch_class(kind)
    api = omegaconf.OmegaConf
    for name in ("create", "merge", "masked_copy"):
        setattr(api, name, staticmethod(_keeping_origin(getattr(api, name))))
    for name, record in _FUNCTIONS.items():
        if hasattr(api, name):
            setattr(api, name, staticmethod(_logging(getattr(api, name), record)))


def _watch_class(kind: Any) -> None:
    length = kind.__len__
    for name, record in _METHODS.items():
        method: Any = getattr(kind, name, None)
        if getattr(method, "__module__", "").startswith("omegaconf"):
            setattr(kind, name, _logging(method, record))
    # Without this, `if node:` would ask for the length, and look like a use of all its keys.
    kind.__bool__ = _logging(lambda node: length(node) != 0, _answer("bool"))
    for name in ("__deepcopy__", "__copy__"):
        if hasattr(kind, name):
            setattr(kind, name, _keeping_origin(getattr(kind, name)))


def _logging(function: Callable[..., Any], record: Callable[[_Call], None]) -> Callable[..., Any]:
    @functools.wraps(function)
    def logged(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe().f_back
        if caller is None or frames.is_omegaconf_at_work(caller):
            return function(*args, **kwargs)
        site = frames.site_of(caller)
        if site is None:
            return function(*args, **kwargs)
        named = [kwargs[name] for name in ("cfg", "config", "obj", "key") if name in kwargs]
        call = _Call(caller, site, [*args, *named])
        try:
            call.result = function(*args, **kwargs)
        except Exception as error:
            call.error = error
            record(call)
            call.error = None  # it would keep the caller's frame alive
            raise
        record(call)
        return call.result

    return logged


def _keeping_origin(function: Callable[..., Any]) -> Callable[..., Any]:
    """A node that is made from a part of the composed config still stands for that part."""

    @functools.wraps(function)
    def marking(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        for source in reversed(args):
            if nodes.is_node(source):
                nodes.mark(result, nodes.path_of(source))
        return result

    return marking
