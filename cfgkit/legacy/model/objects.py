"""Decide which mappings are old-style objects, across all the files that can be merged."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from cfgkit.legacy.model.sites import CLASS_KEYS, META, PARAMS, TARGET, Site, Sites, alone
from cfgkit.legacy.scan.layers import Slot
from cfgkit.legacy.settings import Settings
from cfgkit.releases import RELEASE_OF_DIALECT, Trait
from cfgkit.syntax.interpolations import MISSING, alias_target, split_key
from cfgkit.syntax.yaml_nodes import KeyPath

_IMPORT_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)+")
# No old release knew these, so a node with one is converted already.
MODERN_KEYS = frozenset({"_recursive_", "_partial_", "_convert_", "_args_"})
_TELLING_KEYS = frozenset({*CLASS_KEYS, PARAMS})
_HYDRA_PLUGINS = (("hydra", "launcher"), ("hydra", "sweeper"))
_SWEEP = re.compile(r"(choice|int|interval|range|tag)\(")
_DECIDE = "list it under `objects:` or `keep:` in .cfgkit.yaml (for migrate: --object or --keep)"
_BY_HAND = "it is left as it is: convert it by hand, or list it under `keep:` in .cfgkit.yaml"


class _Around:
    """What other files put at the same path."""

    def __init__(self) -> None:
        self.class_keys: set[str] = set()
        self.keys: set[Any] = set()
        self.has_arguments = False
        self.class_is_certain = False


class Decisions:
    """Marks the sites. Without a dialect, a `_target_` node is taken as modern."""

    def __init__(self, sites: Sites, settings: Settings) -> None:
        self.sites, self.release = sites, RELEASE_OF_DIALECT.get(settings.dialect)
        self._only_params = self.release is not None and not self.release.has(Trait.FLAT_ARGUMENTS)
        patterns = [(split_key(key), False) for key in settings.keep]
        patterns += [(split_key(key), True) for key in settings.objects]
        self._patterns = sorted(patterns, key=lambda pattern: (-len(pattern[0]), pattern[1]))
        self._verdicts: dict[Site, tuple[str | None, bool | None]] = {}

    def decide(self) -> None:
        for path in sorted(self.sites.by_path, key=len):
            slots = self.sites.by_path[path]
            if all(_TELLING_KEYS.isdisjoint(site.data) for sites in slots.values() for site in sites):
                continue
            order = self._order(path)
            if order is not False:
                self._decide_path(slots, forced=bool(order))

    def _order(self, path: KeyPath) -> bool | None:
        """True: an object. False: not one. `keep` covers what lies below a node too."""
        for pattern, is_object in self._patterns:
            fits = len(pattern) == len(path) or (len(pattern) < len(path) and not is_object)
            if fits and all(map(fnmatchcase, path, pattern)):
                return is_object
            if not is_object and PARAMS in pattern and self._was_inside(path, pattern):
                return False
        if path[:1] == ("hydra",):
            return path in _HYDRA_PLUGINS and self.release is not None and not self._holds_sweeps(path)
        return None

    def _holds_sweeps(self, path: KeyPath) -> bool:
        """Today's sweepers have a `params` of their own, which an earlier migration may have written."""
        held = [site.data[PARAMS] for site in self.sites.holders((*path, PARAMS), {})]
        values = [value for params in held if isinstance(params, dict) for value in params.values()]
        return bool(values) and all(_SWEEP.match(str(value)) for value in values)

    def _was_inside(self, path: KeyPath, pattern: KeyPath) -> bool:
        """Whether the pattern covered the node before an earlier run flattened the objects around it."""
        old: list[str] = []
        for size, key in enumerate(path):
            keys = {name for site in self.sites.at(path[:size], {}) for name in site.data}
            old += [PARAMS, key] if TARGET in keys and PARAMS not in keys else [key]
        return len(pattern) <= len(old) and all(map(fnmatchcase, old, pattern))

    def _decide_path(self, slots: dict[Slot, list[Site]], forced: bool) -> None:
        summaries = {slot: self._summarize(sites, forced) for slot, sites in slots.items()}
        shared: list[Site] = []
        blocked = False
        for slot, sites in slots.items():
            around = _Around()
            for other, summary in summaries.items():
                if slot.meets(other) and sites[0].is_merged:
                    around.class_keys |= summary.class_keys
                    around.keys |= summary.keys
                    around.has_arguments |= summary.has_arguments
                    around.class_is_certain |= summary.class_is_certain and other.always_joins(slot)
            for site in sites:
                if not site.is_params:
                    self._decide_site(site, around, forced)
                    obstacle = self._obstacle(site, around) if site.is_object else None
                    if obstacle:
                        site.leave()
                        site.notes = ()
                        site.note(self._verdicts[site][0] or PARAMS, f"{_name(site)} {obstacle}", _BY_HAND)
                    if around.keys:
                        shared.append(site)
                        blocked |= bool(obstacle)
        for site in shared if blocked else ():
            if site.is_object:
                site.leave()
                site.note(
                    PARAMS, f"{_name(site)} has a part in another file that cannot be converted", _BY_HAND
                )

    def _summarize(self, sites: Iterable[Site], forced: bool) -> _Around:
        summary, classes = _Around(), 0
        for site in sites:
            key, is_class = self._verdicts[site] = self._class_of(site, forced)
            summary.keys.update(site.data)
            summary.has_arguments |= bool(site.data.get(PARAMS)) and site.data[PARAMS] != MISSING
            if key and is_class:
                summary.class_keys.add(key)
                classes += 1
            summary.class_is_certain = classes == site.layer.slot.size
        return summary

    def _class_of(self, site: Site, forced: bool) -> tuple[str | None, bool | None]:
        """The class key, and whether it names a class. None: that depends on other files."""
        order = (TARGET, "class", "cls", "target") if self._only_params else CLASS_KEYS
        verdicts = [(key, self._names_a_class(site, key)) for key in order if key in site.data]
        key, verdict = max(verdicts, key=lambda each: (bool(each[1]), each[1] is None), default=(None, None))
        return key, verdict or (forced and isinstance(site.data.get(key), str)) or verdict

    def _names_a_class(self, site: Site, key: str) -> bool | None:
        value = site.data[key]
        if key == TARGET and isinstance(value, str):
            return True
        if value is None or value == MISSING:
            return None
        if not isinstance(value, str):
            return False
        if target := alias_target(value, (*site.path, key)):
            values = [v for v in self.sites.values(target, alone(site.layer)) if v not in (None, MISSING)]
            return any(map(is_import_path, values)) if values else None
        return is_import_path(value) or (None if "${" in value else False)

    def _decide_site(self, site: Site, around: _Around, forced: bool) -> None:
        key, is_class = self._verdicts[site]
        keys = around.keys | site.data.keys()
        has_params = PARAMS in keys
        if TARGET in keys and not (self.release is not None and MODERN_KEYS.isdisjoint(keys)):
            return
        if key != TARGET and TARGET in around.class_keys and not has_params:
            key, is_class = None, None  # beside another file's _target_, `cls` is an argument
        class_keys = {key} if is_class else around.class_keys
        if is_class is False and not forced:
            if around.class_keys and has_params:
                problem = f"{_name(site)} names no import path here, but is an object in another file"
                site.note(
                    key or "", problem, "give it an import path, or list it under `keep:` in .cfgkit.yaml"
                )
            return
        if not class_keys and not forced:
            if key and PARAMS in site.data and site.data[key] is not None:
                site.note(key, f"{_name(site)} may be an object, but no file names its class", _DECIDE)
            return
        if not has_params and not forced and class_keys.isdisjoint({TARGET, "cls"}) and len(keys) > 1:
            if is_class and not _is_logging(site, site.data[key]):
                problem = (
                    f"{_name(site)} has `{key}` beside other keys and no `params`, so it may be plain data"
                )
                site.note(key or "", problem, _DECIDE)
            return
        if (
            is_class
            and not has_params
            and not forced
            and key == "class"
            and _is_logging(site, site.data[key])
        ):
            return
        site.is_object, site.class_key, site.flatten = True, key, PARAMS in site.data
        arguments_were_flat = not self._only_params or TARGET in class_keys or not class_keys
        if (has_params or not arguments_were_flat) and site.path not in _HYDRA_PLUGINS:
            site.meta = tuple(
                name for name in site.data if name not in (key, PARAMS) and name not in MODERN_KEYS
            )
        self._note_doubts(site, around, certain=bool(is_class) or forced)

    def _note_doubts(self, site: Site, around: _Around, certain: bool) -> None:
        if not certain and not around.class_is_certain and (site.flatten or site.meta):
            problem = f"{_name(site)} is converted as an object, but only some selections give it a class"
            site.note(PARAMS, problem, "check the code that reads it in the others, or list it under `keep:`")
        if (
            site.flatten
            and site.data[PARAMS] is None
            and around.has_arguments
            and not site.layer.slot.primary
        ):
            problem = f"the empty `params` of {_name(site)} used to clear those of earlier files"
            site.note(PARAMS, problem, "remove the unwanted arguments from those files")
        if site.meta and site.parent and _is_collection(site.parent):
            problem = f"`{site.path[-1]}{META}` is a new key in {_name(site.parent)}"
            site.note(
                str(site.meta[0]), problem, f"make code that loops over it skip keys that end in {META}"
            )

    def _obstacle(self, site: Site, around: _Around) -> str | None:
        params = site.data.get(PARAMS)
        if target := alias_target(params, (*site.path, PARAMS)):
            site.spread = self.sites.keys(target, alone(site.layer)) or ()
            if not site.spread:
                return f"takes its `params` from {params}, whose keys are not the same in every selection"
            problem = f"the arguments of {_name(site)} now refer to {params} one by one"
            site.note(PARAMS, problem, f"when you add a key to `{'.'.join(target)}`, add it here too")
        elif params == MISSING and not around.has_arguments:
            return "has a mandatory `params` that no file fills"
        elif params not in (None, MISSING) and not isinstance(params, dict):
            return "has a `params` that is no mapping"
        elif isinstance(params, dict) and not MODERN_KEYS.union({TARGET}).isdisjoint(params):
            return "has a parameter whose name Hydra now reserves"
        if site.meta and (reason := lack_of_room(site, self.sites)):
            names = ", ".join(f"`{name}`" for name in site.meta)
            return f"has keys that never reached the constructor ({names}), and no room for them: {reason}"
        return None


