"""Every use of OmegaConf's private API. `tests/compat/test_omegaconf_internals.py` pins each."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import yaml
from omegaconf import AnyNode, Container, DictConfig, ListConfig, Node
from omegaconf.basecontainer import BaseContainer


def root_of(config: Container) -> Container:
    return config._get_root()


def key_path(config: Container) -> tuple[str, ...]:
    """Where `config` stands in its root."""
    parent = config._get_parent_container()
    return () if parent is None else (*key_path(parent), str(config._key()))


def attach(config: Container, parent: Container | None, key: Any = None) -> None:
    """Let interpolations in `config` resolve as if it stood at `parent[key]`. `parent` is not changed."""
    config._set_parent(parent)
    config._set_key(key)


def stand_in_for(config: Container, original: Container) -> None:
    attach(config, original._get_parent_container(), original._key())


def children(config: Node) -> list[tuple[Any, Node]]:
    """The nodes directly in `config`, without resolving anything."""
    content = config.__dict__.get("_content")
    if isinstance(content, dict):
        return list(content.items())
    return list(enumerate(content)) if isinstance(content, list) else []


def child_containers(config: Container) -> list[tuple[Any, Container]]:
    return [(key, child) for key, child in children(config) if isinstance(child, Container)]


def node_at(config: Node, path: tuple[str, ...]) -> Node | None:
    """The node at a path of keys that are written as text. Interpolations are not followed."""
    if not path:
        return config
    content = config.__dict__.get("_content")
    if isinstance(content, list):
        child = content[int(path[0])] if path[0].isdecimal() and int(path[0]) < len(content) else None
    elif isinstance(content, dict) and path[0] in content:
        child = content[path[0]]
    else:
        child = next((node for key, node in children(config) if str(key) == path[0]), None)
    return None if child is None else node_at(child, path[1:])


def flags_of(config: Container, *, inherited: bool = False) -> dict[str, bool]:
    if inherited:
        found = {name: config._get_flag(name) for name in ("struct", "readonly", "allow_objects")}
        return {name: value for name, value in found.items() if value is not None}
    return dict(config._metadata.flags or {})


def set_flags(config: Node, flags: dict[str, bool]) -> None:
    if flags:
        config._set_flag(list(flags), list(flags.values()))


def clear_flag(config: Node, name: str) -> None:
    config._set_flag(name, None)


def create(data: dict[Any, Any], flags: dict[str, bool] | None = None) -> DictConfig:
    """`OmegaConf.create` for nested dicts and lists, in a fraction of its time."""
    config = DictConfig({}, flags=flags)
    _fill(config, data)
    return config


def load(text: str) -> DictConfig:
    """`OmegaConf.load` for a mapping's text: its own YAML loader, with the faster `create`."""
    home: Any = import_module("omegaconf._yaml" if find_spec("omegaconf._yaml") else "omegaconf._utils")
    return create(yaml.load(text, home.get_yaml_loader()) or {})


def _fill(config: Container, data: Any) -> None:
    content = config.__dict__["_content"]
    only_text_keys = isinstance(data, dict) and all(type(key) is str for key in data)
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        node: Any
        if type(value) in (dict, list) and (only_text_keys or isinstance(data, list)):
            node = DictConfig({}, key, config) if isinstance(value, dict) else ListConfig([], key, config)
            _fill(node, value)
        elif only_text_keys and (
            type(value) in (int, float, bool, type(None))
            or (type(value) is str and "${" not in value and "???" not in value)
        ):
            node = AnyNode(value, key, config)
        elif isinstance(config, ListConfig):
            config.append(value)
            continue
        else:
            config[key] = value
            continue
        if isinstance(content, dict):
            content[key] = node
        else:
            content.append(node)


def put(config: Container, key: Any, value: Any) -> None:
    """Set a key, whatever the flags and the declared type say."""
    node = create({"value": value}, {"allow_objects": True}).__dict__["_content"]["value"]
    attach(node, config, key)
    config.__dict__["_content"][key] = node


def discard(config: DictConfig, key: str) -> None:
    """Remove a key, whatever the flags and the declared type say."""
    config.__dict__["_content"].pop(key, None)


