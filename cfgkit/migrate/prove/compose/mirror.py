"""A scratch copy of the project's config folders, before or after, as the probe needs it."""

import json
import os
import re
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from cfgkit.legacy.command_lines.translation import translate
from cfgkit.migrate.decide.schemas import schema_name
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.prove.compose.cases import Case
from cfgkit.migrate.prove.compose.stored import EMPTY, StoredConfigs
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.python.constants import is_chosen_config
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.stores import Store, find_stores
from cfgkit.releases import Trait


class Side(Enum):
    OLD = "old"
    NEW = "new"


class Mirror:
    def __init__(self, scratch: Path, plan: Plan, side: Side) -> None:
        self.root, self._scratch = scratch / side.value, scratch
        self._project, self._is_new = plan.project, side is Side.NEW
        self._changes = {change.path: change for change in plan.changes} if self._is_new else {}
        self._stored_file = cache(self._write_stored)
        self._sets_mode = "MULTIRUN" in plan.project.config_text
        self.root.mkdir()
        for scan in self._project.folders.scans.values():
            self._copy(scan.root, [scan.root / name for name in (*scan.documents, *scan.broken)])

    def _twin(self, path: Path) -> Path:
        return self.root / path.relative_to(self._project.root)

    def _copy(self, folder: Path, files: list[Path]) -> None:
        added = [
            path for path, change in self._changes.items() if change.old is None and path.suffix != ".py"
        ]
        for path in (*files, *(each for each in added if each.is_relative_to(folder))):
            change = self._changes.get(path)
            if change or os.access(path, os.R_OK):
                twin = self._twin(change.new_path if change else path)
                twin.parent.mkdir(parents=True, exist_ok=True)
                twin.write_bytes(change.new if change else path.read_bytes())
        self._twin(folder).mkdir(parents=True, exist_ok=True)
        for marker in folder.glob("*/.gitkeep"):  # an empty group
            self._twin(marker.parent).mkdir(exist_ok=True)
        for package in (folder, *folder.parents):  # for `pkg://`, without the project's code
            marker = package / "__init__.py"
            if package.is_relative_to(self._project.root) and (marker.exists() or marker in self._changes):
                self._twin(marker).touch()

    def request(self, case: Case, *, with_schemas: bool) -> dict[str, Any]:
        configs, path, overrides = case.configs, case.configs.root / case.primary.name, list(case.overrides)
        if self._is_new:
            path = self._changes[path].new_path if path in self._changes else path
            spelled = translate(overrides, configs.tree, [case.primary.config_path])
            overrides = [each.new or old for old, each in zip(overrides, spelled, strict=True)]
        entries = {e: self._project.folders.on_search_path(configs.root, e) for e in case.primary.search_path}
        found = {entry: folder for entry, folder in entries.items() if folder}
        packages = {e: folder for e, folder in found.items() if self._import_root(e, folder)}
        if entries and configs.tree.release.has(Trait.NESTED_DEFAULTS):
            listed = [e if e in packages else f"file://{self._twin(folder)}" for e, folder in found.items()]
            overrides.append(f"hydra.searchpath={json.dumps(listed, ensure_ascii=False)}")
        is_modern = configs.tree.behaviour.has(Trait.VERSION_BASE)
        return {
            "folder": str(self._twin(configs.root)),
            "appended": [str(self._twin(s.root)) for s in configs.beside if s.root not in found.values()],
            "import_roots": [self._import_root(entry, folder) for entry, folder in packages.items()],
            "version_base": "1.3" if self._is_new else "1.2" if is_modern else "1.1",
            "stored": self._stored_file(*self._users_of(case), with_schemas),
            "file": path.relative_to(configs.root).as_posix(),
            "overrides": overrides,
            "is_sweep": case.is_sweep,
            "sets_mode": self._sets_mode or "MULTIRUN" in str(overrides),
            "calls": not configs.tree.release.has(Trait.RECURSIVE_INSTANTIATE),
        }

    def _import_root(self, entry: str, folder: Path) -> str | None:
        depth = len(re.findall(r"[./]", entry.removeprefix("pkg://").strip("/")))
        root = folder.parents[depth] if entry.startswith("pkg://") else None
        return str(self._twin(root)) if root and root.is_relative_to(self._project.root) else None

    def _users_of(self, case: Case) -> tuple[frozenset[Path], str]:
        """The apps that load it, and the name of its schema if that follows the command line."""
        project, folder = self._project, case.configs.root
        apps = project.folders.primaries[folder].get(case.primary.config_path) or project.folders.users(
            folder
        )
        chosen = (m for m in project.schema_matches if m.document is case.primary)
        name = case.primary.config_path if any(is_chosen_config(m.stored_as) for m in chosen) else ""
        if name and self._is_new:
            name = f"{case.primary.folder}/{schema_name(case.primary)}".lstrip("/")
        return frozenset(app.module.path for app in apps if project.stores), name

    @cached_property
    def _program(self) -> Program:
        old = self._project.program
        modules = [
            Module(TextFile(each.path, each.source.kind, self._changes[each.path].new))
            if each.path in self._changes
            else each
            for each in old.codebase.modules
        ]
        return Program(old.root, modules) if self._changes and self._project.stores else old

    @cached_property
    def _stores(self) -> list[Store]:
        return list(find_stores(self._program)) if self._project.stores else []

    def _write_stored(self, users: frozenset[Path], chosen_name: str, with_schemas: bool) -> str:
        codebase = self._program.codebase
        starts = [module for module in codebase.modules if module.path in users]
        loaded = {module for start in starts for module in codebase.loaded_by(start)}
        pairs = [(p, store) for store in self._stores for p in store.paths if re.fullmatch(r"[\w./-]+", p)]
        own = {path for path, store in pairs if store.module in loaded}
        pairs = [(path, store) for path, store in pairs if store.module in loaded or path not in own]
        describer = StoredConfigs(self._program)
        stores = describer.described(pairs)
        if chosen_name:
            homes = {s.module.path for s in self._project.stores if any(map(is_chosen_config, s.paths))}
            computed = (s for s in self._stores if not s.is_known or any(map(is_chosen_config, s.paths)))
            same = [store for store in computed if store.module.path in homes and store.groups == [""]]
            stores = [each for each in stores if each[0] != chosen_name]
            stores += describer.described((chosen_name, each) for each in same) or [
                (chosen_name, None, EMPTY)
            ]
        if not with_schemas:
            stores = [(path, None, EMPTY) for path, _, _ in stores]
        file = self._scratch / f"stored-{self.root.name}-{self._stored_file.cache_info().currsize}.json"
        description = {"classes": describer.classes if with_schemas else [], "stores": stores}
        file.write_text(json.dumps(description))
        return str(file)
