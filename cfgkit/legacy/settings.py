"""What the user has said about a config folder: `.cfgkit.yaml` and `CFGKIT_LEGACY`."""

import os
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.legacy import dialects
from cfgkit.releases import RELEASE_OF_DIALECT, Era
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_text

MARKER, VARIABLE = ".cfgkit.yaml", "CFGKIT_LEGACY"
_LISTS = ("objects", "keep", "primary")
_VERSION_BASES = ("1.1", "1.2", "1.3", "1.4")


class CommandLine(NamedTuple):
    """How one of the project's scripts or documents starts an app."""

    primary: str | None
    arguments: tuple[str, ...]


class Settings(NamedTuple):
    dialect: str
    objects: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    primary: tuple[str, ...] = ()
    skip: frozenset[str] = frozenset()  # rules that are switched off
    text_resolvers: frozenset[str] = frozenset()  # resolvers known to get their arguments as text
    in_1_1_mode: bool = False
    # The rest is what `migrate` learns from the project's code and scripts.
    command_lines: tuple[CommandLine, ...] = ()
    schemas: tuple[tuple[str, str], ...] = ()  # a config's path, and the name that its schema now has
    stored: frozenset[str] = frozenset()  # the paths of the configs in the ConfigStore
    loaded_by_hand: frozenset[str] = frozenset()  # files that the code opens by their name
    without_chdir: frozenset[str] = frozenset()  # primaries of apps that never changed directory
    version_base: str = ""  # as `.cfgkit.yaml` sets it; empty where it does not

    @property
    def era(self) -> Era:
        return Era(RELEASE_OF_DIALECT[self.dialect], self.in_1_1_mode)


def read_marker(folder: Path) -> Settings | None:
    """The dialect is empty where the file names none."""
    file = folder / MARKER
    if not file.is_file():
        return None
    root = yaml_nodes.parse(read_text(file), str(file))
    if root is None or root.kind is not yaml_nodes.MAPPING:
        raise CfgkitError("holds no settings", "write `from: hydra-0.11`, or your release", file=file)
    lists, version_base = {}, ""
    for name, entry in root.merged().items():
        value, line = entry.value.data, entry.key.line
        if name == "from":
            dialects.check(value, dialects.ALL, str(file), line)
        elif name == "version_base":
            version_base = "1.3" if value is None else value  # as in Hydra, null means today's behaviour
            if version_base not in _VERSION_BASES:
                remedy = 'write the app\'s own, such as "1.2", or "1.1" if it passed none'
                raise CfgkitError(f"unknown version {value!r}", remedy, file=file, line=line, key=name)
        elif name not in _LISTS:
            remedy = "use from, version_base, " + ", ".join(_LISTS)
            raise CfgkitError("unknown setting", remedy, file=file, line=line, key=name)
        else:
            items = [value] if isinstance(value, str) else value or []
            if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
                raise CfgkitError("not a list of names", "write [a.b, c]", file=file, line=line, key=name)
            lists[name] = tuple(items)
    objects, keep, primary = (lists.get(name, ()) for name in _LISTS)
    settings = Settings(root.data.get("from", ""), objects, keep, primary)
    return settings._replace(in_1_1_mode=version_base == "1.1", version_base=version_base)


def read_settings(folder: Path) -> Settings | None:
    """None where nobody asks for a conversion. The variable's dialect wins over the file's."""
    marker, chosen = read_marker(folder), os.environ.get(VARIABLE)
    if chosen:
        dialects.check(chosen, dialects.ALL, VARIABLE)
        return (marker or Settings(chosen))._replace(dialect=chosen)
    if marker and not marker.dialect:
        raise CfgkitError("names no dialect", "add `from: hydra-0.11`, or your release", file=folder / MARKER)
    return marker