def lack_of_room(site: Site, sites: Sites) -> str | None:
    if site.parent is None or (site.path == site.layer.package and not site.layer.movable):
        return "it is the root"
    if site.in_list:
        return "it is a list item"
    if site.parent.holds_arguments and site.path[-1] not in site.parent.meta:
        return "it is a parameter of another object"
    if any(sites.holders((*site.path[:-1], site.path[-1] + META), alone(site.layer))):
        return f"`{site.path[-1]}{META}` is taken"
    return None


def is_import_path(value: object) -> bool:
    return isinstance(value, str) and bool(_IMPORT_PATH.fullmatch(re.sub(r"\$\{[^${}]*\}", "x", value)))


def _is_logging(site: Site, value: str) -> bool:
    return value.startswith("logging.") or site.path[-2:-1] in (("handlers",), ("formatters",), ("filters",))


def _is_collection(parent: Site) -> bool:
    """Whether code is likely to take all of its keys: a constructor gets it, or it holds only objects."""
    ancestor: Site | None = parent
    while ancestor is not None and not ancestor.is_params:
        ancestor = ancestor.parent
    if ancestor is not None:
        return True
    values = parent.data.values()
    return bool(parent.path) and len(values) > 1 and all(isinstance(v, dict) and PARAMS in v for v in values)


def _name(site: Site) -> str:
    return f"`{'.'.join(site.path)}`" if site.path else "the root"
