"""Where an old key path now leads. Interpolations, Python code and overrides all ask here."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cfgkit.legacy.model.sites import META, PARAMS, TARGET, Site, Sites, alone
from cfgkit.legacy.scan.layers import Chosen, Layer, Slot
from cfgkit.syntax.yaml_nodes import KeyPath

_STAYS, _VANISHES, _RENAMED, _TO_META = "stays", "vanishes", "renamed", "to meta"


class Destination(NamedTuple):
    path: KeyPath
    dissolved: bool = False  # the old path named a whole `params`, and this is the object


def meta_of(path: KeyPath) -> KeyPath:
    return (*path[:-1], path[-1] + META)


def _fate(site: Site, key: Any) -> str:
    if key == PARAMS and site.flatten:
        return _VANISHES
    if key == site.class_key != TARGET:
        return _RENAMED
    return _TO_META if key in site.meta else _STAYS


class PathMap:
    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self._fates: dict[KeyPath, dict[Slot, dict[str, set[str]]]] = {}
        for path, slots in sites.by_path.items():
            every = [site for each in slots.values() for site in each]
            if any(site.flatten or site.meta or site.class_key not in (None, TARGET) for site in every):
                self._fates[path] = {slot: {} for slot in slots}
                for site in every:
                    for key in site.data:
                        self._fates[path][site.layer.slot].setdefault(str(key), set()).add(_fate(site, key))
        self._meta_paths = {
            path
            for path, slots in self._fates.items()
            if any({_TO_META} <= f for s in slots.values() for f in s.values())
        }

    def __bool__(self) -> bool:
        return bool(self._fates)

    @property
    def moved_names(self) -> set[str]:
        """The last part of each key path that no longer exists."""
        slots = (slot for path in self._fates.values() for slot in path.values())
        return {key for slot in slots for key, fates in slot.items() if fates != {_STAYS}}

    @property
    def changed_nodes(self) -> list[KeyPath]:
        return list(self._fates)

    def follow(self, path: KeyPath, chosen: Chosen) -> list[Destination]:
        """Several where it depends on the options, those that differ from `path` first."""
        found = dict.fromkeys(self._walk((), (), None, path, chosen, ())) if self else [Destination(path)]
        return sorted(found, key=lambda destination: (destination.path == path, destination))

    def place(self, layer: Layer, path: KeyPath) -> KeyPath:
        """Where the layer's own value at `path` ends up."""
        new: KeyPath = ()
        for size, key in enumerate(path):
            site = self.sites.by_layer[layer].get(path[:size])
            new = _step(_fate(site, key) if site else _STAYS, new, None, key)
        return new

    def _walk(
        self,
        real: KeyPath,
        new: KeyPath,
        meta: KeyPath | None,
        rest: KeyPath,
        chosen: Chosen,
        via: tuple[KeyPath, ...],
    ) -> Iterator[Destination]:
        if not rest:
            yield Destination(new)
            return
        key = rest[0]
        targets = self.sites.targets(real, chosen) if real not in via and len(via) < 8 else []
        fates = self._fates_of(real, key, chosen)
        if key == PARAMS and not fates and real in self._fates:
            fates = {_VANISHES}
        for fate in fates or ([] if targets else [_STAYS]):
            if fate is _VANISHES and len(rest) == 1:
                yield Destination(new, dissolved=True)
            else:
                yield from self._walk((*real, key), _step(fate, new, meta, key), None, rest[1:], chosen, via)
        if targets and real[-1] == PARAMS and real[:-1] in self._fates:
            yield Destination(new + rest)  # `params: ${x}` is spread out, key by key
            return
        for target in targets:
            home = meta or (
                None if self._has_room(real, chosen) else self._meta_home(target, chosen, (*via, real))
            )
            for each in self.sites.resolve(target[:-1], chosen):
                if (*each, target[-1]) in self.sites.by_path or (*each, target[-1]) in self.sites.aliases:
                    yield from self._walk((*each, target[-1]), new, home, rest, chosen, (*via, real))
                    break
            else:
                yield from self._walk(target, new, home, rest, chosen, (*via, real))

    def _fates_of(self, path: KeyPath, key: str, chosen: Chosen) -> set[str]:
        if path not in self._fates:
            aliased = path in self.sites.aliases and any(key in s.data for s in self.sites.at(path, chosen))
            return {_STAYS} if aliased else set()
        found: set[str] = set()
        for slot, fates in self._fates[path].items():
            if slot in chosen:
                site = self.sites.by_layer[chosen[slot]].get(path)
                if site and key in site.data:
                    found.add(_fate(site, key))
            elif all(map(slot.meets, chosen)):
                found |= fates.get(key, set())
        if not found and key == PARAMS and not any(site.is_object for site in self.sites.at(path, chosen)):
            return {_STAYS} if path not in self.sites.aliases else found
        return found

    def _has_room(self, alias: KeyPath, chosen: Chosen) -> bool:
        parents = list(self.sites.holders(alias, chosen))
        return bool(parents) and not any(s.holds_arguments or alias[-1] + META in s.data for s in parents)

    def _meta_home(self, path: KeyPath, chosen: Chosen, via: tuple[KeyPath, ...] = ()) -> KeyPath | None:
        """The new path of the mapping that holds the moved keys of the old node at `path`."""
        if not self._meta_paths or self._meta_paths.isdisjoint(self.sites.resolve(path, chosen)):
            return None
        targets = self.sites.targets(path, chosen)
        if targets and path not in via and not self._has_room(path, chosen):
            return self._meta_home(targets[0], chosen, (*via, path))
        return meta_of(next(self._walk((), (), None, path, chosen, via)).path)

    def meta_alias(self, layer: Layer, alias: KeyPath) -> str | None:
        """What `<alias>_meta` must hold, so that moved keys can be reached through the alias."""
        target = self.sites.aliases_by_layer[layer].get(alias)
        if target is None:
            return None
        chosen = alone(layer)
        home = self._meta_home(target, chosen)
        if home is None or not self._has_room(alias, chosen):
            return None
        sites = [site for path in self.sites.resolve(target, chosen) for site in self.sites.at(path, chosen)]
        if not any(site.meta for site in sites):
            return None
        always = all(site.meta for site in sites if site.class_key)
        return f"${{{'.'.join(home)}}}" if always else f"${{oc.select:{'.'.join(home)},{{}}}}"


def _step(fate: str, new: KeyPath, meta: KeyPath | None, key: str) -> KeyPath:
    if fate is _TO_META:
        return (*(meta or meta_of(new)), key)
    return new if fate is _VANISHES else (*new, TARGET if fate is _RENAMED else key)
