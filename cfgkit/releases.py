"""Hydra's releases in one table. A new release needs its row here, and a file for each of its rules."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple

HYDRA_NEWS = "https://github.com/facebookresearch/hydra/blob/main/NEWS.md"
OMEGACONF_NEWS = "https://github.com/omry/omegaconf/blob/master/NEWS.md"
_UPGRADE_NOTES = "https://github.com/facebookresearch/hydra/tree/main/website/docs/upgrades/"


class Trait(Enum):
    """What a release does, and the ones before it did not."""

    PACKAGES = auto()  # `# @package` headers
    STRICT_CONFIGS = auto()  # a new key needs `+`, and `config_name` names the primary config
    CONFIG_STORE = auto()
    FLAT_ARGUMENTS = auto()  # they may stand beside `_target_`, and `instantiate` leaves the config alone
    UNIQUE_KEYS = auto()
    NESTED_DEFAULTS = auto()  # any file may have a defaults list, with `_self_` and `override`
    RECURSIVE_INSTANTIATE = auto()  # and no more `params`
    TYPED_RESOLVERS = auto()
    INDEPENDENT_NODES = auto()  # copies are deep, and configs have lost most of their methods
    VERSION_BASE = auto()
    JOBS_STAY = auto()  # in the directory that they were started from
    PLAIN_PACKAGES = auto()  # no `_group_` or `_name_`
    ONLY_YAML_SUFFIX = auto()
    OVERRIDE_FOR_HYDRAS_GROUPS = auto()
    NO_ENV_RESOLVER = auto()
    ITEM_VIEWS = auto()  # `items()` gives no list
    ONE_MODE = auto()  # `version_base` no longer brings back 1.1
    SLASH_MAKES_A_GROUP = auto()
    LAZY_INSTANTIATE = auto()
    NO_SCHEMA_MATCHING = auto()
    NEW_OVERRIDE_MEANINGS = auto()  # of ranges, deletions, and keys that lead through references


@dataclass(frozen=True)
class Facts:
    pythons: str  # that it runs on, the best first
    omegaconf: str  # the lines that it runs with, in order
    brings: tuple[Trait, ...] = ()
    first: str = ""  # what to ask for while it is a pre-release
    first_omegaconf: str = ""
    also_needs: tuple[str, ...] = ()  # to start, and to read configs as it did in its time
    malformed: tuple[str, ...] = ()  # needed too, but uv cannot read what these ask for


_PKG_RESOURCES = "setuptools<80"  # imported without being asked for


class Release(IntEnum):
    facts: Facts

    V0_11 = Facts("3.8 3.9 3.10 3.7 3.11", "1.4", also_needs=(_PKG_RESOURCES,))
    V1_0 = Facts(
        "3.8 3.9 3.10 3.7",
        "2.0",
        (Trait.PACKAGES, Trait.STRICT_CONFIGS, Trait.CONFIG_STORE, Trait.FLAT_ARGUMENTS, Trait.UNIQUE_KEYS),
        also_needs=(_PKG_RESOURCES, "PyYAML>=5.1", "typing-extensions"),
        malformed=("omegaconf==2.0.6",),  # it asks for `PyYAML>=5.1.*`
    )
    V1_1 = Facts(
        "3.8 3.9 3.10 3.7",
        "2.1",
        (Trait.NESTED_DEFAULTS, Trait.RECURSIVE_INSTANTIATE, Trait.TYPED_RESOLVERS, Trait.INDEPENDENT_NODES),
    )
    V1_2 = Facts(
        "3.10 3.9 3.8 3.11 3.7",
        "2.2 2.3",
        (
            *(Trait.VERSION_BASE, Trait.JOBS_STAY, Trait.PLAIN_PACKAGES, Trait.ONLY_YAML_SUFFIX),
            *(Trait.OVERRIDE_FOR_HYDRAS_GROUPS, Trait.NO_ENV_RESOLVER, Trait.ITEM_VIEWS),
        ),
        also_needs=("omegaconf<2.4",),
    )
    V1_3 = Facts("3.11 3.10 3.12 3.13 3.9 3.8", "2.2 2.3", also_needs=("omegaconf<2.4",))
    V1_4 = Facts(
        "3.11 3.12 3.13 3.14 3.10",
        "2.4",
        (
            *(Trait.ONE_MODE, Trait.SLASH_MAKES_A_GROUP, Trait.LAZY_INSTANTIATE),
            *(Trait.NO_SCHEMA_MATCHING, Trait.NEW_OVERRIDE_MEANINGS),
        ),
        first="1.4.0rc3",
        first_omegaconf="2.4.1rc1",
    )

    def __new__(cls, facts: Facts) -> "Release":
        member = int.__new__(cls, len(cls.__members__))
        member._value_, member.facts = int(member), facts
        return member

    def __str__(self) -> str:
        return self.name[1:].replace("_", ".")

    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)  # before Python 3.11, an f-string would show the number

    def has(self, trait: Trait) -> bool:
        return self >= _SINCE[trait]

    @property
    def has_modes(self) -> bool:
        return self.has(Trait.VERSION_BASE) and not self.has(Trait.ONE_MODE)

    @property
    def dialect(self) -> str:
        """Its name in `--from`, `.cfgkit.yaml` and `CFGKIT_LEGACY`."""
        return f"hydra-{self}"


_SINCE = {trait: release for release in Release for trait in release.facts.brings}
RELEASE_OF_DIALECT = {release.dialect: release for release in Release}
NEWEST = max(Release)
OLDEST_TARGET = Release.V1_3  # migrated code runs from here on


def since(trait: Trait) -> Release:
    return _SINCE[trait]


def last_without(trait: Trait) -> Release:
    return list(Release)[_SINCE[trait] - 1]


def line_after(line: str) -> str:
    """`1.5` for `1.4`."""
    major, minor = line.split(".")
    return f"{major}.{int(minor) + 1}"


class Target(NamedTuple):
    """What `migrate --to` names."""

    name: str = str(NEWEST)

    @property
    def release(self) -> Release:
        return RELEASE_OF_DIALECT[f"hydra-{self.name.removesuffix('-only')}"]

    @property
    def is_only(self) -> bool:
        """The releases before it are left behind."""
        return self.name.endswith("-only")

    @property
    def is_oldest(self) -> bool:
        return self.release == OLDEST_TARGET

    @property
    def is_both(self) -> bool:
        return not (self.is_only or self.is_oldest)


TARGETS = [
    str(OLDEST_TARGET),
    *(f"{release}{end}" for release in Release if release > OLDEST_TARGET for end in ("", "-only")),
]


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
