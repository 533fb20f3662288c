"""Run the probe on scratch copies of the original and the migrated configs, and judge what it sees."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.settings import VARIABLE
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.plan import Plan
from cfgkit.migrate.proof import probe
from cfgkit.migrate.proof.cases import Case, Cases
from cfgkit.migrate.proof.comparison import Comparison
from cfgkit.syntax.yaml_nodes import KeyPath

_BUILT_IN = {"env", "hydra", "python_version"}


class Proof:
    """Without `old_python`, it only checks that each primary composes."""

    def __init__(self, plan: Plan, old_python: str | None, track: Track = iter) -> None:
        self.compared = self.identical = self.never_composed = 0
        self.differences: list[Finding] = []  # these stop a write
        self.findings: list[Finding] = []
        self._stores_configs = any("ConfigStore" in module.text for module in plan.project.modules)
        found = shutil.which(old_python) if old_python else None
        if old_python and not found:
            raise CfgkitError(
                "is no program", "pass the Python that has the project's old Hydra", file=old_python
            )
        for configs in plan.project.configs.values():
            with tempfile.TemporaryDirectory(prefix="cfgkit-") as scratch:
                bench = _Bench(Path(scratch), configs, plan, track)
                if found:
                    self._verify(bench, Cases(configs), os.path.abspath(found))
                else:
                    self._check(bench, Cases(configs), partial=bool(plan.project.skip))

    def _remedy(self, error: str, usual: str) -> str:
        if self._stores_configs and re.search(r"Could not (find|load)", error):
            return "if that is in your ConfigStore, which is not loaded here, check with the app's --cfg job"
        return usual

    def _check(self, bench: "_Bench", cases: Cases, partial: bool) -> None:
        fillings = [cases.fillings(primary) for primary in cases.primaries]
        firsts = bench.observe(sys.executable, "new", [each[0] for each in fillings])
        failed = [
            (each, seen["error"]) for each, seen in zip(fillings, firsts, strict=True) if "error" in seen
        ]
        for tries, error in failed:
            if any("error" not in seen for seen in bench.observe(sys.executable, "new", tries[1:])):
                continue
            if not partial and any(
                "error" not in seen for seen in bench.observe(sys.executable, "old", tries)
            ):
                self.differences.append(
                    _finding(tries[0], f"composed before, and now fails: {error}", "mend that first")
                )
            else:
                remedy = self._remedy(error, "mend it, or show with --verify whether it ever did")
                self.findings.append(_finding(tries[0], f"does not compose: {error}", remedy))

    def _verify(self, bench: "_Bench", cases: Cases, old_python: str) -> None:
        fillings = [case for primary in cases.primaries for case in cases.fillings(primary)]
        before = dict(zip(fillings, bench.observe(old_python, "old", fillings), strict=True))
        every = []
        for primary in cases.primaries:
            own = [case for case in fillings if case.primary is primary]
            base = next((case for case in own if "error" not in before[case]), own[0])
            every += [base, *cases.variations(base)]
            if error := before[base].get("error"):
                remedy = self._remedy(error, "mend it, or delete it")
                self.findings.append(_finding(base, f"did not compose before either: {error}", remedy))
        with ThreadPoolExecutor(1) as pool:
            pending = pool.submit(bench.observe, old_python, "old", every, values=True)
            after = bench.observe(sys.executable, "new", every, values=True)
        comparison = Comparison(bench.is_left)
        for case, old, new in zip(every, pending.result(), after, strict=True):
            if "error" in old:
                self.never_composed += 1
                continue
            problems = (
                [f"now fails: {new['error']}"]
                if "error" in new
                else list(comparison.differences(old["values"], new["values"]))
            )
            self.compared += 1
            self.identical += not problems
            self.differences += [
                _finding(case, problem, "so the meaning is not kept") for problem in problems
            ]


def _finding(case: Case, problem: str, remedy: str) -> Finding:
    return Finding(case.primary.shown_as, 1, "", "compose", f"`{case}` {problem}", remedy)


class _Bench:
    def __init__(self, scratch: Path, configs: Configs, plan: Plan, track: Track) -> None:
        self._scratch, self._configs, self._track = scratch, configs, track
        self._renamed: dict[str, str] = {}
        shutil.copy(probe.__file__, scratch)
        for name in filter(configs.owns, (*configs.scan.documents, *configs.scan.broken)):
            for side in ("old", "new") if os.access(configs.root / name, os.R_OK) else ():
                (scratch / side / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(configs.root / name, scratch / side / name)
        for change in (change for change in plan.changes if change.path.is_relative_to(configs.root)):
            old, new = (path.relative_to(configs.root).as_posix() for path in (change.path, change.new_path))
            if old in configs.scan.documents or change.old is None:
                self._renamed[old] = new
                (scratch / "new" / old).unlink(missing_ok=True)
                (scratch / "new" / new).parent.mkdir(parents=True, exist_ok=True)
                (scratch / "new" / new).write_bytes(change.new)

    def is_left(self, path: KeyPath) -> bool:
        sites = self._configs.sites
        if not self._configs.tree.converts_objects:
            return False
        found = [site for each in sites.resolve(path, {}) for site in sites.at(each, {})]
        return any(not site.is_object for site in found)

    def observe(
        self, python: str, side: str, cases: list[Case], values: bool = False
    ) -> list[dict[str, Any]]:
        if not cases:
            return []
        text = "".join(document.text for document in self._configs.tree.documents.values())
        renamed = self._renamed if side == "new" else {}
        task = {
            "folder": str(self._scratch / side),
            "cases": [(renamed.get(case.primary.name, case.primary.name), case.overrides) for case in cases],
            "resolvers": sorted({"now", *re.findall(r"\$\{(\w+):", text)} - _BUILT_IN),
            "environment": re.findall(r"\$\{(?:oc\.)?env:\s*(\w+)\s*\}", text),
            "values": values,
        }
        (self._scratch / f"{side}.json").write_text(json.dumps(task))
        results = self._run(python, side)
        labels = self._track(list(map(str, cases))) if side == "new" else map(str, cases)
        return [seen for seen, _ in zip(results, labels, strict=True)]

    def _run(self, python: str, side: str) -> Iterator[dict[str, Any]]:
        command = [python, "-B", "probe.py", f"{side}.json"]
        environment = {name: value for name, value in os.environ.items() if name != VARIABLE}
        with open(self._scratch / f"{side}.log", "w+", errors="replace") as log:
            with subprocess.Popen(
                command, cwd=self._scratch, env=environment, stdout=subprocess.PIPE, stderr=log
            ) as run:
                lines = 0
                for line in (line for line in run.stdout or () if line.startswith(b"{")):
                    lines += 1
                    yield json.loads(line)
            log.seek(0)
            if run.returncode or not lines:
                reason = (log.read().strip().splitlines() or ["no output"])[-1]
                raise CfgkitError(
                    f"cannot run Hydra ({reason})", "pass a Python that has the project's Hydra", file=python
                )
