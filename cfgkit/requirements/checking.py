"""Checking installed versions against PEP 508 requirements, from metadata and without imports."""

import re
import shlex
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.plumbing.wording import listed
from cfgkit.requirements.installed import Installed, by_distribution, find_installed

Status = Literal[
    "satisfied", "wrong version", "not installed", "unknown version", "hidden", "unknown extra", "not needed"
]

# Installing these import names would fetch something else, or nothing.
_INSTALLED_AS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "hydra": "hydra-core",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


class VersionCheck(NamedTuple):
    """The result for one requirement. `found` is the installed version, where it is known."""

    requirement: str
    status: Status
    found: str | None
    message: str
    notes: tuple[str, ...] = ()  # about its dependencies; many such environments work

    @property
    def ok(self) -> bool:
        return self.status in ("satisfied", "not needed")

    def __bool__(self) -> bool:
        return self.ok

    @property
    def stops(self) -> bool:
        """pip only warns of an extra that does not exist."""
        return not self.ok and self.status != "unknown extra"


def check_versions(requirements: Iterable[str] | str) -> list[VersionCheck]:
    """One result for each requirement, such as `"torch>=2"`. Only a malformed one raises."""
    texts = [requirements] if isinstance(requirements, str) else requirements
    return [_check(parse_requirement(text), text.strip()) for text in texts]


def require(*requirements: str) -> None:
    """Raise a CfgkitError that lists every requirement that is not met."""
    results = check_versions(requirements)
    if failures := summarize(results):
        raise CfgkitError(failures)
    for result in (result for result in results if not result.ok):
        warnings.warn(result.message, CfgkitWarning, stacklevel=2)


def cautions(results: Sequence[VersionCheck]) -> list[str]:
    """What stops no job."""
    extras = [each.message for each in results if not (each.ok or each.stops)]
    return list(dict.fromkeys([*extras, *(note for each in results for note in each.notes)]))


def check_version_of(text: str, found: str) -> VersionCheck:
    """For a package whose version is known from elsewhere."""
    try:
        is_met = _allows(parse_requirement(text).specifier, Version(found))
    except InvalidVersion:  # conda has versions such as 9e
        is_met = text.endswith(found) or not parse_requirement(text).specifier
    detail = (
        f"found {found}"
        if is_met
        else f"wrong version, found {found}; run: conda install {shlex.quote(text)}"
    )
    return VersionCheck(
        text, "satisfied" if is_met else "wrong version", found, printable(f"{text}: {detail}")
    )


def summarize(results: Iterable[VersionCheck]) -> str | None:
    """Every failure in one message, or None where there is none."""
    failures = [result.message for result in results if result.stops]
    count = "1 requirement is" if len(failures) == 1 else f"{len(failures)} requirements are"
    return "\n  ".join((f"{count} not met:", *failures)) if failures else None


def satisfies(requirement: str) -> bool:
    return not check_versions(requirement)[0].stops


def installed_version(name: str) -> str | None:
    """None for what is not installed, or does not tell its version."""
    installed = find_installed(str(name))
    return installed.version if installed else None


def parse_requirement(text: object) -> Requirement:
    if re.fullmatch(r"\S*\.(txt|toml|yml)|\S*env\w*\.yaml", str(text)):
        remedy = "pass it with -r, or list it under hydra.callbacks.versions.files"
        raise CfgkitError(f"{text!r} is a file, and no requirement", remedy)
    try:
        if isinstance(text, str):
            return Requirement(text.strip())
    except InvalidRequirement:
        pass
    raise CfgkitError(f"{_without_login(repr(text))} is not a requirement", "write it as in 'torch>=2.1,<3'")


def _without_login(text: str) -> str:
    """A private package's URL may hold a password or a token."""
    return re.sub(r"(?<=://)(?!git@)[^/\s]*@", "***@", text)


def _comparable(version: Version, wanted: str) -> Version:
    """A build such as 1.11.0a0+git17540c5 counts as 1.11.0, unless `wanted` is as specific as it."""
    try:
        bound = Version(wanted.removesuffix(".*"))
    except InvalidVersion:
        return version
    if bound.local:
        return version
    return Version(version.base_version if _is_build(version) and not bound.is_prerelease else version.public)


