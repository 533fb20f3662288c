"""Look at config nodes without resolving them: a resolver may count its calls, or fill a cache."""

from __future__ import annotations

import enum
import functools
import hashlib
import pathlib
from typing import Any

# The first part of the path of a node that does not come from the composed config.
ELSEWHERE = "<not composed>"
# Kept in the node itself, so that it travels to other processes with it.
_ORIGIN = "_cfgkit_origin"
_CONTAINERS = ("DictConfig", "ListConfig", "TupleConfig")
_MOST_PARTS, _DEEPEST, _LONGEST_TEXT = 20_000, 40, 10_000
classes: list[type] = []


def find_classes(omegaconf: Any) -> None:
    classes[:] = [getattr(omegaconf, name) for name in _CONTAINERS if hasattr(omegaconf, name)]


def is_node(value: Any) -> bool:
    return issubclass(type(value), tuple(classes))  # `isinstance` could wake a lazy proxy


def content(node: Any) -> Any:
    """A dict or a list of child nodes. OmegaConf 1.4's names have no underscore."""
    fields = node.__dict__
    return fields.get("_content", fields.get("content"))


def parent(node: Any) -> Any:
    fields = node.__dict__
    return fields.get("_parent", fields.get("parent"))


def mark(node: Any, path: tuple[str, ...] = ()) -> None:
    """Note that the node stands for this part of the composed config."""
    if is_node(node) and path[:1] != (ELSEWHERE,):
        node.__dict__[_ORIGIN] = path


def path_of(node: Any) -> tuple[str, ...]:
    path: tuple[str, ...] = ()
    found = None
    while node is not None:
        origin = node.__dict__.get(_ORIGIN)
        if origin is not None:
            found = origin + path  # a mark further out wins: a copy may have been put in a new place
        above = parent(node)
        if above is not None and is_node(above):
            key, is_attached = _key_in(above, node)
            if key is None or (origin is not None and not is_attached):
                break
            path = (str(key), *path)
        node = above
    return (ELSEWHERE, *path) if found is None else found


def _key_in(above: Any, node: Any) -> tuple[Any, bool]:
    """The node's key, and whether the parent holds this very node. A copy knows its parent too."""
    children = content(above)
    if "_metadata" in node.__dict__:
        key = node.__dict__["_metadata"].key
        try:
            return key, children[key] is node
        except (LookupError, TypeError):
            return key, False
    pairs = children.items() if isinstance(children, dict) else enumerate(children)
    return next((key for key, child in pairs if child is node), None), True


def describe(value: Any) -> Any:
    """The value as JSON: a scalar, or a list that starts with its form."""
    return _describe(value, 0, [_MOST_PARTS])


def describe_briefly(value: Any) -> Any:
    """As `describe`, but of a node only its type. What is read from it is logged then."""
    return ["node", _type_name(value)] if is_node(value) else describe(value)


def _type_name(value: Any) -> str:
    if is_node(value):
        return next(each.__name__ for each in classes if isinstance(value, each))
    return type(value).__name__


def _describe(value: Any, depth: int, parts_left: list[int]) -> Any:
    kind = type(value)
    parts_left[0] -= 1
    if kind is str and len(value) > _LONGEST_TEXT:
        return ["object", "long text " + hashlib.sha256(ascii(value).encode()).hexdigest()[:8]]
    if value is None or kind in (bool, int, float, str):
        return value
    if issubclass(kind, enum.Enum):
        return ["object", f"{kind.__name__}.{value.name}"]
    if issubclass(kind, pathlib.PurePath):
        return ["sequence", "Path", [str(value)]]
    if issubclass(kind, functools.partial):
        return ["object", "partial"]  # each Hydra has another class for it
    if kind is bytes:
        return ["object", "bytes " + hashlib.sha256(value).hexdigest()[:8]]
    inner = value
    if is_node(value):
        inner = content(value)
        if not isinstance(inner, (dict, list, tuple)):
            return _describe(inner, depth, parts_left)  # None, ??? or an interpolation
    elif str(kind.__module__).startswith("omegaconf."):
        for field in ("_val", "val", "_content"):
            if field in getattr(value, "__dict__", ()):
                return _describe(value.__dict__[field], depth, parts_left)
    if not issubclass(type(inner), (dict, list, tuple)):
        return ["object", kind.__name__]
    if depth > _DEEPEST or len(inner) > parts_left[0]:
        return ["unknown"]
    if isinstance(inner, dict):
        pairs = [[key_name(key), _describe(item, depth + 1, parts_left)] for key, item in list(inner.items())]
        return ["mapping", _type_name(value), pairs]
    return ["sequence", _type_name(value), [_describe(item, depth + 1, parts_left) for item in inner]]


def key_name(key: Any) -> str:
    if key is None or isinstance(key, (str, int, float, bytes, slice, enum.Enum)):
        return str(key)
    return type(key).__name__  # its text could hold its address
