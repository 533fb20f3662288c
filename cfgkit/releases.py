"""Hydra's releases, in order."""

from enum import IntEnum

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


def upgrade_note(page: str) -> str:
    """The address of one of Hydra's own pages on upgrading."""
    return _UPGRADE_NOTES + page
