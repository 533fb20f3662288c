"""The findings for one command: one for each cause, at its place in the original."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cfgkit.errors import Finding
from cfgkit.migrate.prove.trace.alignment import Alignment, Passage
from cfgkit.migrate.prove.trace.comparison import ChangedUse, LoneUse, UseComparison
from cfgkit.migrate.prove.trace.copies import ProjectCopy
from cfgkit.migrate.prove.trace.descriptions import Wording
from cfgkit.migrate.prove.trace.recording import CodeLine, ConfigUse, TracedRun
from cfgkit.migrate.prove.trace.respelling import Tolerance, neutral_path, plain_path
from cfgkit.migrate.prove.trace.values import Raised, Scalar, Value
from cfgkit.migrate.prove.trace.variation import OldValues

_SUBJECTS = {
    "get": "{}",
    "dump": "{}",
    "pickle": "the pickled form of {}",
    "set": "setting {}",
    "in": "the test whether {} exists",
    "bool": "the truth of {}",
    "len": "the length of {}",
    "create": "whether OmegaConf.create gives a config",
    **dict.fromkeys(("keys", "loop", "lookup"), "the list of keys in {}"),
}
_MEND = "change the code or the config so that it works alike on both releases, and run this again"


class CommandDifferences:
    def __init__(
        self,
        command: str,
        olds: Sequence[TracedRun],
        new: TracedRun,
        alignment: Alignment,
        copy: ProjectCopy,
        wording: Wording,
    ) -> None:
        self._command, self._olds, self._new = wording.text(command), olds, new
        self._alignment, self._copy, self._wording = alignment, copy, wording
        self._is_cut = any(run.was_cut_short for run in (*olds, new))
        self.uses = UseComparison(olds, new, alignment)
        self.has_failed = bool(new.exit_code) or (not self._is_cut and self._has_new_bad_ending())
        self.findings = [*self._directories(), *self._changed_uses()]
        if self.has_failed:
            failure = self._failure()
            if failure[:2] not in self._places_that_raise():
                self.findings.append(failure)
        else:
            self.findings += self._job_count()
        if not self.findings:
            # These mostly follow from one of the above. By themselves, the first shows where the runs part.
            rest = [
                *self._replaced_uses(),
                *self._handlers(),
                *map(self._lone, self.uses.lone),
                *self._files(),
            ]
            self.findings = rest[:1]

    def of_the_task(self, problem: str, remedy: str = _MEND) -> Finding:
        return self._finding(self._task(), "", problem, remedy)

    def _finding(self, place: CodeLine, key: str, problem: str, remedy: str = _MEND) -> Finding:
        name, line = place
        if not (name and (self._copy.root / name).is_file()):
            name, line = self._olds[0].script, 1
        if not (name and (self._copy.root / name).is_file()):
            name, line = "", 0
        return Finding(str(self._copy.root / name), line, self._wording.text(key), "run", problem, remedy)

    def _task(self) -> CodeLine:
        return self._olds[0].jobs[0].place if self._olds[0].jobs else ("", 0)

    def _was_and_is(self, old: Value, new: Value, key: str = "") -> str:
        with_type = getattr(old, "type_name", None) != getattr(new, "type_name", None)
        was, now = (self._wording.value(each, with_type, key) for each in (old, new))
        return f"was {was}, and is now {now}"

    def _subject(self, use: ConfigUse, inner: tuple[str, ...] = ()) -> tuple[str, str]:
        """The key, and the words for it."""
        if use.kind == "call":
            key, target = ".".join(inner), use.path[0]
            return key, self._wording.text(
                f"the argument `{key}` of {target}" if key else f"a call of {target}"
            )
        key = ".".join((*plain_path(use.path), *inner))
        pattern = _SUBJECTS.get(use.kind, f"the result of `{use.kind}` for {{}}")
        return key, self._wording.text(pattern.format(f"`{key}`" if key else "the config"))

    def _changed_uses(self) -> Iterator[Finding]:
        """A value that changed is reported where it is first used."""
        reported: set[object] = set()
        for change in self.uses.changed:
            fresh = [each for each in change.mismatches if not _causes(change.use, *each) & reported]
            for each in change.mismatches:
                reported |= _causes(change.use, *each)
            if fresh:
                yield self._changed(ChangedUse(change.use, fresh))

    def _changed(self, change: ChangedUse) -> Finding:
        inner, old, new = change.mismatches[0]
        key, subject = self._subject(change.use, inner)
        problem = f"{subject} {self._was_and_is(old, new, key)}"
        if change.use.kind == "set":
            problem = f"{subject} now fails" if isinstance(new, Raised) else f"{subject} no longer fails"
        if len(change.mismatches) > 1:
            problem += f" (keys that differ here: {len(change.mismatches)})"
        return self._finding(change.use.place, key, problem)

    def _places_that_raise(self) -> set[tuple[str, int]]:
        raising = [each.use for each in self.uses.changed if isinstance(each.mismatches[0][2], Raised)]
        passages = filter(None, (self._alignment.passage(use.place, is_new=False) for use in raising))
        return {(str(self._copy.root / passage.file), passage.line) for passage in passages}

    def _replaced_uses(self) -> Iterator[Finding]:
        replaced = [each for each in self.uses.lone if each.is_replaced]
        if replaced:
            old = replaced[0]
            new = next(each for each in replaced if each.is_new and each.passage == old.passage)
            problem = f"this used {self._use(old.use)}, and now uses {self._use(new.use)}"
            yield self._finding(old.use.place, self._subject(old.use)[0], problem)

    def _use(self, use: ConfigUse) -> str:
        key, subject = self._subject(use)
        return subject if use.kind == "set" else f"{subject} ({self._wording.value(use.value, key=key)})"

    def _lone(self, lone: LoneUse) -> Finding:
        place = (lone.passage.file, lone.passage.line) if lone.is_new else lone.use.place
        side = "migrated" if lone.is_new else "original"
        problem = f"only the {side} program comes to {self._use(lone.use)}"
        return self._finding(place, self._subject(lone.use)[0], problem)

    def _directories(self) -> Iterator[Finding]:
        is_partial = self._is_cut or len(self._new.jobs) != len(self._olds[0].jobs)
        for field, subject, remedy in (
            ("folder", "the run directory", "set `hydra.run.dir` or `hydra.sweep.dir` to keep its name"),
            ("cwd", "the working directory", "set `hydra.job.chdir` to keep the job where it ran"),
        ):
            *olds, new = (
                [Scalar.of(getattr(job, field)) for job in run.jobs] for run in (*self._olds, self._new)
            )
            for _, before, after in OldValues(olds, Tolerance()).compare(new, is_partial):
                yield self._finding(self._task(), "", f"{subject} {self._was_and_is(before, after)}", remedy)
                return

    def _job_count(self) -> Iterator[Finding]:
        counts, now = {len(old.jobs) for old in self._olds}, len(self._new.jobs)
        if self._is_cut or len(counts) > 1:
            return
        if now not in counts:
            problem = f"the number of jobs of `{self._command}` was {counts.pop()}, and is now {now}"
            if now < len(self._olds[0].jobs) and self._new.output:
                problem += f"; its last message is: {self._wording.error(self._new.output)}"
            yield self._finding(self._task(), "", problem)
        elif lost := set.intersection(*(set(old.endings) for old in self._olds)) - set(self._new.endings):
            yield self._finding(self._task(), "", f"a job ended with {min(lost)}, and none does now")

    def _has_new_bad_ending(self) -> bool:
        """A script may go on after a Python that failed, and exit with 0."""

        def bad_endings(run: TracedRun) -> Counter[str]:
            return Counter(
                [ending for ending in run.endings if ending != "success"] + ["crash"] * len(run.crashes)
            )

        return all(bad_endings(self._new) - bad_endings(old) for old in self._olds)

    def _failure(self) -> Finding:
        place = (self._new.script, 1)
        for file, line in re.findall(r'File "(.+)", line (\d+)', self._new.output):
            name = file.removeprefix(f"{self._copy.path}/")
            passage = (
                None if name.startswith("/") else self._alignment.passage((name, int(line)), is_new=True)
            )
            if passage and passage.line:
                place = (passage.file, passage.line)
        problem = f"`{self._command}` worked, and now fails: {self._wording.error(self._new.output)}"
        remedy = "mend that; if a package is missing, pass a Python that has it as --run-python"
        return self._finding(place, "", problem, remedy)

    def _handlers(self) -> Iterator[Finding]:
        """Today's releases raise other exceptions. That matters if another `except` gets them."""
        old = self._olds[0]
        if self._is_cut or not (old.raising_calls or any(isinstance(use.value, Raised) for use in old.uses)):
            return
        before = set.intersection(*(self._handlers_run(run, is_new=False) for run in self._olds))
        for passage in sorted(before - self._handlers_run(self._new, is_new=True)):
            problem = "this handled an exception, and no longer gets it"
            yield self._finding((passage.file, passage.line), "", problem, "catch today's exception here too")

    def _handlers_run(self, run: TracedRun, is_new: bool) -> set[Passage]:
        found = set()
        for passage in filter(None, {self._alignment.passage(place, is_new) for place in run.lines}):
            header = self._alignment.words(passage, back=1)
            is_handler = header[:1] == ("except",) and header[-1] == ":"
            if (
                is_handler
                and not passage.is_edited
                and not {"ImportError", "ModuleNotFoundError"} & set(header)
            ):
                found.add(passage)
        return found

    def _files(self) -> Iterator[Finding]:
        stable = set.intersection(*(old.files for old in self._olds)) - {"__pycache__"}
        # The run directory may be the project's own, whose files the migration may rename.
        lost = sorted(name for name in stable - self._new.files if not (self._copy.root / name).exists())
        if lost and not self._is_cut:
            problem = f"the run directory held `{self._wording.text(lost[0])}`, and no longer does"
            yield self._finding(self._task(), "", problem)


def _causes(use: ConfigUse, inner: tuple[str, ...], old: Value, new: Value) -> set[object]:
    """Two differences have one cause if they are about one key, or about equal values under one name."""
    path = neutral_path((*use.path, *inner), ends_in_key=True)
    causes: set[object] = {(path[-1:], old, new)}
    if use.kind in ("get", "dump", "pickle", "call"):
        causes.add(path)
    return causes
