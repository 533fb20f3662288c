"""An index of the mappings and aliases of all layers, by their path in the composed config."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from cfgkit.legacy.scan.layers import Chosen, Layer, Slot, under
from cfgkit.syntax.interpolations import MISSING, alias_target
from cfgkit.syntax.yaml_nodes import KeyPath

TARGET, PARAMS, META = "_target_", "params", "_meta"
CLASS_KEYS = (TARGET, "target", "cls", "class")
_LONGEST_CHAIN = 16


class Site:
    """One layer's mapping at one path, and what is to become of it."""

    __slots__ = (
        *("class_key", "data", "flatten", "in_list", "is_object", "layer"),
        *("inner_keys", "meta", "notes", "parent", "path", "spread"),
    )

    def __init__(
        self, layer: Layer, path: KeyPath, data: dict[Any, Any], parent: "Site | None", in_list: bool
    ):
        self.layer, self.path, self.data, self.parent, self.in_list = layer, path, data, parent, in_list
        # The keys of the values that are, or may refer to, a mapping or a list. Most values are plain.
        self.inner_keys = [key for key, value in data.items() if _can_nest(value)]
        self.is_object = False
        self.class_key: str | None = None  # the key that is, or becomes, _target_
        self.flatten = False
        self.spread: tuple[str, ...] = ()  # the keys that `params: ${x}` stands for
        self.meta: tuple[Any, ...] = ()  # the keys that move to <node>_meta
        self.notes: tuple[tuple[str, str, str], ...] = ()  # key, problem and remedy of each finding

    @property
    def holds_arguments(self) -> bool:
        """Whether the keys here go to a constructor."""
        return self.is_object or self.is_params

    @property
    def drops_params(self) -> bool:
        """Whether `params` goes without leaving a key behind."""
        return self.flatten and self.data[PARAMS] in (None, MISSING, {})

    @property
    def is_emptied(self) -> bool:
        return len(self.meta) + self.drops_params == len(self.data) > 0

    @property
    def is_merged(self) -> bool:
        """Lists replace each other whole, so what lies in one meets no other file."""
        return not self.in_list and (self.parent is None or self.parent.is_merged)

    @property
    def is_params(self) -> bool:
        return (
            self.parent is not None and self.parent.flatten and self.path[-1] == PARAMS and not self.in_list
        )

    def note(self, key: str, problem: str, remedy: str) -> None:
        self.notes += ((key, problem, remedy),)

    def leave(self) -> None:
        self.is_object, self.class_key, self.flatten, self.meta, self.spread = False, None, False, (), ()


