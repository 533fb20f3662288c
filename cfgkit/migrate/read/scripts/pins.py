"""What a project's pins say about its Hydra release, and how they must rise for the new one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.version import Version

from cfgkit.hydras_plugins import PLUGIN_NAMED
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.pin_syntax import Mention, Obstacle, declares_requirements, mentions_in
from cfgkit.migrate.read.scripts.shell import respell
from cfgkit.migrate.read.scripts.version_ranges import VersionRange, read_range
from cfgkit.releases import NEWEST, OLDEST_TARGET, Release, Target, Trait, last_without, line_after, since
from cfgkit.requirements.declarations import Syntax
from cfgkit.syntax.edits import Edit

HYDRA, OMEGACONF, PYTHON = "hydra-core", "omegaconf", "python"

# For each line of a package's versions, the Hydra releases that it is, or runs with.
_RELEASES = {
    HYDRA: {str(release): {release} for release in Release},
    OMEGACONF: {
        line: {release for release in Release if line in release.facts.omegaconf.split()}
        for each in Release
        for line in each.facts.omegaconf.split()
    },
}
_FLOORS = {HYDRA: str(OLDEST_TARGET), OMEGACONF: OLDEST_TARGET.facts.omegaconf.split()[0]}
_LAST_BUILD_LIKE_1_3 = 6  # of the development builds of Hydra 1.4
_PATCHES = range(10)


class Pin(NamedTuple):
    source: TextFile
    line: int
    package: str
    written: str
    releases: frozenset[Release]  # empty where the pin says nothing about Hydra's release
    is_exact: bool
    is_declared: bool = True  # not in an install line of a script or a document


class Need(NamedTuple):
    """What a target asks of one package."""

    lines: tuple[str, ...]  # a pin stays if it allows a version in one of these
    new: str
    refuses_below: str = ""  # but not if it allows one below this, which an installer may then choose


def find_pins(source: TextFile) -> list[Pin]:
    pins = []
    for mention in mentions_in(source):
        versions = read_range(mention.versions, mention.syntax)
        if versions and not mention.package.startswith("antlr"):
            releases = _releases(mention.package, versions) if any(versions.alternatives) else frozenset()
            line = source.line_at(mention.span.start)
            pins.append(
                Pin(
                    source,
                    line,
                    mention.package,
                    mention.written,
                    releases,
                    versions.is_exact,
                    declares_requirements(source),
                )
            )
    return pins


def _releases(package: str, versions: VersionRange) -> frozenset[Release]:
    if (build := _development_build(versions)) is not None and package in _RELEASES:
        release = last_without(Trait.ONE_MODE) if build <= _LAST_BUILD_LIKE_1_3 else since(Trait.ONE_MODE)
        return frozenset({release} if package == HYDRA else ())
    by_line = _RELEASES.get(package, {})
    lines = _allowed_lines(versions, tuple(by_line))
    return frozenset(release for line in lines for release in by_line[line])


def _development_build(versions: VersionRange) -> int | None:
    """The number of a pinned development build of Hydra 1.4 or OmegaConf 2.4."""
    pinned = versions.allowed([])[0] if versions.is_exact else None
    return pinned.dev if pinned and pinned.release[:2] in ((1, 4), (2, 4)) else None


def _allowed_lines(versions: VersionRange, lines: tuple[str, ...]) -> set[str]:
    allowed = versions.allowed(f"{line}.{patch}" for line in lines for patch in _PATCHES)
    return {f"{version.major}.{version.minor}" for version in allowed} & set(lines)


def _need(package: str, target: Target) -> Need | None:
    facts = target.release.facts
    if package == PYTHON:
        oldest = min(map(Version, facts.pythons.split()))
        lines = tuple(f"3.{minor}" for minor in range(oldest.minor, 20))
        need = Need(lines, f">={oldest},<{line_after(str(oldest))}", str(oldest) if target.is_only else "")
        return None if target.is_oldest else need
    if package.startswith("antlr"):  # Hydra 1.3 needs this very line; 1.4 brings its own copy
        return None if target.is_only else Need(("4.9",), "==4.9.*")
    allowed = [release for release in Release if release >= target.release]
    if package == OMEGACONF:
        lines = tuple(line for release in allowed for line in release.facts.omegaconf.split())
        floor = (
            (facts.first_omegaconf or lines[0])
            if target.is_only
            else OLDEST_TARGET.facts.omegaconf.split()[-1]
        )
        return Need(lines, f">={floor},<{line_after(lines[-1])}")
    lines, ceiling = tuple(map(str, allowed)), line_after(str(NEWEST))
    if target.is_only:
        return Need(lines, f">={facts.first or target.release},<{ceiling}", f"{target.release}.0.dev0")
    if package == HYDRA:
        return Need(lines, f">={OLDEST_TARGET},<{ceiling}")
    # A plugin's 1.4 needs Hydra 1.4, so the range keeps a release for Hydra 1.3 too.
    plugin = PLUGIN_NAMED[package]
    if target.is_oldest or plugin.runs_on_newest:
        lines = tuple(str(release) for release in Release if release.has(Trait.VERSION_BASE))
    return Need(lines, f">={plugin.floor},<{ceiling}")


class Goal(NamedTuple):
    """What the migrated project needs of one file's pins."""

    target: Target
    needs_1_3: bool = False  # it no longer runs on anything older
    uses_hydra: bool = True  # the package that the file describes


