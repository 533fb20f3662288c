"""What a reader gives: nested dicts whose values know where they were set."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.differences import OMEGACONF_2_4
from cfgkit._compat.omegaconf_internals import create
from cfgkit.errors import CfgkitError, no_mapping
from cfgkit.plumbing import limits
from cfgkit.plumbing.wording import first_line
from cfgkit.syntax.resolving import literal_text
from cfgkit.syntax.yaml_nodes import KeyPath


class Interpolation(str):
    """Text whose `${…}` a reader has written on purpose."""


class Leaf(NamedTuple):
    """Anything but a mapping with keys. No format merges lists, so a list is one leaf."""

    value: Any
    file: Path
    line: Callable[[], int]  # found on request, as few callers ask
    typed: bool = True  # as opposed to read from RETURNN's text

    def error(self, problem: str, remedy: str, key: str | None = None) -> CfgkitError:
        return CfgkitError(problem, remedy, file=self.file, line=self.line(), key=key)


class Branch(dict[Any, "Branch | Leaf"]):
    def __init__(self, origin: Leaf, entries: Any = ()) -> None:
        super().__init__(entries)
        self.origin = origin


def grow(data: Any, file: Path, line_of: Callable[[KeyPath], int]) -> Branch:
    """The tree of one file's own content."""

    def node(value: Any, path: KeyPath) -> Branch | Leaf:
        leaf = Leaf({} if type(value) is dict else value, file, lambda: line_of(path))
        if type(value) is not dict:
            return leaf
        _refuse_depth(len(path), leaf, path)
        return Branch(leaf, ((key, node(item, (*path, str(key)))) for key, item in value.items()))

    tree = node(data, ())
    if not isinstance(tree, Branch):
        raise no_mapping(file)
    return tree


def origin_of(node: Branch | Leaf) -> Leaf:
    return node.origin if isinstance(node, Branch) else node


def plain(node: Branch | Leaf) -> Any:
    return {key: plain(each) for key, each in node.items()} if isinstance(node, Branch) else node.value


def leaves(node: Branch | Leaf, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Leaf]]:
    if isinstance(node, Branch) and (node or not path):
        for key, each in node.items():
            yield from leaves(each, (*path, str(key)))
    else:
        yield path, origin_of(node)


def _refuse_depth(depth: int, leaf: Leaf, path: KeyPath) -> None:
    if depth >= limits.NESTING:
        problem = f"holds itself, or is deeper than the nesting limit of {limits.NESTING} levels"
        raise leaf.error(problem, "flatten it", path[0])


def to_config(tree: Branch, on_object: Callable[[Any, Leaf, str], Any] | None = None) -> DictConfig:
    """All text stays text. `on_object` replaces what YAML could not hold, such as a function."""
    count, objects = 0, False

    def written(value: Any, leaf: Leaf, path: KeyPath) -> Any:
        nonlocal count, objects
        if isinstance(value, Branch | Leaf):
            leaf = origin_of(value)
            value = value if isinstance(value, Branch) else value.value
        if (count := count + 1) > limits.NODES:
            raise leaf.error(
                f"expands past the limit of {limits.NODES:,} nodes", "keep bulk data out of configs"
            )
        if isinstance(value, dict | list | tuple):
            _refuse_depth(len(path), leaf, path)
            if not isinstance(value, dict):
                return [written(item, leaf, (*path, str(index))) for index, item in enumerate(value)]
            for key in value:
                has_twin = OMEGACONF_2_4 and type(key) is int and str(key) in value  # 1 beside "1"
                if has_twin or not isinstance(key, str | int | float | bytes):
                    place = origin_of(value[key]) if isinstance(value, Branch) else leaf
                    remedy = f"rename it, or the key '{key}'" if has_twin else "quote it"
                    raise place.error(f"OmegaConf cannot hold the key {key}", remedy, ".".join(path))
            return {key: written(item, leaf, (*path, str(key))) for key, item in value.items()}
        if isinstance(value, str):
            if (text := str(value) if isinstance(value, Interpolation) else literal_text(value)) is None:
                remedy = "change the text, or use OmegaConf 2.4"
                raise leaf.error(
                    "OmegaConf 2.3 would take the text ??? as a missing value", remedy, ".".join(path)
                )
            return text
        if isinstance(value, int | float | bytes | None):
            return value
        objects = True
        return on_object(value, leaf, ".".join(path)) if on_object else value

    data = written(tree, tree.origin, ())
    try:
        return create(data, {"allow_objects": True} if objects else None)
    except OmegaConfBaseException as error:
        problem = f"OmegaConf cannot hold it ({first_line(error)})"
        raise CfgkitError(problem, "change it", file=tree.origin.file, key=error.full_key) from None


def refuse_hydras_keys(tree: Branch) -> None:
    for key in ("defaults", "hydra"):
        if key in tree:
            problem = "Hydra would take this key as its own"
            remedy = "rename it, or read the file with ${cfgkit.load:PATH}"
            raise origin_of(tree[key]).error(problem, remedy, key)
