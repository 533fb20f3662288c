"""What `legacy://` keeps for a process: the converted folder, and what it has already reported."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra.errors import ConfigCompositionException
from omegaconf import Container

from cfgkit._compat.hydra_internals import Composition, current_composition, is_rebuilding_sources
from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import dialects
from cfgkit.legacy.live.serving import HydraFolder
from cfgkit.legacy.scan import discovery
from cfgkit.plugin.legacy_request import Request, first_request, request_beside
from cfgkit.plugin.search_entries import folder_of


class LegacyError(CfgkitError, ConfigCompositionException):
    """Hydra prints this kind without a traceback."""


_served: dict[Request, "ServedFolder"] = {}
# For `hydra.searchpath`, Hydra builds every source anew, right after it has loaded the primary config.
_of_last_primary: list[Request] = []


def request(folder: str) -> Request:
    with _as_hydra_error():
        if _of_last_primary and is_rebuilding_sources():
            known = (each for each in _of_last_primary if each.folder == folder)
            return next(known, None) or request_beside(folder, _of_last_primary[0])
        asked = first_request(folder)
    for earlier in [each for each in _served if folder in (each.folder, *each.beside)]:
        del _served[earlier]  # the app starts anew, and its files may have changed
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
        self._asked, self._root, self._quiet = asked, Path(asked.folder), asked.process != os.getpid()
        self._reported: set[Finding] = set()
        self._checked: Composition | None = None
        self._files: Any
        if asked.settings.dialect in dialects.HYDRA:
            self._files = HydraFolder(self._root, asked.settings, self._report, folder_of, asked.beside)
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

    def load(self, name: str, *, is_main: bool) -> tuple[Container, str | None]:
        with _as_hydra_error():
            composition = current_composition()
            is_new = composition is not None and composition != self._checked
            if composition and is_new and isinstance(self._files, HydraFolder):
                self._files.expect_primary(composition.primary)
            loaded: tuple[Container, str | None] = self._files.load(name)
            if is_main and _of_last_primary[:1] != [self._asked]:
                self._announce_search_path()
            if composition and is_new:
                self._check(composition)
                self._checked = composition
            return loaded

    def _announce_search_path(self) -> None:
        others = self._files.search_path if isinstance(self._files, HydraFolder) else []
        folders = (self._asked.folder, *others)
        _of_last_primary[:] = [self._asked, *(request_beside(each, self._asked, folders) for each in others)]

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
