"""The file and line, or the override, that set a key of a job."""

import os
from collections.abc import Sequence
from functools import cache
from importlib import resources
from pathlib import Path

from hydra.core.config_loader import ConfigLoader
from hydra.types import RunMode
from omegaconf import DictConfig

from cfgkit.errors import CfgkitError
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import YAML_SUFFIXES, read_text
from cfgkit.syntax.interpolations import split_key
from cfgkit.syntax.yaml_nodes import SEQUENCE, KeyPath, Node


class Origins:
    def __init__(self, loader: ConfigLoader) -> None:
        self._loader = loader
        self._lists: dict[str, list[tuple[KeyPath, Path | str]]] = {}
        self._parsed = cache(_parsed)

    def place_of(self, key: str, hydra: DictConfig, overrides: Sequence[str]) -> str:
        path = split_key(key)
        for override in (each.lstrip("+").partition("=") for each in reversed(overrides)):
            typed = split_key(override[0])
            is_inside = path[: len(typed)] == typed and override[0] not in hydra.runtime.choices
            if is_inside and (typed == path or not override[2].startswith("{") or path[-1] in override[2]):
                return "the command line"
        stored = ""
        for package, file in self._loaded(hydra, overrides):
            if path[: len(package)] == package and isinstance(file, str):
                stored = stored or f"the stored config `{file}`"
            elif path[: len(package)] == package and (
                line := _line_of(self._parsed(file), path[len(package) :])
            ):
                return f"{os.path.relpath(file) if file.is_relative_to(Path.cwd()) else file}:{line}"  # type: ignore[union-attr]
        return stored

    def _loaded(self, hydra: DictConfig, overrides: Sequence[str]) -> list[tuple[KeyPath, Path | str]]:
        """The package and the file of each config, the last first. A stored one has only its name."""
        choices = str(hydra.runtime.choices)
        if choices not in self._lists:
            lines = [*hydra.overrides.hydra, *overrides]
            listing = self._loader.compute_defaults_list(hydra.job.config_name, lines, RunMode.RUN)
            folders = [_folder_of(source) for source in hydra.runtime.config_sources]
            self._lists[choices] = [
                (split_key(each.package or ""), _file_of(each.config_path, folders))
                for each in reversed(listing.defaults)
            ]
        return self._lists[choices]


def _folder_of(source: DictConfig) -> Path | None:
    if source.schema != "pkg":
        return Path(source.path).absolute() if source.path else None
    try:
        return Path(str(resources.files(source.path.replace("/", ".")) / "__init__.py")).parent
    except (ImportError, TypeError, ValueError):
        return None


def _file_of(config_path: str, folders: Sequence[Path | None]) -> Path | str:
    files = (folder / (config_path + end) for folder in folders if folder for end in ("", *YAML_SUFFIXES))
    return next((Path(os.path.normpath(file)) for file in files if file.is_file()), config_path)


def _parsed(file: Path) -> Node | None:
    try:
        return yaml_nodes.parse(read_text(file), str(file))
    except CfgkitError:  # `legacy://` serves other formats too
        return None


def _line_of(root: Node | None, path: KeyPath) -> int | None:
    node = root
    for name in path:
        if node and node.target.kind is SEQUENCE and name.isdecimal():
            node = dict(enumerate(node.target.children)).get(int(name))
        else:
            entry = node.target.merged().get(name) if node else None
            node = entry.value if entry else None
    return root.line_of(path) if root and node else None
