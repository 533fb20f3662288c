"""Which file or folder of the project a script means by a path."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.commands import commands_in
from cfgkit.migrate.read.scripts.splitting import script_commands

_SHELL_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_DECLARES = ("export", "local", "readonly", "ENV", "ARG")
_MAKE_ASSIGNMENT = re.compile(r"(?m)^(?:export +)?(\w+) *[:?]*= *([^#\n]*)")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\}|\((\w+)\))")
_DEFAULT = re.compile(r"\$\{\w+:?[-=]([^{}]*)\}")
_OWN_FOLDER = re.compile(r"^(?:\$\(|`).*dirname[^/]*(?:\$\{?0|BASH_SOURCE)[^/]*[)`](?=/|$)")
_WORKING_FOLDER = re.compile(r"^(?:\$PWD|\$\{PWD\}|\$\((?:pwd|PWD|CURDIR|shell pwd)\)|`pwd`)(?=/|$)")
_UNKNOWN = re.compile(r"[$`<{~]")
_DEEPEST_VARIABLE = 5


class PathReader:
    def __init__(self, source: TextFile, root: Path) -> None:
        self._source, self._root = source, root
        self.working_folder: Path | None = None  # where the last `cd` led, if that is known

    @cached_property
    def _variables(self) -> dict[str, str]:
        """Those that are set only once."""
        text = self._source.text
        if self._source.kind is Kind.MAKE:
            assignments = set(_MAKE_ASSIGNMENT.findall(text))
        else:
            is_document = self._source.kind in (Kind.MARKDOWN, Kind.RST)
            commands = commands_in(self._source) if is_document else script_commands(text)
            words = (word for each in commands for word in each[each[0].value in _DECLARES :][:1])
            assignments = {
                found.groups() for word in words if (found := _SHELL_ASSIGNMENT.fullmatch(word.value))
            }
        counts = Counter(name for name, _ in assignments)
        return {name: re.sub("['\"]", "", value).strip() for name, value in assignments if counts[name] == 1}

    @cached_property
    def _own_folders(self) -> list[Path]:
        """A script is started from its own folder, or from one above it."""
        return [folder for folder in self._source.path.parents if folder.is_relative_to(self._root)]

    def _value(self, use: re.Match[str]) -> str:
        name = use[use.lastindex or 0]
        may_be_set = self._source.kind is Kind.MAKE or f"{name}=" in self._source.text
        return self._variables.get(name, use[0]) if may_be_set else use[0]

    def expand(self, value: str) -> str:
        for _ in range(_DEEPEST_VARIABLE):
            if "$" not in value or len(value) > 1000:  # variables that name each other grow without end
                break
            value = _VARIABLE.sub(self._value, value)
            value = _DEFAULT.sub(r"\1", value)
        return value

    def folder(self, written: str, base: Path | None = None) -> Path | None:
        return self._existing(written, os.path.isdir, base)

    def file(self, written: str) -> Path | None:
        return self._existing(written, os.path.isfile, None)

    def _existing(self, written: str, exists: Callable[[Path], bool], base: Path | None) -> Path | None:
        paths = (Path(os.path.normpath(path)) for path in self._candidates(self.expand(written), base))
        return next((path for path in paths if path.is_relative_to(self._root) and exists(path)), None)

    def _candidates(self, value: str, base: Path | None) -> Iterator[Path]:
        bases = [self.working_folder, *self._own_folders] if self.working_folder else self._own_folders
        if _OWN_FOLDER.match(value):
            yield self._source.path.parent / _OWN_FOLDER.sub(".", value)
        if _WORKING_FOLDER.match(value):
            value, base = _WORKING_FOLDER.sub(".", value), None
        yield from (folder / value for folder in ([base] if base else bases))
        # Its start may name the checkout on another machine: /path/to/project/conf, $ROOT/conf.
        parts = value.rstrip("/").split("/")
        starts_elsewhere = not parts[0] or _UNKNOWN.search(parts[0])
        if starts_elsewhere or not base:
            for first in range(1, len(parts) if starts_elsewhere else len(parts) - 1):
                yield from (folder.joinpath(*parts[first:]) for folder in [self._root, *bases])
