"""The versions that a pin allows, in pip's, Poetry's or conda's spelling."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from cfgkit.requirements.declarations import Syntax

_CLAUSE = re.compile(r"([<>=!~^]*) *(\d[\w.*+!]*)")


class VersionRange(NamedTuple):
    alternatives: list[SpecifierSet]

    def allowed(self, versions: Iterable[str]) -> list[Version]:
        """Of these, and of those that the pin itself names."""
        named = [clause.version.removesuffix(".*") for each in self.alternatives for clause in each]
        candidates = map(Version, [*versions, *named])
        return [version for version in candidates if self.allows(version)]

    def allows(self, version: Version | str) -> bool:
        return any(each.contains(version, prereleases=True) for each in self.alternatives)

    @property
    def is_exact(self) -> bool:
        clauses = [clause for each in self.alternatives for clause in each]
        return len(clauses) == 1 and clauses[0].operator in ("==", "===") and "*" not in clauses[0].version


def read_range(versions: str, syntax: Syntax) -> VersionRange | None:
    """None for text that is no range."""
    try:
        alternatives = [
            ",".join(_as_for_pip(operator, version, syntax) for operator, version in _CLAUSE.findall(each))
            for each in re.split(r"\|+", versions)
        ]
        result = VersionRange([SpecifierSet(each) for each in alternatives])
        result.allowed([])
    except (InvalidSpecifier, InvalidVersion):
        return None
    return result


def _as_for_pip(operator: str, version: str, syntax: Syntax) -> str:
    if operator in ("^", "~"):
        release = Version(version).release
        first_not_zero = next((index for index, number in enumerate(release) if number), len(release) - 1)
        rising = first_not_zero if operator == "^" else min(1, len(release) - 1)
        return f">={version},<{'.'.join(map(str, (*release[:rising], release[rising] + 1)))}"
    if operator not in ("", "="):
        return operator + version
    # To conda, 1.1 is any 1.1.x.
    if version.endswith("*") or (syntax is Syntax.CONDA and re.fullmatch(r"\d+(\.\d+)?", version)):
        return f"=={version.rstrip('.*')}.*"
    return f"=={version}"
