"""Run a project's commands before and after its migration, in scratch copies."""

import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.prove.cache import fresh_log_folder
from cfgkit.migrate.prove.interpreters import find_program
from cfgkit.migrate.prove.trace.alignment import Alignment
from cfgkit.migrate.prove.trace.confinement import is_unconfined
from cfgkit.migrate.prove.trace.copies import find_linked
from cfgkit.migrate.prove.trace.descriptions import Wording
from cfgkit.migrate.prove.trace.differences import CommandDifferences
from cfgkit.migrate.prove.trace.evidence import OldEvidence
from cfgkit.migrate.prove.trace.launching import TracedShell
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.prove.trace.printed import LineComparison, compare_lines
from cfgkit.migrate.prove.trace.recording import TracedRun

_ALLOW = "if that is meant, allow it with --run-allow-write PATH"


@dataclass
class RunProof:
    differences: list[Finding]
    findings: list[Finding]  # what the runs leave open
    reads_compared: int
    calls_compared: int
    lines_compared: int
    was_cut_short: bool  # by the time limit, on either side
    logs: str
    edited_lines: int  # Python statements that the changes edit or add, apart from whole new files
    edited_lines_run: int


class RunSession:
    """A context manager that owns the scratch copies."""

    def __init__(self, root: Path, commands: Sequence[str], old_python: str, options: RunOptions) -> None:
        if os.name != "posix":
            raise CfgkitError("--run needs Linux", "on Windows, run it in WSL")
        self._root, self._commands, self._options = Path(os.path.realpath(root)), list(commands), options
        self._old_python = find_program(old_python, "pass the Python that has the project's old Hydra")
        self._new_python = find_program(
            options.python, "pass a Python that has today's Hydra as --run-python"
        )
        self._old_runs: list[list[TracedRun]] = []
        self._environment = set(os.environ.items())
        self._counts: Counter[str] = Counter()

    def __enter__(self) -> "RunSession":
        with ExitStack() as exits:
            scratch = tempfile.TemporaryDirectory(prefix="cfgkit-run-", ignore_cleanup_errors=True)
            folder = Path(exits.enter_context(scratch)).resolve()
            self._shell = TracedShell(folder, self._root, find_linked(self._root), self._options)
            self._logs, self._exits = fresh_log_folder(self._root, "run"), exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def _error(self, problem: str, remedy: str) -> CfgkitError:
        return CfgkitError(problem, f"{remedy}\nWhat the runs printed is in {self._logs}")

    def run_old(self) -> OldEvidence:
        """Each command runs twice, which shows the values that vary by themselves."""
        if not self._old_runs:
            self._old_runs = [[self._run_old(command) for _ in range(2)] for command in self._commands]
        return OldEvidence(self._root, [run for runs in self._old_runs for run in runs])

    def run_new(self, changes: Sequence[FileChange], commands: Sequence[str]) -> RunProof:
        """`commands` are the session's, in their migrated spelling."""
        self.run_old()
        alignment = Alignment(self._root, changes)
        results, new_runs, printed, left_open, lines_compared = [], [], [], [], 0
        for old_command, command, olds in zip(self._commands, commands, self._old_runs, strict=True):
            new = self._run(command, self._new_python, changes)
            self._check_interpreter(command, olds[0], new)
            result = CommandDifferences(command, olds, new, alignment, self._shell.copy, self._wording())
            if len(result.findings) > int(result.has_failed) or self._lines(olds, new).difference:
                # A value such as the hour may have changed since the old runs. Then it differs here too.
                olds.append(self._run_old(old_command))
                result = CommandDifferences(command, olds, new, alignment, self._shell.copy, self._wording())
            shown = f"`{self._wording().text(command)}`"
            if new.was_cut_short and not (
                result.findings or result.uses.reads_compared + result.uses.calls_compared
            ):
                raise self._error(
                    f"the migrated {shown} read no config within the time limit", "raise --run-limit"
                )
            lines = self._lines(olds, new)
            lines_compared += lines.compared
            if lines.difference and not result.has_failed:
                was, now = (
                    f"`{self._wording().text(each)}`" if each else "nothing" for each in lines.difference
                )
                printed.append(result.of_the_task(f"{shown} printed {was}, and now prints {now}"))
            if olds[0].errors:
                error = self._wording().error(olds[0].errors[0])
                problem = f"a part of {shown} fails before the migration too, so it proves nothing: {error}"
                left_open.append(result.of_the_task(problem, "mend that, or leave it out of the command"))
            results.append(result)
            new_runs.append(new)
        differences = list(
            dict.fromkeys([*(each for result in results for each in result.findings), *printed])
        )
        if self._options.compared and not (lines_compared or differences):
            has_matches = any(olds[0].printed for olds in self._old_runs)
            cause = "the lines that match vary by themselves" if has_matches else "no printed line matches"
            remedy = "give the program a seed" if has_matches else "give it a pattern of a line with the loss"
            raise self._error(f"--run-compare proves nothing, as {cause}", remedy)
        every_run = [*new_runs, *(run for runs in self._old_runs for run in runs)]
        return RunProof(
            differences,
            left_open,
            sum(result.uses.reads_compared for result in results),
            sum(result.uses.calls_compared for result in results),
            lines_compared,
            any(run.was_cut_short for run in every_run),
            str(self._logs),
            *alignment.count_edited({place for run in new_runs for place in run.lines}),
        )

    def _lines(self, olds: Sequence[TracedRun], new: TracedRun) -> LineComparison:
        is_cut = any(run.was_cut_short for run in (*olds, new))
        return compare_lines([run.printed for run in olds], new.printed, is_cut)

    def _wording(self) -> Wording:
        return Wording(self._environment, self._shell.copy.path)

    def _run(self, command: str, python: str, changes: Sequence[FileChange] | None) -> TracedRun:
        side = "before" if changes is None else "after"
        self._counts[side] += 1
        run = self._shell.run(command, python, changes, self._logs / f"{side}-{self._counts[side]}")
        self._environment |= run.environment
        refused = self._wording().refused_write(run.output) if run.exit_code or run.errors else None
        if refused and not is_unconfined(self._options.writable):
            raise self._error(f"`{self._wording().text(command)}` proves nothing, as {refused}", _ALLOW)
        if run.originals:
            problem = f"`{self._wording().text(command)}` ran this file itself, and not its copy"
            remedy = "make the command and its scripts name the project's files by relative paths"
            raise CfgkitError(problem, remedy, file=self._root / run.originals[0])
        return run

    def _run_old(self, command: str) -> TracedRun:
        run = self._run(command, self._old_python, None)
        wording = self._wording()
        shown = f"`{wording.text(command)}`"
        # A script may go on after a Python that failed, and exit with 0.
        if run.exit_code or (run.errors and "success" not in run.endings):
            error = wording.error(run.output if run.exit_code else run.errors[0])
            problem = f"{shown} fails before the migration, so it proves nothing: {error}"
            raise self._error(problem, f"give --run a command that works with {self._old_python}")
        if not run.uses and run.was_cut_short:
            raise self._error(f"{shown} read no config within the time limit", "raise --run-limit")
        if not (run.uses or run.jobs):
            problem = f"{shown} read no config before the migration, so it proves nothing"
            raise self._error(problem, "give --run a command that starts the app with `python`")
        return run

    def _check_interpreter(self, command: str, old: TracedRun, new: TracedRun) -> None:
        are_two = os.path.dirname(self._old_python) != os.path.dirname(self._new_python)
        if are_two and old.hydras & new.hydras:
            problem = f"`{self._wording().text(command)}` used the same Hydra before and after the migration"
            remedy = (
                "make it start plain `python`, and not a Python by its path or from an activated environment"
            )
            raise CfgkitError(problem, remedy)
