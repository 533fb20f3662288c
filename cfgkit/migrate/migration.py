"""A project's plan, with the evidence for it and what remains open."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan.folder import Track
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.edit.open_findings import OpenFindings
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.write.checks import write_obstacles

if TYPE_CHECKING:
    from cfgkit.migrate.prove.compose.bench import Bench
    from cfgkit.migrate.prove.compose.trial import Trial
    from cfgkit.migrate.prove.compose.verify import Verification
    from cfgkit.migrate.prove.interpreters import Interpreters
    from cfgkit.migrate.prove.trace.session import RunProof


class Checks(NamedTuple):
    """The evidence that is asked for, beyond reading."""

    is_quick: bool = False  # no trial composition, and no TODO comments in the changes
    old_python: str | None = None
    is_strict: bool = True  # a proof that cannot be had is an error
    verify_with: Sequence[Sequence[str]] = ()
    run: RunOptions = RunOptions()


class Migration:
    def __init__(
        self,
        project: Project,
        checks: Checks,
        progress: Callable[[str], Track] = lambda _: iter,
        announce: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.project, self._checks = project, checks
        self.trial: Trial | None = None
        self.verification: Verification | None = None
        self.run: RunProof | None = None
        self.no_proof = ""  # why the proof could not be had
        self.unverified: list[Path] = []  # config folders of another release than the old interpreter's
        self.findings_run = 0  # open findings whose line the old run reached
        self._was_run: Callable[[Path, int], bool] = lambda *_: False
        self._announce = announce
        if project.commands:
            self._plan_and_run(progress)
        else:
            self.plan = Plan(project, progress("Converting"))
        found, differences = self._compose(progress("Composing"))
        # A rule that reports a line has said it better than the proof can.
        told = {(each.file, each.line) for each in self.plan.findings}
        found = [each for each in found if (each.file, each.line) not in told]
        if self.run:
            found, differences = found + self.run.findings, differences + self.run.differences
        remaining = OpenFindings(project, [*self.plan.findings, *found])
        self.findings = remaining.findings
        self.findings_run = sum(self._was_run(Path(each.file), each.line) for each in self.findings)
        self.changes = self.plan.changes if checks.is_quick else remaining.noted_in(self.plan.changes)
        # With any of these, nothing is written.
        self.differences = [each for each in dict.fromkeys(differences) if not remaining.is_dismissed(each)]
        self.accepted = len(set(differences)) - len(self.differences)
        self.obstacles = [*self.plan.obstacles, *write_obstacles(project.root, self.plan.changes)]

    @cached_property
    def _interpreters(self) -> "Interpreters":
        from cfgkit.migrate.prove.interpreters import Interpreters

        assert self._checks.old_python
        return Interpreters(self.project, self._checks.old_python, self._announce)

    def _plan_and_run(self, progress: Callable[[str], Track]) -> None:
        from cfgkit.migrate.prove.trace.session import RunSession

        project = self.project
        python = self._interpreters.old(min(era.release for era in project.all_eras))
        commands = [source.text for source in project.commands]
        with RunSession(project.root, commands, python, self._checks.run) as session:
            self._announce("Running the project's code on a copy, before and after the migration.")
            seen = session.run_old()
            project.reading.keys_read, self._was_run = seen.keys_read, seen.ran
            self.plan = Plan(project, progress("Converting"))
            self.run = session.run_new(self.plan.changes, self.plan.commands)

    def _compose(self, track: Track) -> tuple[list[Finding], list[Finding]]:
        checks = self._checks
        if checks.is_quick and not checks.old_python:
            return [], []
        # Imported late, so that `--check` starts quickly.
        from cfgkit.migrate.prove.compose.bench import Bench
        from cfgkit.migrate.prove.compose.trial import Trial

        with Bench(self.plan, track) as bench:
            try:
                if checks.old_python:
                    self.verification = self._verify(bench)
                    return self.verification.findings, self.verification.differences
            except CfgkitError as error:
                if checks.is_strict:
                    raise
                self.no_proof = error.problem
            self.trial = Trial(self.project, bench)
            return self.trial.findings, self.trial.differences

    def _verify(self, bench: "Bench") -> "Verification":
        from cfgkit.migrate.prove.compose.verify import Verification

        project, checks = self.project, self._checks
        proof = None
        if project.stores or any(configs.tree.documents for configs in project.configs.values()):
            olds = self._interpreters.old_for_each_folder()
            self.unverified = [folder for folder, configs in project.configs.items() if configs not in olds]
            proof = Verification(
                project, bench, olds, self._interpreters.new(checks.run.python), checks.verify_with
            )
        if proof and (proof.compared or self.run):
            return proof
        if self.run:
            return Verification(project, bench, {}, [], [])
        errors = [f"`{case}`: {error}" for case, error in proof.old_errors.items()] if proof else []
        reason = errors[0] if errors else "no primary config of that Hydra release could be read"
        remedy = "check the interpreter and its plugins, or give --verify-with a command line that works"
        raise CfgkitError(f"the proof compared nothing ({reason})", remedy)
