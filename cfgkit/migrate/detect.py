"""Which Hydra release a project was written for, and why we think so."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from cfgkit.errors import CfgkitError
from cfgkit.legacy.model.objects import MODERN_KEYS, is_import_path
from cfgkit.legacy.model.sites import PARAMS, TARGET
from cfgkit.legacy.scan.discovery import belongs_to_another_tool
from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.python.apps import WRAPPER, App
from cfgkit.migrate.python.module import argument
from cfgkit.migrate.sources import TextFile

HYDRA = HYDRA_0_11, HYDRA_1_0, HYDRA_1_1 = "hydra-0.11", "hydra-1.0", "hydra-1.1"
MODERN = "modern"
_ANY = frozenset({*HYDRA, MODERN})
_OLDEST, _OLD, _NEWER = (
    frozenset({HYDRA_0_11}),
    frozenset({HYDRA_0_11, HYDRA_1_0}),
    frozenset({HYDRA_1_1, MODERN}),
)
_PIN = re.compile(
    r"""(?im)^[^#\n]*?\bhydra[-_]core["']?\s*(?:=\s*["'])?((?:[<>=!~^]*\s*\d[\w.*]*\s*,?\s*)+)"""
)
_RELEASES = {HYDRA_0_11: ("0.11", 4), HYDRA_1_0: ("1.0", 8), HYDRA_1_1: ("1.1", 3)}


class Clue(NamedTuple):
    where: str
    what: str
    releases: frozenset[str]
    is_hint: bool = False  # it only settles a tie
    outlives_migration: bool = False

    def __str__(self) -> str:
        return f"{self.where}: {self.what} ({', '.join(sorted(self.releases))})"


def detect(apps: list[App], pins: list[Clue], documents: Iterable[Document]) -> tuple[str, list[Clue]]:
    clues = [*(clue for app in apps for clue in _from_app(app)), *pins]
    documents = [each for each in documents if each.root and not belongs_to_another_tool(each.root.data)]
    clues += [clue for document in documents for clue in _from_document(document)]
    clues = list({clue.what: clue for clue in reversed(clues)}.values())[::-1]
    if any(clue.what == "hydra.job.chdir is set" for clue in clues):
        clues = [clue for clue in clues if not clue.outlives_migration]
    reasons = [clue for clue in clues if not clue.is_hint]
    possible = _ANY.intersection(*(clue.releases for clue in reasons))
    hints = [clue for clue in clues if clue.is_hint and clue.releases & possible]
    if len(possible) > 1 and (agreed := possible.intersection(*(hint.releases for hint in hints))):
        possible, reasons = agreed, reasons + hints
    composes = any(document.defaults for document in documents)
    if possible == _NEWER or (MODERN in possible and not composes):
        return MODERN, reasons
    if possible == _OLD:  # they differ in little, and `class` was 0.11's only spelling
        return (HYDRA_0_11 if any("`class`" in clue.what for clue in reasons) else HYDRA_1_0), reasons
    if len(possible) == 1:
        return next(iter(possible)), reasons
    problem = "cannot tell the Hydra release" if possible else "the evidence for the Hydra release is mixed"
    listing = "".join(f"\n  {clue}" for clue in reasons)
    raise CfgkitError(f"{problem}{listing}\nSay which one ran the project: --from {' | '.join(HYDRA)}")


def pinned(source: TextFile, shown_as: str) -> Iterator[Clue]:
    for pin in _PIN.finditer(source.text):
        written = pin[1].strip(" ,\n\r")
        spelled = re.sub(r"^=?(\d[\d.]*)$", r"==\1.*", written)  # conda's and Poetry's forms
        try:
            specifier = SpecifierSet(re.sub(r"^\^|^~(?!=)", "~=", spelled), prereleases=True)
        except InvalidSpecifier:
            continue
        named = [each.version.removesuffix(".*") for each in specifier]
        versions = [f"{line}.{patch}" for line, count in _RELEASES.values() for patch in range(count)]
        allowed = {
            ".".join(v.split(".")[:2])
            for v in specifier.filter([*versions, "1.2.0", "1.3.2", "1.4.0", *named])
        }
        releases = frozenset(
            f"hydra-{line}" if f"hydra-{line}" in HYDRA else MODERN for line in allowed if line >= "0.11"
        )
        where = f"{shown_as}:{source.text.count(chr(10), 0, pin.start(1)) + 1}"
        if releases:
            yield Clue(where, f"hydra-core{written}", releases, outlives_migration=True)


