"""Find the YAML files of a config folder, which may be a whole project beside its data."""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from cfgkit.syntax.files import YAML_SUFFIXES

# A quick scan gives up on folders that no defaults list names after this many entries that are no
# configs, or this many that are: such a folder is a data set.
_OTHER_ENTRIES, _YAML_FILES = 2_000, 2_000


ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


class _Allowance:
    """How much more a quick scan reads below one top-level folder."""

    def __init__(self) -> None:
        self.other_entries, self.yaml_files = _OTHER_ENTRIES, _YAML_FILES

    @property
    def is_used_up(self) -> bool:
        return min(self.other_entries, self.yaml_files) <= 0


def is_no_source(names: Collection[str]) -> bool:
    """Whether a folder with these entries is an environment, or the output of a Hydra run."""
    if any(name in names for name in (*ENVIRONMENT_SIGNS, ".hydra", "multirun.yaml")):
        return True
    return all(name in names for name in ("config.yaml", "hydra.yaml", "overrides.yaml"))


def top_level_files(root: Path) -> list[str]:
    return sorted(entry.name for entry in _entries(root, None) if _is_yaml(entry))


def nested_files(root: Path, groups: Collection[str], *, quick: bool) -> Iterator[str]:
    """Paths relative to `root`. `groups` are the folders that are known to hold configs."""
    known = {"/".join(group.split("/")[:n]) for group in groups for n in range(1, group.count("/") + 2)}

    def visit(folder: str, left: _Allowance | None, ancestors: frozenset[str]) -> Iterator[str]:
        entries = _entries(root / folder, left.other_entries + left.yaml_files if left else None)
        files = [entry.name for entry in entries if _is_yaml(entry)]
        if left:
            left.other_entries -= len(entries) - len(files)
            left.yaml_files -= len(files)
            if left.is_used_up:
                return
        if folder and folder not in known and is_no_source({entry.name for entry in entries}):
            return
        yield from (f"{folder}/{name}" for name in sorted(files) if folder)
        shared = left or _Allowance()
        for entry in sorted((e for e in entries if e.name[0] != "." and e.is_dir()), key=lambda e: e.name):
            if not folder:  # each top-level folder has an allowance of its own
                shared = _Allowance()
            child = f"{folder}/{entry.name}" if folder else entry.name
            allowance = None if child in known or not quick else shared
            if allowance and allowance.is_used_up:
                continue
            real = os.path.realpath(entry.path)
            if real not in ancestors:
                yield from visit(child, allowance, ancestors | {real})

    return visit("", None, frozenset({os.path.realpath(root)}))


def _entries(folder: Path, most: int | None) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(islice(entries, most))
    except OSError:
        return []  # Hydra could not read configs there either


def _is_yaml(entry: os.DirEntry[str]) -> bool:
    return entry.name.endswith(YAML_SUFFIXES) and entry.name[0] != "." and entry.is_file()
