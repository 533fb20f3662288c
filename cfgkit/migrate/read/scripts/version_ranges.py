"""The versions that a pin allows, in pip's, Poetry's or conda's spelling."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from cfgkit.requirements.declarations import Syntax, as_for_pip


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
        alternatives = [as_for_pip(each, syntax) for each in re.split(r"\|+", versions)]
        result = VersionRange([SpecifierSet(each) for each in alternatives])
        result.allowed([])
    except (InvalidSpecifier, InvalidVersion):
        return None
    return result
