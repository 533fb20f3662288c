"""A project's plan, with the evidence for it and what remains open."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan.folder import Track
from cfgkit.migrate.open_findings import OpenFindings
from cfgkit.migrate.plan import Plan
from cfgkit.migrate.project import Project
from cfgkit.migrate.proof.compose.bench import Bench
from cfgkit.migrate.proof.compose.trial import Trial
from cfgkit.migrate.proof.compose.verify import Verification
from cfgkit.migrate.proof.old_pythons import old_python, old_pythons
from cfgkit.migrate.write_checks import write_obstacles

if TYPE_CHECKING:
    from cfgkit.migrate.proof.trace.session import RunProof


class Checks(NamedTuple):
    """The evidence that is asked for, beyond reading."""

    is_quick: bool = False  # no trial composition, and no TODO comments in the changes
    old_python: str | None = None
    verify_with: Sequence[Sequence[str]] = ()
    run_python: str = sys.executable
    run_limit: float | None = None


class Migration:
    def __init__(
        self,
        project: Project,
        checks: Checks,
        progress: Callable[[str], Track] = lambda _: iter,
        before_running: Callable[[list[Path]], None] = lambda _: None,
    ) -> None:
        """`before_running` is told the folders that the runs will share with the project."""
        self.project = project
        self.trial: Trial | None = None
        self.verification: Verification | None = None
        self.run: RunProof | None = None
        self.unverified: list[Path] = []  # config folders of another release than the old interpreter's
        self.findings_run = 0  # open findings whose line the old run reached
        self._was_run: Callable[[Path, int], bool] = lambda *_: False
        if project.commands:
            self._plan_and_run(checks, progress, before_running)
        else:
            self.plan = Plan(project, progress("Converting"))
        found, differences = self._compose(checks, progress("Composing"))
        remaining = OpenFindings(project, [*self.plan.findings, *found])
        self.findings = remaining.findings
        self.findings_run = sum(self._was_run(Path(each.file), each.line) for each in self.findings)
        self.changes = self.plan.changes if checks.is_quick else remaining.noted_in(self.plan.changes)
        # With any of these, nothing is written.
        self.differences = [*differences, *(self.run.differences if self.run else ())]
        self.obstacles = [*self.plan.obstacles, *write_obstacles(project.root, self.plan.changes)]

    def _plan_and_run(
        self, checks: Checks, progress: Callable[[str], Track], before_running: Callable[[list[Path]], None]
    ) -> None:
        from cfgkit.migrate.proof.trace.session import RunSession

        project = self.project
        assert checks.old_python is not None
        python = old_python(project, checks.old_python, min(era.release for era in project.all_eras))
        commands = [source.text for source in project.commands]
        with RunSession(project.root, commands, python, checks.run_python, checks.run_limit) as session:
            before_running(session.linked)
            seen = session.run_old()
            project.reading.keys_read, self._was_run = seen.keys_read, seen.ran
            self.plan = Plan(project, progress("Converting"))
            self.run = session.run_new(self.plan.changes, self.plan.commands)

    def _compose(self, checks: Checks, track: Track) -> tuple[list[Finding], list[Finding]]:
        project = self.project
        if checks.is_quick and not checks.old_python:
            return [], []
        with tempfile.TemporaryDirectory(prefix="cfgkit-") as scratch:
            bench = Bench(Path(scratch), self.plan, track)
            if not checks.old_python:
                self.trial = Trial(project, bench)
                return self.trial.findings, self.trial.differences
            pythons = old_pythons(project, checks.old_python)
            self.unverified = [
                folder for folder, configs in project.configs.items() if configs not in pythons
            ]
            self.verification = Verification(project, bench, pythons, checks.verify_with)
        if not (self.verification.compared or self.run):
            reason = self.verification.first_error or "no primary config file of that Hydra release was found"
            remedy = (
                "check the interpreter and its Hydra plugins, "
                "or give a command line that works with --verify-with"
            )
            raise CfgkitError(f"--verify compared nothing, so it proves nothing ({reason})", remedy)
        return self.verification.findings, self.verification.differences