class Sites:
    def __init__(self, layers: Iterable[Layer]) -> None:
        self.by_path: dict[KeyPath, dict[Slot, list[Site]]] = defaultdict(dict)
        self.by_layer: dict[Layer, dict[KeyPath, Site]] = {}
        self.aliases: dict[KeyPath, dict[Slot, set[KeyPath]]] = defaultdict(dict)
        self.aliases_by_layer: dict[Layer, dict[KeyPath, KeyPath]] = {}
        self._by_key: dict[KeyPath, dict[Any, dict[Slot, list[Site]]]] = {}
        for layer in layers:
            self.by_layer[layer], self.aliases_by_layer[layer] = {}, {}
            self._add(layer, (), under(layer.package, layer.data), None, False)

    def _add(self, layer: Layer, path: KeyPath, data: Any, parent: Site | None, in_list: bool) -> None:
        is_list = isinstance(data, list)
        keys: Iterable[Any] = range(len(data))
        if not is_list:
            parent = self.by_layer[layer][path] = Site(layer, path, data, parent, in_list)
            self.by_path[path].setdefault(layer.slot, []).append(parent)
            keys = parent.inner_keys
        for key in keys:
            if isinstance(value := data[key], str):
                if value[:2] == "${" and (target := alias_target(value, at := (*path, str(key)))):
                    self.aliases_by_layer[layer][at] = target
                    self.aliases[at].setdefault(layer.slot, set()).add(target)
            elif isinstance(value, dict | list):
                self._add(layer, (*path, str(key)), value, parent, is_list)

    def at(self, path: KeyPath, chosen: Chosen) -> Iterator[Site]:
        """The sites at `path` that a run with the chosen layers can load."""
        return self._loadable(self.by_path.get(path, {}), path, chosen)

    def holders(self, path: KeyPath, chosen: Chosen) -> Iterator[Site]:
        """Of the sites one level up, those that have the last key of `path`."""
        parent, key = path[:-1], path[-1]
        if parent not in self._by_key:  # every file has a site at the root, and few have a given key
            index = self._by_key[parent] = {}
            for slot, sites in self.by_path.get(parent, {}).items():
                for site in sites:
                    for name in site.data:
                        index.setdefault(name, {}).setdefault(slot, []).append(site)
        found = self._loadable(self._by_key[parent].get(key, {}), parent, chosen)
        return (site for site in found if key in site.data)

    def _loadable(self, slots: dict[Slot, list[Site]], path: KeyPath, chosen: Chosen) -> Iterator[Site]:
        for slot, sites in slots.items():
            if slot in chosen:
                yield from filter(None, [self.by_layer[chosen[slot]].get(path)])
            elif all(map(slot.meets, chosen)):
                yield from sites

    def targets(self, path: KeyPath, chosen: Chosen) -> list[KeyPath]:
        """Where the value at `path` may lead, if it is an alias."""
        found: set[KeyPath] = set()
        for slot, targets in self.aliases.get(path, {}).items():
            if slot in chosen:
                found.update(filter(None, [self.aliases_by_layer[chosen[slot]].get(path)]))
            elif all(map(slot.meets, chosen)):
                found |= targets
        return sorted(found)

    def alias_above(self, path: KeyPath, chosen: Chosen) -> KeyPath | None:
        """The first part of `path` that is an alias, and that no file gives keys of its own."""
        above = (path[:size] for size in range(1, len(path)))
        return next((a for a in above if self.targets(a, chosen) and not any(self.at(a, chosen))), None)

    def resolve(self, path: KeyPath, chosen: Chosen) -> list[KeyPath]:
        """`path`, and each other path that it may mean once aliases are followed."""
        found, frontier = {path: None}, [path]
        for _ in range(_LONGEST_CHAIN):
            frontier = [
                target + each[size:]
                for each in frontier
                for size in range(1, len(each) + 1)
                if each[:size] in self.aliases
                for target in self.targets(each[:size], chosen)
                if target + each[size:] not in found and target[:size] != each[:size]
            ]
            if not frontier or len(found) > 10_000:
                break
            found.update(dict.fromkeys(frontier))
        return list(found)

    def values(self, path: KeyPath, chosen: Chosen) -> list[Any]:
        """What `path` may hold, behind any aliases."""
        found = []
        for each in filter(None, self.resolve(path, chosen)):
            held = (site.data[each[-1]] for site in self.holders(each, chosen))
            found += [value for value in held if alias_target(value, each) is None]
        return found

    def keys(self, path: KeyPath, chosen: Chosen) -> tuple[str, ...] | None:
        """The keys of the mapping at `path`, or None where they depend on the options."""
        by_slot: dict[Slot, set[frozenset[Any]]] = defaultdict(set)
        keys: dict[str, None] = {}
        for each in self.resolve(path, chosen):
            for site in self.at(each, chosen):
                by_slot[site.layer.slot].add(frozenset(site.data))
                keys.update(dict.fromkeys(map(str, site.data)))
        return tuple(keys) if keys and all(len(kinds) == 1 for kinds in by_slot.values()) else None


def alone(layer: Layer) -> Chosen:
    return {layer.slot: layer}


def _can_nest(value: Any) -> bool:
    return "${" in value if isinstance(value, str) else isinstance(value, (dict, list))