def _from_app(app: App) -> Iterator[Clue]:
    where, base = f"{app.module.path.name}:{app.call.lineno}", argument(app.call, "version_base")
    if app.config_file:
        yield Clue(where, "config_path names a file", _OLD)
        yield Clue(where, "a file in config_path was deprecated in 1.0", _OLDEST, is_hint=True)
    if app.strict:
        yield Clue(where, "strict= is passed", _OLD)
    if argument(app.call, "config_name"):
        yield Clue(where, "config_name is passed", _ANY - _OLDEST)
    if isinstance(base, ast.Constant) and base.value == "1.1":
        yield Clue(where, 'version_base is "1.1"', frozenset({HYDRA_1_1}))
    elif base or argument(app.call, "execution_whitelist") or "hydra_options(" in app.module.code(app.call):
        yield Clue(where, "the call has today's options", frozenset({MODERN}))
    if app.kind != WRAPPER and ".experimental." in app.module.qualified(app.call.func):
        yield Clue(where, "hydra.experimental is used", frozenset(HYDRA))


def _from_document(document: Document) -> Iterator[Clue]:
    def clue(line: int, what: str, releases: Iterable[str], **kind: bool) -> Clue:
        return Clue(f"{document.name}:{line}", what, frozenset(releases), **kind)

    if document.header:
        old = "_group_" in document.header[1] or "_name_" in document.header[1]
        yield clue(
            1, f"a @package header{' with _group_' * old}", {HYDRA_1_0, HYDRA_1_1} if old else _ANY - _OLDEST
        )
    elif document.folder and document.root and list(document.root.data) == [document.folder]:
        yield clue(1, "a headerless option repeats its group's name", _OLD, is_hint=True)
    for default in document.defaults:
        line = default.item.line
        if default.keywords or default.options == ["_self_"]:
            yield clue(line, "_self_, override or optional in a defaults list", _NEWER)
        if default.optional_flag:
            yield clue(line, "`optional:` in a defaults list", HYDRA)
            yield clue(line, "`optional:` was deprecated in 1.1", _OLD, is_hint=True)
        if default.selects_hydras_own and not default.keywords:
            yield clue(line, "one of Hydra's groups without `override`", HYDRA)
        if any("${defaults." in option for option in default.options):
            yield clue(line, "${defaults.N.x} in a defaults list", HYDRA)
    for visit in document.interpolated:
        if "${env:" in visit.node.data:
            yield clue(visit.node.line, "${env:...}", HYDRA)
        if "${oc." in visit.node.data:
            yield clue(visit.node.line, "${oc...}", _NEWER)
    for path, visit in document.mappings.items():
        data, line = visit.node.data, visit.node.line
        if path[-2:] == ("hydra", "job") and "chdir" in data:
            yield clue(line, "hydra.job.chdir is set", {MODERN})
        if TARGET in data and (keys := MODERN_KEYS & data.keys()):
            yield clue(line, f"an object with `{min(keys)}`", _NEWER)
        if PARAMS in data:
            for key in (key for key in ("class", "cls", "target") if is_import_path(data.get(key))):
                yield clue(line, f"an object with `{key}` and `params`", _OLD, outlives_migration=True)
            if TARGET in data and path[-2:] != ("hydra", "sweeper"):  # today's sweepers have `params` too
                yield clue(line, "_target_ with `params`", {HYDRA_1_0}, is_hint=True)
