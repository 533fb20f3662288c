"""Hydra's releases, in order."""

from enum import Enum, IntEnum
from typing import NamedTuple

HYDRA_NEWS = "https://github.com/facebookresearch/hydra/blob/main/NEWS.md"
OMEGACONF_NEWS = "https://github.com/omry/omegaconf/blob/master/NEWS.md"
_UPGRADE_NOTES = "https://github.com/facebookresearch/hydra/tree/main/website/docs/upgrades/"


class Release(IntEnum):
    V0_11 = 0
    V1_0 = 1
    V1_1 = 2
    V1_2 = 3
    V1_3 = 4
    V1_4 = 5

    def __str__(self) -> str:
        return self.name[1:].replace("_", ".")

    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)  # before Python 3.11, an f-string would show the number

    @property
    def dialect(self) -> str:
        """Its name in `--from`, `.cfgkit.yaml` and `CFGKIT_LEGACY`."""
        return f"hydra-{self}"


RELEASE_OF_DIALECT = {release.dialect: release for release in Release}


class Target(Enum):
    """What `migrate --to` can name."""

    V1_3 = "1.3"
    V1_4 = "1.4"
    V1_4_ONLY = "1.4-only"


class Era(NamedTuple):
    """The Hydra that an app ran on, and its mode there."""

    release: Release
    # On Hydra 1.2 and 1.3, an app behaves as on 1.1 if its `version_base` is "1.1" or is left out.
    in_1_1_mode: bool = False

    @property
    def behaviour(self) -> Release:
        """The release that counts for whatever `version_base` controls."""
        return min(self.release, Release.V1_1) if self.in_1_1_mode else self.release

    def __str__(self) -> str:
        if self.behaviour < self.release:
            return f"Hydra {self.release} in 1.1's mode (version_base is 1.1, or left out)"
        return f"Hydra {self.release}"


def upgrade_note(page: str) -> str:
    """The address of one of Hydra's own pages on upgrading."""
    return _UPGRADE_NOTES + page


def release_of_version(version: str) -> Release | None:
    """For a version such as 1.0.7."""
    return RELEASE_OF_DIALECT.get("hydra-" + ".".join(version.split(".")[:2]))
