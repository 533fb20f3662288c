"""What `legacy://` keeps for a process: the converted folder, and what it has already reported."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hydra.errors import ConfigCompositionException
from omegaconf import DictConfig

from cfgkit._compat.hydra_internals import Composition, current_composition
from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import dialects
from cfgkit.legacy.scan import discovery
from cfgkit.legacy.serving import HydraFolder
from cfgkit.legacy.settings import MARKER, VARIABLE, Settings, read_settings


class LegacyError(CfgkitError, ConfigCompositionException):
    """Hydra prints this kind without a traceback."""


class Request(NamedTuple):
    folder: str
    settings: Settings
    process: int  # the one that reports findings; workers stay quiet


_served: dict[Request, "ServedFolder"] = {}


def request(folder: str, *, fresh: bool) -> Request:
    with _as_hydra_error():
        settings = read_settings(Path(folder))
        if settings is None:
            raise CfgkitError(
                "legacy:// needs a dialect", f"add {MARKER} with `from:`, or set {VARIABLE}", file=folder
            )
    asked = Request(folder, settings, os.getpid())
    if fresh:
        _served.pop(asked, None)
    return asked


def served(asked: Request) -> "ServedFolder":
    if asked not in _served:
        _served[asked] = ServedFolder(asked)
    return _served[asked]


@contextmanager
def _as_hydra_error() -> Iterator[None]:
    try:
        yield
    except CfgkitError as error:
        raise LegacyError(
            error.problem, error.remedy, file=error.file, line=error.line, key=error.key
        ) from None


class ServedFolder:
    def __init__(self, asked: Request) -> None:
        self._root, self._quiet = Path(asked.folder), asked.process != os.getpid()
        self._reported: set[Finding] = set()
        self._checked: Composition | None = None
        self._files: Any
        if asked.settings.dialect in dialects.HYDRA:
            self._files = HydraFolder(self._root, asked.settings, self._report)
        else:
            from cfgkit.formats.serving import FormatFolder

            self._files = FormatFolder(self._root, asked.settings.dialect)

    def is_group(self, name: str) -> bool:
        with _as_hydra_error():
            return bool(self._files.is_group(name))

    def is_config(self, name: str) -> bool:
        with _as_hydra_error():
            return self._files.find(name) is not None

    def options(self, group: str) -> list[str]:
        return list(self._files.options(group))

    def groups(self, parent: str) -> list[str]:
        folder = self._root / parent
        inside = [path for path in folder.glob("[!._]*") if path.is_dir()]
        return [path.name for path in inside if not discovery.is_no_source(os.listdir(path))]

    def load(self, name: str) -> tuple[DictConfig, str | None]:
        with _as_hydra_error():
            loaded: tuple[DictConfig, str | None] = self._files.load(name)
            composition = current_composition()
            if composition and composition != self._checked:
                self._check(composition)
                self._checked = composition
            return loaded

    def _check(self, composition: Composition) -> None:
        for folder in (each.removeprefix("file://") for each in composition.extra_folders):
            remedy = f"if they are old, pass {shlex.quote(f'hydra.searchpath=[legacy://{folder}]')} instead"
            self._report(
                [Finding(folder, 0, "", "config-dir", "files from --config-dir are not converted", remedy)]
            )
        if isinstance(self._files, HydraFolder):
            self._files.refuse_old_overrides(composition.primary, composition.overrides)

    def _report(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if not self._quiet and finding not in self._reported:
                self._reported.add(finding)
                print(f"cfgkit: {finding}", file=sys.stderr)
