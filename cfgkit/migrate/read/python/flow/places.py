"""Which part of which config an expression holds, and what the config files say about that part."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS, Site
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.steps import ANY
from cfgkit.plumbing import limits
from cfgkit.syntax.yaml_nodes import KeyPath


class ConfigPlace(NamedTuple):
    folder: Path
    primary: str | None
    path: KeyPath  # as the old release had it
    is_handed_on: bool = False  # `instantiate` gave it to a constructor
    is_plain: bool = False  # it has been turned into dicts and lists

    def child(self, *keys: str) -> "ConfigPlace":
        return self._replace(path=(*self.path, *keys))

    @property
    def name(self) -> str:
        return f"`{'.'.join(self.path)}`" if self.path else "the config"


class Shapes:
    def __init__(self, configs: Mapping[Path, Configs]) -> None:
        self.configs = configs
        self._children = cache(self._find_children)
        self.nodes = cache(self._nodes)
        self.is_container = cache(self._is_container)
        self.moved_inside = cache(self._moved_inside)

    def _find_children(self, folder: Path) -> dict[KeyPath, set[str]]:
        sites, children = self.configs[folder].sites, defaultdict(set)
        for path in (*sites.by_path, *sites.aliases):
            for size in range(len(path)):
                children[path[:size]].add(path[size])
        return children

    def spell_out(self, place: ConfigPlace) -> list[KeyPath]:
        """The paths that one with computed keys may mean."""
        paths: list[KeyPath] = [()]
        for key in place.path:
            paths = [
                (*path, name)
                for path in paths
                for name in ((self._names_in(place.folder, path) or [ANY]) if key == ANY else [key])
            ]
        return paths

    def _names_in(self, folder: Path, path: KeyPath) -> list[str]:
        resolved = self.configs[folder].sites.resolve(path, {})
        return sorted(
            {name for each in resolved for name in self._children(folder).get(each, ())} - {"hydra"}
        )

    def _resolved(self, place: ConfigPlace) -> set[KeyPath]:
        configs = self.configs[place.folder]
        chosen = configs.chosen(place.primary)
        return {each for path in self.spell_out(place) for each in configs.sites.resolve(path, chosen)}

    def _nodes(self, place: ConfigPlace) -> set[KeyPath]:
        """Where the mappings that `place` may hold are written."""
        return self._resolved(place) & self.configs[place.folder].sites.by_path.keys()

    def sites(self, place: ConfigPlace) -> list[Site]:
        configs = self.configs[place.folder]
        return [
            site
            for path in self.nodes(place)
            for site in configs.sites.at(path, configs.chosen(place.primary))
        ]

    def sites_within(self, place: ConfigPlace) -> list[Site]:
        """The mappings at and below the place, and those that its references lead to."""
        sites = self.configs[place.folder].sites
        return [site for path in self._paths_within(place) for site in sites.at(path, {})]

    def _paths_within(self, place: ConfigPlace) -> set[KeyPath]:
        sites, children = self.configs[place.folder].sites, self._children(place.folder)
        found = self._resolved(place)
        pending = list(found)
        while pending:
            path = pending.pop()
            inner = {(*path, name) for name in children.get(path, ())}
            inner |= {e for t in sites.targets(path, {}) for e in sites.resolve(t, {})}
            pending += inner - found
            found |= inner
        return found

    def values(self, place: ConfigPlace) -> list[Any]:
        """What the files set there."""
        sites = self.configs[place.folder].sites
        return [value for path in self.spell_out(place) if path for value in sites.values(path, {})]

    def _is_container(self, place: ConfigPlace) -> bool:
        if len(place.path) > limits.NESTING:  # only a reference to a parent leads so deep
            return False
        if not place.path or self.nodes(place):
            return True
        return any(isinstance(value, list) for value in self.values(place))

    def _moved_inside(self, place: ConfigPlace) -> KeyPath | None:
        """A node at or below the place whose keys moved, if there is one."""
        paths = self.configs[place.folder].paths
        changed = self._paths_within(place).intersection(paths.changed_nodes) if paths else ()
        return min((path for path in changed if path[:1] != ("hydra",)), default=None)


def constructed(site: Site) -> Iterator[tuple[str, KeyPath, dict[Any, Any]]]:
    """If the mapping names a class or a function: that name, and the path and values of its arguments."""
    for name in (site.data.get(key) for key in CLASS_KEYS):
        if isinstance(name, str) and "." in name:
            params = site.data.get(PARAMS)
            if site.flatten and isinstance(params, dict):
                yield name, (*site.path, PARAMS), params
            else:
                yield name, site.path, {k: v for k, v in site.data.items() if k not in site.meta}


def is_not_recursive(site: Site) -> bool:
    return str(site.data.get("_recursive_")).lower() == "false"
