"""An old config folder, converted in memory, file by file as Hydra asks for it."""

import os
import pickle
import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import yaml
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat import omegaconf_internals
from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import engine
from cfgkit.legacy.model import overrides
from cfgkit.legacy.model.sites import META
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.discovery import SUFFIXES
from cfgkit.legacy.scan.document import package_header, without_suffix
from cfgkit.legacy.scan.folder import Scan
from cfgkit.legacy.settings import Settings


class HydraFolder:
    def __init__(self, root: Path, settings: Settings, report: Callable[[Iterable[Finding]], None]) -> None:
        self._root, self._settings, self._report = root, settings, report
        self._also: list[str] = []  # files that Hydra asked for, and the quick scan had passed over
        self._loaded: dict[str, tuple[bytes, str | None]] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._new_folders: set[str] = set()

    @cached_property
    def _scan(self) -> Scan:
        return Scan(self._root, quick=True, also=self._also)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._root, self._scan.documents.values(), self._settings)

    def find(self, name: str) -> str | None:
        candidates = (name, *(without_suffix(name) + suffix for suffix in SUFFIXES))
        found = (each for each in candidates if each.endswith(SUFFIXES))
        return next((each for each in found if os.path.isfile(os.path.join(self._root, each))), None)

    def is_group(self, name: str) -> bool:
        return name in self._new_folders or os.path.isdir(os.path.join(self._root, name))

    def options(self, group: str) -> list[str]:
        return [path.stem for path in (self._root / group).glob("[!.]*") if path.suffix in SUFFIXES]

    def load(self, name: str) -> tuple[DictConfig, str | None]:
        file = Path(os.path.normpath(self.find(name) or name)).as_posix()
        status = os.stat(self._root / file)
        stamp = (status.st_mtime_ns, status.st_size)
        if file not in self._scan.documents and file not in self._scan.broken:
            self._also.append(file)
            self._forget()
        elif self._stamps.get(file, stamp) != stamp:  # edited between two compose() calls
            self._forget()
        self._stamps[file] = stamp
        if file in self._loaded:
            frozen, package = self._loaded[file]
            return pickle.loads(frozen), package  # our own bytes; several times faster than parsing
        config, package = self._convert(file)
        self._loaded[file] = pickle.dumps(config), package
        return config, package

    def _forget(self) -> None:
        self.__dict__.pop("_scan", None)
        self.__dict__.pop("_tree", None)
        self._loaded.clear()

    def _convert(self, file: str) -> tuple[DictConfig, str | None]:
        if file in self._scan.broken:
            raise self._scan.broken[file]
        if file not in self._tree.documents:
            raise CfgkitError("holds no mapping", "a config starts with keys", file=self._root / file)
        conversion = engine.convert(self._tree.documents[file], self._tree)
        self._new_folders.update(conversion.folders)
        self._report(conversion.findings)
        try:
            config = omegaconf_internals.load(conversion.text)
        except (yaml.YAMLError, OmegaConfBaseException, ValueError) as error:
            reason = getattr(error, "problem", None) or str(error).splitlines()[0]
            key = getattr(error, "full_key", None)
            raise CfgkitError(
                f"OmegaConf refuses it ({reason})", "correct the file", file=self._root / file, key=key
            ) from None
        header = package_header(conversion.text)
        return config, header[1] if header else None

    def refuse_old_overrides(self, primary: str | None, texts: Sequence[str]) -> None:
        """Hydra would advise a `+`, which keeps the old value and passes a stray key."""
        parsed = [override for override in map(overrides.parse_override, texts) if override]
        if not parsed:
            return
        chosen, problems = overrides.selection(self._tree, primary, parsed), []
        for override in parsed:
            new, doubt = overrides.respell(override, self._tree, chosen, parsed)
            if (
                override.prefix == "++"
                and "params" not in override.key.split(".")
                and (not new or META in new.key)
            ):
                continue  # no old release had `++`, so this is today's spelling
            if new is None:
                problems.append(
                    f"{override.key}: {doubt} (`++` before a key says that it is today's spelling)"
                )
            elif new != override:
                was, now = shlex.quote(str(override)), shlex.quote(str(new))
                hint = f", or ++{override.key} for the constructor's argument" * (META in new.key)
                problems.append(f"{was} goes through a moved key; write {now}{hint}")
        if problems:
            raise CfgkitError("\n".join(problems))