def _is_build(version: Version) -> bool:
    return bool(version.local) and version.is_prerelease


def _allows(specifiers: SpecifierSet, version: Version) -> bool:
    return all(
        clause.contains(version if clause.operator == "===" else _comparable(version, clause.version), True)
        for clause in specifiers
    )


def _check(requirement: Requirement, text: str, seen: frozenset[str] = frozenset()) -> VersionCheck:
    def result(status: Status, detail: str) -> VersionCheck:
        found = installed.version if installed else None
        return VersionCheck(
            _without_login(text), status, found, printable(_without_login(f"{text}: {detail}"))
        )

    installed = None
    if not _applies(requirement):
        return result("not needed", "not needed here")
    installed = find_installed(requirement.name)
    remedy = _remedy(requirement, installed)
    if installed is None:
        return result("not installed", f"not installed; {remedy}")
    if other := installed.hidden_by(requirement.name):
        return result("hidden", f"{other} is imported in its place; rename that, or uninstall its package")
    if requirement.specifier or installed.broken:
        try:
            version = Version(installed.version or "")
        except InvalidVersion:
            reason = f"{installed.version!r} is no standard version" if installed.version else installed.doubt
            return result("unknown version", f"unknown version ({reason}); {remedy}")
        if not _allows(requirement.specifier, version):
            return result("wrong version", f"wrong version, found {installed.version}; {remedy}")
    for needed in _needed_by_extras(requirement, installed):
        if str(needed) not in seen and not (inner := _check(needed, str(needed), seen | {str(needed)})).ok:
            return result(inner.status, f"its extra needs {needed} ({inner.status}); {remedy}")
    offered = installed.fields("Provides-Extra")
    absent = [
        each
        for each in sorted(requirement.extras)
        if canonicalize_name(each) not in map(canonicalize_name, offered)
    ]
    if absent and installed.distribution:
        return result(
            "unknown extra", f"it has no extra `{absent[0]}`; it has {listed(offered, 8) or 'none'}"
        )
    found = result("satisfied", f"found {installed.version}" if installed.version else "installed")
    return found if seen else found._replace(notes=tuple(_conflicts(installed)))


def _conflicts(installed: Installed) -> Iterator[str]:
    for line in installed.fields("Requires-Dist"):
        if re.search(r"\bextra *==", line):
            continue
        with suppress(InvalidRequirement, InvalidVersion, CfgkitError):
            needed = Requirement(line)
            if not _applies(needed):
                continue
            if not (other := by_distribution(needed.name)):
                yield printable(f"{installed.name} needs {needed.name}, which is not installed")
            elif not _allows(needed.specifier, Version(other.version or "")):
                yield printable(
                    f"{installed.name} needs {needed.name}{needed.specifier}, and {other.version} is there"
                )


def _applies(requirement: Requirement, extra: str = "") -> bool:
    try:
        return requirement.marker is None or requirement.marker.evaluate({"extra": extra})
    except (ValueError, KeyError) as error:
        problem = f"the marker of '{requirement}' cannot be evaluated ({error})"
        raise CfgkitError(problem, "write it as in \"triton; sys_platform == 'linux'\"") from None


def _needed_by_extras(requirement: Requirement, installed: Installed) -> Iterable[Requirement]:
    if requirement.extras and installed.distribution:
        for needed in map(parse_requirement, installed.distribution.requires or ()):
            if not _applies(needed) and any(_applies(needed, extra) for extra in requirement.extras):
                needed.marker = None
                yield needed


def _remedy(requirement: Requirement, installed: Installed | None) -> str:
    if requirement.name.lower() == "python":
        return f"use a Python that is {requirement.specifier}"
    # Damaged metadata may have lost its name.
    name = (installed and installed.name) or _INSTALLED_AS.get(requirement.name, requirement.name)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    source = f" @ {requirement.url}" if requirement.url else str(requirement.specifier)
    return f"run: pip install {shlex.quote(name + extras + source)}"