def copy_in_place_of(config: DictConfig, original: DictConfig) -> DictConfig:
    """A copy of `config` in a view of `original`'s root, in which it has taken `original`'s place.

    Every interpolation, by whatever route, then finds the copy. The root is neither copied nor changed.
    """
    result = copy.deepcopy(config)
    child: Node = result
    replaced: Node = original
    attach(result, None, original._key())
    while (parent := replaced._get_parent()) is not None:
        view = _view_of(parent, None)
        content = view.__dict__["_content"]
        if isinstance(content, _ViewedContent):
            content.pin(replaced._key(), child)
        elif isinstance(content, list):
            siblings = parent.__dict__["_content"]
            content[:] = [
                child if old is replaced else new for old, new in zip(siblings, content, strict=True)
            ]
        else:  # a union holds one node
            view.__dict__["_content"] = child
        child.__dict__["_parent"] = view
        child, replaced = view, parent
    result._invalidate_flags_cache()
    return result


def behind_view(config: Container) -> Any:
    """The real config, if `config` is a view that `copy_in_place_of` made."""
    content = config.__dict__["_content"]
    return behind_view(content.original) if isinstance(content, _ViewedContent) else config


def _view_of(node: Node, parent: Node | None) -> Node:
    view = object.__new__(type(node))
    metadata = copy.copy(node._metadata)
    metadata.flags = dict(metadata.flags or {})
    view.__dict__.update(node.__dict__, _metadata=metadata, _parent=parent, _flags_cache=None)
    content = node.__dict__.get("_content")
    if isinstance(content, dict):
        view.__dict__["_content"] = _ViewedContent(node, view)
    elif isinstance(content, list):
        view.__dict__["_content"] = [_view_of(each, view) for each in content]
    elif isinstance(content, Node):
        view.__dict__["_content"] = _view_of(content, view)
    return view


class _ViewedContent(dict[Any, Node]):
    """A mapping's children, each made a child of the view when it is read. Writes stay in the view."""

    def __init__(self, original: Node, view: Node) -> None:
        self.original: Any = original
        self._view = view
        self._source: dict[Any, Node] = original.__dict__["_content"]
        super().__init__(self._source)
        self._seen: dict[Any, tuple[Node, Any]] = {}
        self._pinned: set[Any] = set()

    def pin(self, key: Any, node: Node) -> None:
        self._pinned.add(key)
        self[key] = node

    def _refresh(self, key: Any) -> None:
        if key in self._pinned:
            return
        node = self._source.get(key)
        if node is None:
            if key in self and super().__getitem__(key)._get_parent() is not self._view:
                self[key] = _view_of(super().__getitem__(key), self._view)
            return
        seen = self._seen.get(key)
        if seen is None or seen[0] is not node or seen[1] is not node._value():
            self._seen[key] = node, node._value()
            self[key] = _view_of(node, self._view)

    def __getitem__(self, key: Any) -> Node:
        self._refresh(key)
        return super().__getitem__(key)

    def get(self, key: Any, default: Any = None) -> Any:
        self._refresh(key)
        return super().get(key, default)

    def items(self) -> Any:
        return [(key, self[key]) for key in list(self)]

    def values(self) -> Any:
        return [self[key] for key in list(self)]

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A checkpoint holds a plain dict, and so opens without cfgkit.
        return dict, (), None, None, iter(self.items())


@contextmanager
def resolvers_replaced(
    is_kept: Callable[[str], bool], stand_in: Callable[[str, tuple[Any, ...]], Any]
) -> Iterator[None]:
    """In this block, `stand_in` gets the name and arguments of every other resolver, registered or not."""

    class Table(dict[str, Any]):
        def __contains__(self, name: object) -> bool:
            return True

        def __missing__(self, name: str) -> Any:
            return lambda root, parent, node, arguments, texts: stand_in(name, arguments)

    real = BaseContainer._resolvers
    BaseContainer._resolvers = Table({name: each for name, each in real.items() if is_kept(name)})
    try:
        yield
    finally:
        BaseContainer._resolvers = real
