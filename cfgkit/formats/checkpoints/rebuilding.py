"""Make today's configs out of pickled ones, converted as the project's files were."""

import re
from functools import partial, reduce
from typing import Any, NamedTuple

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import GrammarParseError

from cfgkit._compat import omegaconf_internals as internals
from cfgkit._compat.omegaconf_nodes import give_type
from cfgkit.errors import CfgkitError, Finding
from cfgkit.formats.checkpoints import layouts
from cfgkit.formats.checkpoints.saved_trees import PLAIN_VALUES, FindEnum, SavedTree
from cfgkit.formats.checkpoints.stand_ins import StandIn
from cfgkit.formats.sections import section_at
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.plain_data import convert_data, finding_at, hydras_objects
from cfgkit.legacy.single.single_file import Place, is_same_in_every_release
from cfgkit.plumbing import limits
from cfgkit.syntax.interpolations import escape
from cfgkit.syntax.yaml_nodes import KeyPath

_ROOT_LIST = "list"  # the rules need a mapping at the root, so a list is converted under this key
_NO_KEY = "(copy)"  # for a copied section whose place in its parent is not known


class _Root(NamedTuple):
    config: Container
    place: Place
    tree: SavedTree


class Rebuilder:
    """Rebuilds the configs of one file. Sections of one root still share it afterwards.

    A value that is an object stays in the config as its stand-in, for the caller to replace.
    """

    def __init__(self, settings: Settings, find_enum: FindEnum = lambda name: None) -> None:
        self.findings: list[Finding] = []
        self._settings, self._find_enum = settings, find_enum
        self._roots: dict[int, _Root] = {}

    @property
    def roots(self) -> list[Container]:
        return [root.config for root in self._roots.values()]

    def config(self, saved: Any, key: str = "") -> Container:
        """The config, dict or Namespace `saved`, or its section at the old dotted `key`."""
        root, path = self._locate(saved, 0)
        return section_at(root.config, root.place, path, key)

    def _locate(self, saved: Any, depth: int) -> tuple[_Root, KeyPath]:
        """The rebuilt root around `saved`, and the old path from there to `saved`."""
        top = saved
        while (parent := layouts.parent_of(top)) is not None and layouts.holds(parent, top):
            top, depth = parent, depth + 1
            _refuse_depth(depth)
        _refuse_depth(depth)
        if id(top) not in self._roots:
            self._roots[id(top)] = (
                self._build(top, {}) if parent is None else self._build_copy(top, parent, depth)
            )
        root = self._roots[id(top)]
        return root, root.tree.paths.get(id(saved), ())

    def _build_copy(self, copy: StandIn, parent: StandIn, depth: int) -> _Root:
        """A copied section is converted in its original's place, and then refers to the real root."""
        real, parent_path = self._locate(parent, depth + 1)
        path = (*parent_path, self._key_of(copy, _at(real.tree.data, parent_path)))
        twin = self._build(real.tree.root, {**real.tree.swaps, path: copy})
        node = internals.node_at(twin.config, twin.place(path))
        holder = internals.node_at(real.config, twin.place(path)[:-1])
        if isinstance(node, Container) and isinstance(holder, Container):
            internals.attach(node, holder, twin.place(path)[-1])
        return twin

    def _key_of(self, copy: StandIn, siblings: Any) -> str:
        keyed = siblings if isinstance(siblings, dict) else dict(enumerate(siblings))
        if (key := layouts.metadata_of(copy).get("key")) is not None and key in keyed:
            return str(key)
        # OmegaConf 1.4 did not save the key. The original is equal to the copy, or at least has its keys.
        data = SavedTree(copy, self._find_enum, {}).data
        alike = [key for key, each in keyed.items() if isinstance(each, dict) and set(each) == set(data)]
        equal = [key for key, each in keyed.items() if each == data]
        return str([*equal, *alike, _NO_KEY if keyed is siblings else 0][0])

    def _build(self, top: Any, swaps: dict[KeyPath, StandIn]) -> _Root:
        tree = SavedTree(top, self._find_enum, swaps)
        settings = self._settings
        if not settings.dialect and layouts.is_config(top):
            settings = settings._replace(dialect=layouts.release_of(top).dialect)
        base = () if isinstance(tree.data, dict) else (_ROOT_LIST,)
        decide = partial(hydras_objects, settings=settings)
        converted = convert_data({_ROOT_LIST: tree.data} if base else tree.data, decide, settings.dialect)
        config = internals.node_at(internals.create(_parsable(converted.data), {"allow_objects": True}), base)
        if not isinstance(config, Container):
            raise CfgkitError("the config is None or ???, and has no keys", "choose another one with key=")

        def place(path: KeyPath) -> KeyPath:
            return converted.place((*base, *path))[len(base) :]

        internals.attach(config, None)
        _restore_nodes(config, tree, place)
        if layouts.is_config(top) and isinstance(config, DictConfig):
            OmegaConf.get_cache(config).update(_resolver_cache(top))
        self.findings += converted.findings
        for name, path in tree.named_enums.items():
            problem = f"members of the enum {name} are now plain values, as the class is not imported"
            remedy = "pass the config to OmegaConf.merge(YourSchema, cfg) to get the members back"
            self.findings.append(finding_at(".".join(path) or "the root", "enum", problem, remedy))
        return _Root(config, place, tree)


def _refuse_depth(depth: int) -> None:
    if depth > limits.NESTING:
        problem = f"a section's parents form a cycle, or pass the nesting limit of {limits.NESTING} levels"
        raise CfgkitError(problem, "choose another part of the file with key= or --key")


def _at(data: Any, path: KeyPath) -> Any:
    def step(holder: Any, name: str) -> Any:
        return {str(k): v for k, v in holder.items()}[name] if isinstance(holder, dict) else holder[int(name)]

    return reduce(step, path, data)


def _parsable(data: Any) -> Any:
    """A `${` that no grammar accepts was text, and OmegaConf refuses it unless it is escaped."""
    if isinstance(data, dict):
        return {key: _parsable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(map(_parsable, data))
    if isinstance(data, str) and "${" in data and (not is_same_in_every_release(data) or ".}" in data):
        try:
            OmegaConf.create([data])
        except GrammarParseError:
            return escape(data)
    return data


def _restore_nodes(config: Container, tree: SavedTree, place: Place) -> None:
    for path, (name, optional) in tree.types.items():
        if (node := internals.node_at(config, place(path))) is not None:
            give_type(node, name, optional)
    internals.clear_flag(config, "allow_objects")
    for path, flags in tree.flags.items():
        if (node := internals.node_at(config, place(path))) is not None:
            internals.set_flags(node, flags)


def _resolver_cache(root: StandIn) -> dict[str, dict[tuple[str, ...], Any]]:
    """What resolvers gave during the run, so that `${now:…}` is still the time of the run."""
    cache: dict[str, dict[tuple[str, ...], Any]] = {}
    for resolver, results in layouts.entries_of(layouts.resolver_cache_of(root)) or ():
        for arguments, result in layouts.entries_of(results) or ():
            if isinstance(arguments, str):  # before OmegaConf 2.1
                arguments = tuple(filter(None, map(str.strip, re.split(r"(?<!\\),", arguments))))
            is_plain = isinstance(arguments, tuple) and all(isinstance(each, str) for each in arguments)
            if is_plain and isinstance(resolver, str) and isinstance(result, PLAIN_VALUES):
                cache.setdefault(resolver, {})[arguments] = result
    return cache
