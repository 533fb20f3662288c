"""OmegaConf's private API, for changing single nodes of a config that was read from a checkpoint.

`tests/compat/test_omegaconf_nodes.py` pins each use.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import omegaconf
from omegaconf import AnyNode, Container, Node, ValueNode

from cfgkit._compat.omegaconf_internals import attach, children, create

# These convert what is assigned to them, and what their interpolation gives.
TYPED_NODES = ("BooleanNode", "BytesNode", "FloatNode", "IntegerNode", "PathNode", "StringNode")


def replace_values(
    config: Container, replace: Callable[[tuple[str, ...], Any], Any], path: tuple[str, ...] = ()
) -> None:
    """Put `replace(path, value)` in place of each value as it is written, whatever the flags say.

    A config that `replace` returns is not copied: it becomes part of `config`.
    """
    for key, node in children(config):
        if isinstance(node, Container):
            replace_values(node, replace, (*path, str(key)))
            continue
        old = node._value()
        new = replace((*path, str(key)), old)
        if new is old:
            continue
        if isinstance(new, Container):
            _swap(node, new)
        elif type(new) in (dict, list, tuple):
            _swap(node, children(create({"value": new}, {"allow_objects": True}))[0][1])
        elif type(node) is AnyNode:
            _swap(node, AnyNode(new, flags={"allow_objects": True}))
        else:
            _swap(node, _typed(type(node).__name__, new, node._is_optional()))


def give_type(node: Node, name: str, optional: bool) -> None:
    """Make a value's node one of `TYPED_NODES`."""
    if isinstance(node, ValueNode):
        _swap(node, _typed(name, node._value(), optional))


def _typed(name: str, value: Any, optional: bool) -> Node:
    node: Node = getattr(omegaconf, name)(value, is_optional=optional or value is None)
    return node


def _swap(old: Node, new: Any) -> None:
    parent = old._get_parent_container()
    attach(new, parent, old._key())
    parent.__dict__["_content"][old._key()] = new


class _Seal:
    def __getattr__(self, name: str) -> Any:
        # Not an AttributeError, with which `getattr(cfg, key, default)` would quietly give the default.
        raise RuntimeError("a config cannot be read before its checkpoint has loaded")


@contextmanager
def sealed(configs: Iterable[Container]) -> Iterator[None]:
    """Inside this block nothing can read the configs, and so nothing can call a resolver through them."""
    contents = [(config, config.__dict__["_content"]) for config in configs]
    for config, _ in contents:
        config.__dict__["_content"] = _Seal()
    try:
        yield
    finally:
        for config, content in contents:
            config.__dict__["_content"] = content
