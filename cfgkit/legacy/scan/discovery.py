"""Find the YAML files of a config folder, which may be a whole project beside its data."""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

SUFFIXES = (".yaml", ".yml")
# A quick scan gives up on folders that no defaults list names after this many entries that are no
# configs, or this many that are: such a folder is a data set.
_OTHER_ENTRIES, _YAML_FILES = 2_000, 2_000
_OTHER_TOOLS = (
    {"channels", "dependencies"},
    {"name", "dependencies"},
    {"on", "jobs"},
    {"apiVersion", "kind"},
    {"version", "services"},
    {"site_name"},
    {"repos"},
    {"package", "requirements"},
    {"program", "parameters"},
    {"stages", "before_script"},
)


def is_no_source(names: Collection[str]) -> bool:
    """Whether a folder with these entries is an environment, or the output of a Hydra run."""
    if any(name in names for name in ("pyvenv.cfg", "conda-meta", ".hydra", "multirun.yaml")):
        return True
    return all(name in names for name in ("config.yaml", "hydra.yaml", "overrides.yaml"))


def belongs_to_another_tool(data: Any) -> bool:
    """Conda, CI workflows, Docker Compose, MkDocs and the like."""
    if not isinstance(data, dict):
        return data is not None
    if "defaults" in data or "hydra" in data:
        return False
    return data.keys() == {"services"} or any(keys <= data.keys() for keys in _OTHER_TOOLS)


def top_level_files(root: Path) -> list[str]:
    return sorted(entry.name for entry in _entries(root, None) if _is_yaml(entry))


def nested_files(root: Path, groups: Collection[str], *, quick: bool) -> Iterator[str]:
    """Paths relative to `root`. `groups` are the folders that are known to hold configs."""
    known = {"/".join(group.split("/")[:n]) for group in groups for n in range(1, group.count("/") + 2)}

    def visit(folder: str, budget: list[int] | None, ancestors: frozenset[str]) -> Iterator[str]:
        entries = _entries(root / folder, None if budget is None else sum(budget))
        files = [entry.name for entry in entries if _is_yaml(entry)]
        if budget is not None:
            budget[0] -= len(entries) - len(files)
            budget[1] -= len(files)
            if min(budget) <= 0:
                return
        if folder and folder not in known and is_no_source({entry.name for entry in entries}):
            return
        yield from (f"{folder}/{name}" for name in sorted(files) if folder)
        shared = budget or [_OTHER_ENTRIES, _YAML_FILES]
        for entry in sorted((e for e in entries if e.name[0] != "." and e.is_dir()), key=lambda e: e.name):
            if not folder:  # each top-level folder has a budget of its own
                shared = [_OTHER_ENTRIES, _YAML_FILES]
            child = f"{folder}/{entry.name}" if folder else entry.name
            allowance = None if child in known or not quick else shared
            if allowance is not None and min(allowance) <= 0:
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
    return entry.name.endswith(SUFFIXES) and entry.name[0] != "." and entry.is_file()
