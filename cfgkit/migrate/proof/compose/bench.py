"""Scratch copies of the config folders, before and after, and the processes that compose them."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.settings import VARIABLE
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.plan import Plan
from cfgkit.migrate.proof.compose import probe
from cfgkit.migrate.proof.compose.cases import Case
from cfgkit.migrate.schemas import schema_name
from cfgkit.migrate.scripts.arguments import translate
from cfgkit.releases import Release

Seen = dict[str, Any]  # has `values`, or `error`
_BUILT_IN = frozenset({"env", "hydra"})
_CASES_PER_PROCESS = 12  # below this, starting Python again costs more than it saves


class Side(Enum):
    OLD = "old"
    NEW = "new"


class Bench:
    def __init__(self, scratch: Path, plan: Plan, track: Track) -> None:
        self._scratch, self._plan, self._track = scratch, plan, track
        self._renamed = {change.path: change.new_path for change in plan.changes}
        self._folder = cache(self._lay_out)
        shutil.copy(probe.__file__, scratch)
        project = plan.project
        text = project.config_text
        schemas = (
            f"{m.document.folder}/{schema_name(m.document)}".lstrip("/") for m in project.schema_matches
        )
        stored = {*(path for store in project.stores for path in store.paths), *schemas}
        self._task = {
            "resolvers": sorted({"now", *re.findall(r"\$\{(\w+):", text)} - _BUILT_IN),
            "environment": sorted(set(re.findall(r"\$\{(?:oc\.)?env:\s*(\w+)\s*\}", text))),
            "stored": sorted(path for path in stored if re.fullmatch(r"[\w./-]+", path)),
        }

    def _lay_out(self, configs: Configs, side: Side) -> Path:
        """One folder with the files of the whole search path, which old releases cannot be given."""
        home = Path(tempfile.mkdtemp(dir=self._scratch))
        for scan in reversed([configs.scan, *configs.beside]):
            files: dict[Path, bytes | None] = {
                scan.root / name: None for name in (*scan.documents, *scan.broken)
            }
            for change in self._plan.changes if side is Side.NEW else ():
                if change.path in files or (change.old is None and change.path.is_relative_to(scan.root)):
                    files.pop(change.path, None)
                    files[change.new_path] = change.new
            for path, content in files.items():
                if content is not None or os.access(path, os.R_OK):
                    copy = home / path.relative_to(scan.root)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(path.read_bytes() if content is None else content)
            for marker in scan.root.glob("*/.gitkeep"):  # an empty group
                (home / marker.parent.name).mkdir(exist_ok=True)
        return home

    def _described(self, case: Case, side: Side) -> tuple[str, str, str, list[str]]:
        configs, file, overrides = case.configs, case.primary.name, list(case.overrides)
        era = configs.tree.era
        if side is Side.NEW:
            path = configs.root / file
            file = self._renamed.get(path, path).relative_to(configs.root).as_posix()
            spelled = translate(overrides, configs, [case.primary.config_path])
            overrides = [each.new or old for old, each in zip(overrides, spelled, strict=True)]
        if "searchpath" in case.primary.text and era.release >= Release.V1_1:
            # Those folders are in the copy, and `pkg://` would import code.
            overrides.append("hydra.searchpath=[]")
        version_base = "1.3" if side is Side.NEW else "1.1" if era.behaviour < Release.V1_2 else "1.2"
        return str(self._folder(configs, side)), version_base, file, overrides

    def observe(self, python: str, side: Side, cases: Sequence[Case], *, values: bool = False) -> list[Seen]:
        described = [self._described(case, side) for case in cases]
        cores = os.cpu_count() or 1
        size = max(_CASES_PER_PROCESS, -(-len(cases) // cores))
        size = min(size, 100)  # so that there is progress to show
        batches = [described[start : start + size] for start in range(0, len(cases), size)]
        with ThreadPoolExecutor(cores) as pool:
            results = pool.map(lambda batch: self._run(python, batch, values), batches)
            seen = (each for batch in results for each in batch)
            return [each for each, _ in zip(seen, self._track(list(map(str, cases))), strict=True)]

    def _run(self, python: str, cases: Sequence[object], values: bool) -> list[Seen]:
        done = subprocess.run(
            [python, "-B", "probe.py"],
            input=json.dumps({**self._task, "cases": cases, "values": values}).encode(),
            cwd=self._scratch,
            env={name: value for name, value in os.environ.items() if name != VARIABLE},
            capture_output=True,
        )
        seen = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
        if done.returncode or len(seen) != len(cases):
            reason = (done.stderr.decode(errors="replace").strip().splitlines() or ["no output"])[-1]
            raise CfgkitError(
                f"cannot run Hydra ({reason})", "pass a Python that has the project's Hydra", file=python
            )
        for each in (each for each in seen if "error" in each):
            each["error"] = re.sub(rf"{re.escape(str(self._scratch))}/[^/]+/", "", each["error"])
        return seen
