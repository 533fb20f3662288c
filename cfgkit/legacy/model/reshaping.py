"""The decisions about a set of layers, and what they make of plain data."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from cfgkit.legacy.model.moved_keys import PathMap
from cfgkit.legacy.model.objects import Decisions
from cfgkit.legacy.model.sites import META, PARAMS, TARGET, Site, Sites, alone
from cfgkit.legacy.scan.layers import Chosen, Layer, Slot
from cfgkit.legacy.settings import Settings
from cfgkit.syntax import interpolations
from cfgkit.syntax.yaml_nodes import KeyPath

RECURSIVE = "_recursive_"
Report = Callable[[KeyPath, str, str], object]  # path, problem, remedy


class Model:
    def __init__(self, sites: Sites, *, adds_recursive: bool = True) -> None:
        self.sites, self.paths, self._adds_recursive = sites, PathMap(sites), adds_recursive
        self._holding: dict[tuple[KeyPath, Slot], bool] = {}
        self._holds: dict[Site, bool] = {}
        self._needs_recursive: dict[Site, bool] = {}

    @classmethod
    def decide(cls, layers: Iterable[Layer], settings: Settings) -> "Model":
        sites = Sites(layers)
        Decisions(sites, settings).decide()
        return cls(sites)

    def needs_recursive(self, site: Site) -> bool:
        """Also true for an argument named `params`: the key marks the node as converted."""
        if not (self._adds_recursive and site.class_key) or site.path[:1] == ("hydra",):
            return False
        if RECURSIVE in site.data:
            return False
        if site not in self._needs_recursive:
            others = (slot for slot in self.sites.by_path[site.path] if slot.meets(site.layer.slot))
            in_others = (self._slot_has_nested(site.path, slot) for slot in others)
            self._needs_recursive[site] = self._has_nested(site) or any(in_others)
        return self._needs_recursive[site]

    def _slot_has_nested(self, path: KeyPath, slot: Slot) -> bool:
        if (path, slot) not in self._holding:
            self._holding[path, slot] = any(map(self._has_nested, self.sites.by_path[path][slot]))
        return self._holding[path, slot]

    def _has_nested(self, site: Site) -> bool:
        params = site.data.get(PARAMS)
        if site.flatten and isinstance(params, dict) and PARAMS in params:
            return True
        keys = (key for key in site.inner_keys if key not in site.meta)
        return any(self._holds_object(site.layer, (*site.path, str(key)), site.data[key]) for key in keys)

    def holds_object(self, path: KeyPath, chosen: Chosen) -> bool:
        """Whether the node at `path` is an object, or has one somewhere inside."""
        sites = (site for each in self.sites.resolve(path, chosen) for site in self.sites.at(each, chosen))
        in_list = any(
            each[: len(path)] == path and each[len(path) :][:1] == ("0",) for each in self.paths.changed_nodes
        )
        return in_list or any(self._holds_object(site.layer, site.path, site.data) for site in sites)

    def _holds_object(self, layer: Layer, path: KeyPath, value: Any, via: tuple[KeyPath, ...] = ()) -> bool:
        if isinstance(value, dict):
            site = self.sites.by_layer[layer][path]
            if site.is_object or TARGET in value:
                return True
            if site not in self._holds:
                self._holds[site] = False  # what a cycle of aliases meets
                inner = [(str(key), value[key]) for key in site.inner_keys]
                inner.sort(key=lambda item: isinstance(item[1], str))  # following a reference is slow
                self._holds[site] = any(self._holds_object(layer, (*path, key), each) for key, each in inner)
            return self._holds[site]
        if isinstance(value, list):
            return any(self._holds_object(layer, (*path, str(i)), v, via) for i, v in enumerate(value))
        target = self.sites.aliases_by_layer[layer].get(path)
        if target is None or path in via:
            return False
        chosen = alone(layer)
        for each in self.sites.resolve(target, chosen):
            held = [(site.layer, site.data) for site in self.sites.at(each, chosen)]
            parents = self.sites.holders(each, chosen)
            held += [(s.layer, s.data[each[-1]]) for s in parents if isinstance(s.data[each[-1]], list)]
            if any(self._holds_object(owner, each, data, (*via, path)) for owner, data in held):
                return True
        return False

    def reference(
        self, layer: Layer, holder: KeyPath, reference: re.Match[str], report: Report
    ) -> str | None:
        """The new spelling of a reference in the value at `holder`, or None if it stays."""
        old = interpolations.target_of(reference, holder)
        destinations = self.paths.follow(old, alone(layer))
        new = destinations[0].path
        name = ".".join(old)
        if destinations[0].dissolved:
            problem = f"`{name}` is gone, as its keys now stand in `{'.'.join(new)}`"
            report(holder, problem, "refer to each key that is needed here")
            return None
        if len(destinations) > 1:
            problem = f"`{name}` moves in some options and not in others, so both places are tried"
            report(holder, problem, "give the options one shape, since a missing value now gives null")
            spelled = f"${{oc.select:{'.'.join(destinations[-1].path)}}}"
            for destination in reversed(destinations[:-1]):
                spelled = f"${{oc.select:{'.'.join(destination.path)},{spelled}}}"
            return spelled
        seen_from = self.paths.place(layer, holder) if reference["dots"] else None
        return None if new == old and seen_from in (None, holder) else interpolations.spell(new, seen_from)

    def spread_reference(self, layer: Layer, holder: KeyPath) -> dict[str, str] | None:
        """For an alias of a whole `params`: a mapping that refers to each of its keys."""
        target, chosen = self.sites.aliases_by_layer[layer].get(holder), alone(layer)
        if target is None or target[-1] != PARAMS or not self.paths.follow(target, chosen)[0].dissolved:
            return None
        keys = self.sites.keys(target, chosen)
        return self.references_to(layer, target, keys) if keys else None

    def references_to(self, layer: Layer, target: KeyPath, keys: Iterable[str]) -> dict[str, str]:
        return {k: interpolations.spell(self.paths.follow((*target, k), alone(layer))[0].path) for k in keys}

    def spread_params(self, site: Site) -> dict[str, str]:
        target = self.sites.aliases_by_layer[site.layer][(*site.path, PARAMS)]
        return self.references_to(site.layer, target, site.spread)

    def reshape(self, layer: Layer, text: Callable[[KeyPath, str], str]) -> dict[Any, Any]:
        """The layer's data, converted, from the root down. `text` converts values with `${`."""
        sites, aliases = self.sites.by_layer[layer], self.sites.aliases_by_layer[layer]

        def value(path: KeyPath, old: Any) -> Any:
            if isinstance(old, dict):
                return mapping(sites[path])
            if isinstance(old, list):
                return [value((*path, str(index)), item) for index, item in enumerate(old)]
            if isinstance(old, str) and "${" in old:
                return self.spread_reference(layer, path) or text(path, old)
            return old

        def entries(site: Site, items: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
            new, inner_keys = {}, set(site.inner_keys)
            for key, old in items:
                if key not in inner_keys:
                    new[key] = old
                    continue
                path = (*site.path, str(key))
                child = sites.get(path)
                if not (child and child.meta and child.is_emptied):
                    new[key] = value(path, old)
                if child and child.meta:
                    new[f"{key}{META}"] = entries(child, ((name, child.data[name]) for name in child.meta))
                elif path in aliases and (alias := self.paths.meta_alias(layer, path)):
                    new[f"{key}{META}"] = alias
            return new

        def mapping(site: Site) -> dict[Any, Any]:
            if not site.is_object and not site.flatten:
                return entries(site, site.data.items())
            new: dict[Any, Any] = {}
            staying = [pair for pair in site.data.items() if pair[0] not in site.meta]
            for key, item in entries(site, staying).items():
                if key == site.class_key:
                    new[TARGET] = item
                    if self.needs_recursive(site):
                        new[RECURSIVE] = False
                elif key != PARAMS or not site.flatten:
                    new[key] = item
                elif site.spread:
                    new.update(self.spread_params(site))
                elif isinstance(item, dict):
                    new.update(item)
            return new

        return mapping(sites[()])
