"""Run a project's commands before and after its migration, in scratch copies."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.proof.old_pythons import find_program
from cfgkit.migrate.proof.trace.alignment import Alignment
from cfgkit.migrate.proof.trace.copies import find_linked
from cfgkit.migrate.proof.trace.differences import CommandDifferences
from cfgkit.migrate.proof.trace.evidence import OldEvidence
from cfgkit.migrate.proof.trace.launching import TracedShell
from cfgkit.migrate.proof.trace.recording import TracedRun
from cfgkit.migrate.proof.trace.wording import Wording


@dataclass
class RunProof:
    differences: list[Finding]
    reads_compared: int
    calls_compared: int
    was_cut_short: bool  # by the time limit, on either side
    edited_lines: int  # Python statements that the changes edit or add, apart from whole new files
    edited_lines_run: int


class RunSession:
    """A context manager that owns the scratch copies. `limit` is in seconds, for each run of each command."""

    def __init__(
        self, root: Path, commands: Sequence[str], old_python: str, new_python: str, limit: float | None
    ) -> None:
        if os.name != "posix":
            raise CfgkitError("--run needs Linux or macOS", "on Windows, run it in WSL")
        self._root, self._commands, self._limit = Path(os.path.realpath(root)), list(commands), limit
        self._old_python = find_program(old_python, "pass the Python that has the project's old Hydra")
        self._new_python = find_program(new_python, "pass a Python that has today's Hydra as --run-python")
        self.linked = find_linked(self._root)
        self._old_runs: list[list[TracedRun]] = []
        self._environment = set(os.environ.items())

    def __enter__(self) -> "RunSession":
        self._scratch = tempfile.TemporaryDirectory(prefix="cfgkit-run-", ignore_cleanup_errors=True)
        self._shell = TracedShell(Path(self._scratch.name).resolve(), self._root, self.linked, self._limit)
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def run_old(self) -> OldEvidence:
        """Each command runs twice, which shows the values that vary by themselves."""
        if not self._old_runs:
            self._old_runs = [[self._run_old(command) for _ in range(2)] for command in self._commands]
        return OldEvidence(self._root, [run for runs in self._old_runs for run in runs])

    def run_new(self, changes: Sequence[FileChange], commands: Sequence[str]) -> RunProof:
        """`commands` are the session's, in their migrated spelling."""
        self.run_old()
        alignment = Alignment(self._root, changes)
        results, new_runs = [], []
        for old_command, command, olds in zip(self._commands, commands, self._old_runs, strict=True):
            new = self._run(command, self._new_python, changes)
            self._check_interpreter(command, olds[0], new)
            result = CommandDifferences(command, olds, new, alignment, self._shell.copy, self._wording())
            if len(result.findings) > int(result.has_failed):
                # A value such as the hour may have changed since the old runs. Then it differs here too.
                olds.append(self._run_old(old_command))
                result = CommandDifferences(command, olds, new, alignment, self._shell.copy, self._wording())
            if new.was_cut_short and not (
                result.findings or result.uses.reads_compared + result.uses.calls_compared
            ):
                problem = (
                    f"the migrated `{self._wording().text(command)}` read no config within the time limit"
                )
                raise CfgkitError(problem, "raise --run-limit")
            results.append(result)
            new_runs.append(new)
        every_run = [*new_runs, *(run for runs in self._old_runs for run in runs)]
        return RunProof(
            list(dict.fromkeys(finding for result in results for finding in result.findings)),
            sum(result.uses.reads_compared for result in results),
            sum(result.uses.calls_compared for result in results),
            any(run.was_cut_short for run in every_run),
            *alignment.count_edited({place for run in new_runs for place in run.lines}),
        )

    def _wording(self) -> Wording:
        return Wording(self._environment, self._shell.copy.path)

    def _run(self, command: str, python: str, changes: Sequence[FileChange] | None) -> TracedRun:
        run = self._shell.run(command, python, changes)
        self._environment |= run.environment
        if run.originals:
            problem = f"`{self._wording().text(command)}` ran this file itself, and not its copy"
            remedy = "make the command and its scripts name the project's files by relative paths"
            raise CfgkitError(problem, remedy, file=self._root / run.originals[0])
        return run

    def _run_old(self, command: str) -> TracedRun:
        run = self._run(command, self._old_python, None)
        wording = self._wording()
        shown = f"`{wording.text(command)}`"
        if run.exit_code:
            problem = f"{shown} fails before the migration, so it proves nothing: {wording.error(run.output)}"
            raise CfgkitError(problem, f"give --run a command that works with {self._old_python}")
        if not run.uses and run.was_cut_short:
            raise CfgkitError(f"{shown} read no config within the time limit", "raise --run-limit")
        if not (run.uses or run.jobs):
            problem = f"{shown} read no config before the migration, so it proves nothing"
            raise CfgkitError(problem, "give --run a command that starts the app with `python`")
        return run

    def _check_interpreter(self, command: str, old: TracedRun, new: TracedRun) -> None:
        are_two = os.path.dirname(self._old_python) != os.path.dirname(self._new_python)
        if are_two and old.hydras & new.hydras:
            problem = f"`{self._wording().text(command)}` used the same Hydra before and after the migration"
            remedy = (
                "make it start plain `python`, and not a Python by its path or from an activated environment"
            )
            raise CfgkitError(problem, remedy)