def lowest_python(pins: Iterable[Pin]) -> Version | None:
    """The oldest Python that all of the project's pins allow, if they say."""
    lines = [f"3.{minor}" for minor in range(6, 20)]
    floors = []
    for mention in (each for source in {pin.source for pin in pins} for each in mentions_in(source)):
        versions = read_range(mention.versions, mention.syntax) if mention.package == PYTHON else None
        floors += (
            [min(map(Version, allowed))]
            if versions and (allowed := _allowed_lines(versions, tuple(lines)))
            else []
        )
    return max(floors, default=None)


def raise_pins(source: TextFile, goal: Goal) -> tuple[list[Edit], list[str]]:
    """The edits for the plain pins that do not allow the target, and next steps for the others."""
    target = goal.target
    edits: list[Edit] = []
    steps: list[str] = []
    locked: list[Mention] = []
    for mention in mentions_in(source):
        need, versions = _need(mention.package, target), read_range(mention.versions, mention.syntax)
        place = f"{source.path}:{source.line_at(mention.span.start)}"
        if mention.package == PYTHON and not goal.uses_hydra:
            continue
        if (
            (floor := _FLOORS.get(mention.package))
            and need
            and versions
            and goal.needs_1_3
            and _meets(versions, need)
        ):
            written = re.search(r">=? *([\d.]+)", mention.versions)
            if written and Version(written[1].rstrip(".")) < Version(floor):
                need = Need((), mention.versions.replace(written[0], f">={floor}"))
        plugin = PLUGIN_NAMED.get(mention.package)
        if plugin and plugin.advice and not target.is_oldest and mention.obstacle is not Obstacle.LOCKED:
            steps.append(
                f"{place}: With Hydra {NEWEST}, install {plugin.requirement(NEWEST)}. {plugin.advice}"
            )
        if need is None or (versions and mention.obstacle is not Obstacle.ADDRESS and _meets(versions, need)):
            continue
        new = _new_python(mention, versions, need) if mention.package == PYTHON else need.new
        if mention.obstacle is Obstacle.LOCKED:
            locked.append(mention)
        elif step := _step_by_hand(mention, new, target):
            steps.append(f"{place}: {step}")
        elif versions and (raised := _raised(source, mention, new)):
            edits += raised
            if mention.package == PYTHON and not _allowed_lines(versions, need.lines):
                steps.append(f"{place}: Python rises to 3.10. Check that your other pins install on it.")
        else:
            steps.append(f"{place}: Change {mention.written} to {new}.")
    if locked:
        place = f"{source.path}:{source.line_at(locked[0].span.start)}"
        names = ", ".join(dict.fromkeys(mention.written for mention in locked))
        steps.append(f"{place}: This file locks {names}. Generate it again from the raised pins.")
    return edits, steps


def _meets(versions: VersionRange, need: Need) -> bool:
    if not _allowed_lines(versions, need.lines) or _development_build(versions) is not None:
        return False
    older = ["0.11.3", "1.0.7", "1.1.2", "1.2.0", "1.3.0", "1.3.2", "3.6", "3.7", "3.8", "3.9"]
    return not (need.refuses_below and any(v < Version(need.refuses_below) for v in versions.allowed(older)))


def _new_python(mention: Mention, versions: VersionRange | None, need: Need) -> str:
    if mention.syntax is Syntax.CONDA and re.fullmatch(r"=*[\d.*]+", mention.versions):
        return "=3.10" if mention.versions.startswith("=") else "3.10.*"
    if not versions or not _allowed_lines(versions, need.lines):
        return need.new
    raised, count = re.subn(r"(>=?|\^|~=) *[23](\.\d+)*", r"\g<1>3.10", mention.versions, count=1)
    return (
        raised.replace(">3.10", ">=3.10") if count else ",".join(filter(None, (">=3.10", raised.strip("*"))))
    )


def _step_by_hand(mention: Mention, new: str, target: Target) -> str | None:
    wanted = mention.package + new
    if mention.obstacle is Obstacle.ADDRESS:
        return f"This installs {mention.written}. Install {wanted} instead, or a commit that is as new."
    if mention.obstacle is Obstacle.HASHES:
        return f"{mention.written} has hashes. Change it to {wanted} and generate the hashes again."
    if mention.package == PYTHON:
        if mention.obstacle:
            return f"Hydra 1.4 needs Python 3.10 or later. Raise {mention.written} here."
        return None
    if mention.obstacle is Obstacle.CONDA_BUILD:
        return f"{mention.written} names one conda build. Install {wanted} and export the environment again."
    is_plugin = mention.package.startswith("hydra") and mention.package != HYDRA
    is_on_conda_forge = not target.is_only and not is_plugin  # which has no release candidates
    if mention.syntax is Syntax.CONDA and not is_on_conda_forge:
        return f"Conda's channels may not have {wanted}. Install it with pip, in place of {mention.written}."
    return None


def _raised(source: TextFile, mention: Mention, new: str) -> list[Edit] | None:
    if mention.word:
        return respell(source, mention.word, mention.word.value.removesuffix(mention.versions) + new)
    if mention.syntax is Syntax.CONDA and new.startswith("=="):
        new = new[1:]
    return [Edit(*mention.span, new)]
