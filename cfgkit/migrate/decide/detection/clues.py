"""What an app's code, pins and configs say about its release."""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from cfgkit.legacy.model.objects import MODERN_KEYS, is_import_path
from cfgkit.legacy.model.sites import PARAMS, TARGET
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.other_tools import belongs_to_another_tool
from cfgkit.migrate.read.python.apps import FOREIGN, MAIN, App
from cfgkit.migrate.read.scripts.pins import Pin
from cfgkit.releases import NEWEST, Release

V0_11, V1_0, V1_1, V1_2, V1_3, V1_4, *_ = Release


class Weight(Enum):
    CODE = auto()  # the app cannot start on any other release
    CHDIR = auto()  # nor can it with `hydra.job.chdir`, which also marks a migrated config
    PIN = auto()
    NEW_SYNTAX = auto()  # older releases fail on this file
    OLD_SYNTAX = auto()  # newer ones fail on it, but an unused file may have been left behind
    HINT = auto()  # it only settles a tie
    WEAK_HINT = auto()  # and this only a tie that the others leave


class Clue(NamedTuple):
    where: str
    what: str
    releases: frozenset[Release]
    weight: Weight

    def __str__(self) -> str:
        first, last = min(self.releases), max(self.releases)
        span = (
            f"{first}" if first == last else f"{first} or later" if last == NEWEST else f"{first} to {last}"
        )
        return f"{self.where}: {self.what} (Hydra {span})"


def between(first: Release, last: Release = NEWEST) -> frozenset[Release]:
    return frozenset(release for release in Release if first <= release <= last)


def from_code(app: App, root: Path) -> Iterator[Clue]:
    def clue(what: str, releases: frozenset[Release], weight: Weight = Weight.CODE) -> Clue:
        return Clue(app.place(root), what, releases, weight)

    module, call = app.start
    if app.config_file and app.kind == MAIN:
        yield clue("config_path names a file", between(V0_11, V1_0))
        yield clue("a file in config_path was deprecated in 1.0", between(V0_11, V0_11), Weight.HINT)
    if app.strict and app.kind != FOREIGN:
        yield clue("strict= is passed", between(V0_11, V1_0))
    if app.kind == "initialize" and "config_dir" in app.options:
        yield clue("initialize takes config_dir", between(V0_11, V0_11))
    elif {"config_name", "config_module", "config_dir"} & app.options.keys():
        yield clue(f"{'config_name' if app.runs_jobs else app.location_name} is passed", between(V1_0))
    if base := app.values.get("version_base"):
        last = V1_3 if base.value in ("1.1", "1.2") else NEWEST
        yield clue("version_base is passed", between(V1_3 if base.value == "1.3" else V1_2, last))
    if "execution_whitelist" in app.options:
        yield clue("execution_whitelist is passed", between(V1_4))
    if app.uses_hydra_options:
        yield clue("cfgkit.hydra_options is passed", between(V1_3))
    if not app.runs_jobs:
        if ".experimental." in module.qualified(call.func):
            yield clue("hydra.experimental is used", between(V0_11, V1_3))
            yield clue("hydra.experimental was deprecated in 1.1", between(V0_11, V1_0), Weight.WEAK_HINT)
        else:
            yield clue("initialize is imported from hydra", between(V1_1))


def from_pins(pins: Sequence[Pin], near: Path, root: Path) -> list[Clue]:
    """Those of the nearest folder above the app that has any; hydra-core's before OmegaConf's."""
    telling = [pin for pin in pins if pin.is_declared and pin.releases and pin.releases != between(V0_11)]
    for folder in (near, *near.parents):
        inside = [pin for pin in telling if pin.source.path.is_relative_to(folder)]
        if inside or folder == root:
            depth = min((len(pin.source.path.parts) for pin in inside), default=0)
            telling = [pin for pin in inside if len(pin.source.path.parts) == depth]
            break
    has_hydras = any(pin.package == "hydra-core" for pin in telling)
    return [
        Clue(
            f"{os.path.relpath(pin.source.path, root)}:{pin.line}",
            pin.written,
            pin.releases,
            Weight.PIN if pin.package == "hydra-core" or not has_hydras else Weight.HINT,
        )
        for pin in telling
    ]


def from_configs(documents: Iterable[Document], root: Path) -> list[Clue]:
    """One clue of each kind."""
    found: dict[str, Clue] = {}
    for document in documents:
        if document.root and not belongs_to_another_tool(document.root.data):
            for line, what, releases, weight in _signs(document):
                if what not in found:
                    found[what] = Clue(
                        f"{os.path.relpath(document.shown_as, root)}:{line}", what, releases, weight
                    )
    return list(found.values())


def _signs(document: Document) -> Iterator[tuple[int, str, frozenset[Release], Weight]]:
    old, newer = between(V0_11, V1_0), between(V1_1)
    keys = list(document.root.data) if document.root and isinstance(document.root.data, dict) else []
    if document.header:
        yield 1, "a @package header", between(V1_0), Weight.HINT
        if document.header[1] == "_group_":
            yield 1, "`@package _group_`, which 1.1 made needless", between(V1_0, V1_0), Weight.WEAK_HINT
    elif document.folder and keys == [document.folder]:
        yield 1, "it has no `# @package` line, and its group is its only key", old, Weight.WEAK_HINT
    elif document.folder and keys and document.folder not in keys:
        yield 1, "it has no `# @package` line, and its group is no key in it", newer, Weight.WEAK_HINT
    for default in document.defaults:
        line = default.item.line
        if default.keywords:
            yield line, "`override` or `optional` in a defaults list", newer, Weight.NEW_SYNTAX
        if default.options == ["_self_"]:
            yield line, "`_self_` in a defaults list", newer, Weight.HINT
        if default.optional_flag:
            yield line, "`optional:` was deprecated in 1.1", old, Weight.HINT
        if default.selects_hydras_own and not default.keywords and not document.folder:
            yield line, "one of Hydra's groups without `override`", old, Weight.WEAK_HINT
        if any("${defaults." in option for option in default.options):
            yield line, "${defaults.N.x} was deprecated in 1.1", old, Weight.WEAK_HINT
    for visit in document.interpolated:
        if "${env:" in visit.node.data:
            yield visit.node.line, "${env:...}", between(V0_11, V1_1), Weight.OLD_SYNTAX
        if "${oc." in visit.node.data:
            yield visit.node.line, "${oc...}", newer, Weight.NEW_SYNTAX
    for path, visit in document.mappings.items():
        data, line = visit.node.data, visit.node.line
        if path[-2:] == ("hydra", "job") and "chdir" in data:
            yield line, "hydra.job.chdir is set", between(V1_2), Weight.CHDIR
        if TARGET in data and (modern := MODERN_KEYS & data.keys()):
            yield line, f"an object with `{min(modern)}`", newer, Weight.NEW_SYNTAX
        if PARAMS in data:
            for key in (key for key in ("class", "cls", "target") if is_import_path(data.get(key))):
                yield line, f"an object with `{key}` and `params`", old, Weight.OLD_SYNTAX
                spelled_in = V0_11 if key == "class" else V1_0
                yield (
                    line,
                    f"`{key}` was the spelling of {spelled_in}",
                    between(spelled_in, spelled_in),
                    Weight.HINT,
                )
            if TARGET in data and path[-2:] != ("hydra", "sweeper"):  # today's sweepers have `params` too
                yield line, "_target_ with `params`", between(V1_0, V1_0), Weight.WEAK_HINT
