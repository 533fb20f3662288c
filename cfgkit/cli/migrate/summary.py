"""The end of `cfgkit migrate`'s report: the releases, what was checked, what was not, and what is next."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cfgkit.cli.migrate.places import Places
from cfgkit.errors import printable
from cfgkit.legacy.settings import MARKER
from cfgkit.migrate.decide.new_warnings import new_warnings
from cfgkit.migrate.decide.pin_goals import goals, only_1_4_starts
from cfgkit.migrate.edit.compat_module import FILE as SUPPORT_FILE
from cfgkit.migrate.migration import Migration
from cfgkit.migrate.prove.cache import fresh_log_folder
from cfgkit.migrate.read.python.apps import App
from cfgkit.migrate.read.python.constants import is_chosen_config
from cfgkit.migrate.read.scripts.pins import raise_pins
from cfgkit.plumbing.wording import counted, listed, shortened
from cfgkit.releases import Trait

if TYPE_CHECKING:
    from cfgkit.migrate.prove.compose.verify import Verification

_MOST_REASONS, _LONGEST_ERROR, _LONGEST_REASON = 3, 100, 400


class Summary:
    def __init__(self, migration: Migration, places: Places) -> None:
        self._migration, self._project = migration, migration.project
        self._places, self._shown = places, places.file

    def lines(self, findings: int, *, wanted_to_write: bool, written: bool) -> Iterator[str]:
        yield from self._releases()
        for heading, items in (
            ("Checked:", self.checked()),
            ("Not checked:", self.not_checked()),
            ("Next steps:", self.next_steps()),
        ):
            if indented := [f"  {item}" for item in items]:
                yield from (heading, *indented)
        verdict = self._verdict(counted(findings, "finding"), wanted_to_write, written)
        if reason := self._migration.no_proof:
            verdict += f" Nothing was proven: {shortened(reason, _LONGEST_REASON)}"
        yield verdict

    @cached_property
    def _list_of_errors(self) -> Path | None:
        """A file with all that did not compose before, where the summary cannot show them all."""
        errors = self._migration.verification.old_errors if self._migration.verification else {}
        if len(errors) <= _MOST_REASONS:
            return None
        with suppress(OSError):
            file = fresh_log_folder(self._project.root, "compose") / "not-composed.txt"
            lines = (printable(f"{case}\n  {error}\n") for case, error in errors.items())
            file.write_text("".join(lines), "utf-8")
            return file
        return None

    def _releases(self) -> Iterator[str]:
        eras, by_release = self._project.eras, defaultdict(list)
        for subject, verdict in eras.verdicts.items():
            era = subject.era if isinstance(subject, App) else eras.of_folder(subject)
            by_release[str(era), verdict.is_known].append(subject)
        for (era_name, is_known), subjects in by_release.items():
            names = listed(list(map(self._name, subjects)))
            yield f"{names}: {'from' if is_known else 'probably from'} {era_name}"
            yield from (f"  {reason}" for reason in eras.verdicts[subjects[0]].reasons[:_MOST_REASONS])
            if not is_known:
                yield "  If it ran on another release, say which with --from."

    def _name(self, subject: App | Path) -> str:
        return (
            "{}:{}".format(*self._places.app(subject)) if isinstance(subject, App) else self._shown(subject)
        )

    def checked(self) -> Iterator[str]:
        migration, project = self._migration, self._project
        documents = sum(len(configs.tree.documents) for configs in project.configs.values())
        configs = counted(documents - len(migration.plan.passed_over), "config file")
        parsed = sum(module.is_parsed for module in project.sources.modules)
        lines = counted(len(project.launches), "command line")
        yield f"By reading: {configs}, {counted(parsed, 'Python file')} and {lines}."
        if unread := len(project.sources.modules) - parsed:
            yield f"Left unread, out of reach of Hydra and the configs: {counted(unread, 'Python file')}."
        if migration.trial and migration.trial.composed:
            primaries = counted(migration.trial.composed, "primary config")
            yield f"By composing with the installed Hydra: {primaries}."
        if proof := migration.verification:
            typed = f", {proof.typed} of them from command lines" if proof.typed else ""
            yield f"By composing: {proof.identical} of {proof.compared} compositions identical{typed}."
        if migration.accepted:
            yield f"Accepted with `# cfgkit: ignore`: {counted(migration.accepted, 'difference')}."
        if run := migration.run:
            compared = (
                f"{counted(run.reads_compared, 'config read')} and "
                f"{counted(run.calls_compared, 'instantiate call')}"
            )
            until = ", up to the time limit" if run.was_cut_short else ""
            yield f"By running: {compared} compared{until}, {counted(len(run.differences), 'difference')}."
            if run.lines_compared:
                yield f"Of what it printed: {counted(run.lines_compared, 'line')} compared."
            findings = f"{migration.findings_run} of {counted(len(migration.findings), 'open finding')}"
            yield (
                f"The run reached {run.edited_lines_run} of "
                f"{counted(run.edited_lines, 'edited line')}, and {findings}."
            )

    def not_checked(self) -> Iterator[str]:
        migration, project = self._migration, self._project
        if proof := migration.verification:
            yield from _proved_nothing(proof, self._list_of_errors)
            if migration.unverified:
                yield (
                    "Configs of another Hydra release: "
                    f"{listed(list(map(self._shown, migration.unverified)))}"
                )
            if project.stores:
                yield "What only running the code would put into the ConfigStore."
            if proof.with_stand_ins:
                yield f"In {counted(proof.with_stand_ins, 'composition')}, empty configs stood in for that."
        elif migration.trial is None:
            yield "Whether the configs compose, which --check leaves out. --write compares every value."
        else:
            remedy = "" if migration.no_proof else ", which --write proves unless you give --no-verify"
            yield f"Whether the values are the same as on the old Hydra{remedy}."
            if failed := [self._shown(Path(case.primary.shown_as)) for case in migration.trial.uncomposed]:
                yield f"Files that do not compose on their own: {listed(failed)}"
        if migration.run:
            yield "Code that the run did not reach was only read."
        else:
            yield "What the program does with its config when it runs: use --run."
        if not project.apps:
            yield "The code and its version_base, as no app was found here."
        if project.skip:
            yield f"The rules that were left out: {listed(sorted(project.skip))}"
        read_as_other_files = {source.path for source in project.sources.files}
        if passed_over := [path for path in migration.plan.passed_over if path not in read_as_other_files]:
            yield f"Not taken for Hydra configs: {listed(list(map(self._shown, passed_over)))}"

    def next_steps(self) -> Iterator[str]:
        project, trial = self._project, self._migration.trial
        if (run := self._migration.run) and (run.differences or run.findings):
            yield f"What the runs printed is in {run.logs}"
        if trial and trial.missing_plugins:
            packages = " ".join(sorted(trial.missing_plugins))
            yield f"The configs need plugins that are not installed here: pip install {packages}"
        wanted = list(goals(project, changes_configs=bool(self._migration.plan.config_changes)))
        allows_both = any(goal.target.is_both for _, goal in wanted)
        if allows_both and any("pins" in each.rules for each in self._migration.changes):
            yield (
                "The new pins allow Hydra 1.3 too. "
                "While 1.4 is a pre-release, ask for 'hydra-core>=1.4.0rc3'."
            )
        if only_1_4_starts(project) and not project.target.is_only:
            yield "Hydra 1.3 crashes on this project's Python, so the pins ask for 1.4."
        for source, goal in wanted:
            for step in raise_pins(source, goal)[1]:
                yield step.replace(str(source.path), self._shown(source.path))
        for change in self._migration.changes:
            if change.old is None and change.path.name == SUPPORT_FILE:
                yield (
                    f"Commit {self._shown(change.path)} too. "
                    "Your code now imports it, so that `instantiate` works as it did before 1.4."
                )
        if any(is_chosen_config(match.stored_as) for match in project.schema_matches):
            yield (
                "A primary config NAME.yaml that is kept elsewhere needs `NAME_schema` first in its defaults."
            )
        if self._migration.plan.changes:
            markers = [folder / MARKER for folder in project.configs if (folder / MARKER).exists()]
            yield from (f"Once this is written, delete {self._shown(marker)}." for marker in markers)
        yield from (
            new_warnings(project, self._shown) if self._migration.plan.changes or project.stores else ()
        )

    def _verdict(self, findings: str, wanted_to_write: bool, written: bool) -> str:
        migration, project = self._migration, self._project
        files = counted(len(migration.changes), "file")
        if migration.differences or migration.obstacles:
            reason = "the meaning would change" if migration.differences else "not every edit can be applied"
            return f"Nothing {'was' if wanted_to_write else 'can be'} written, since {reason}: {findings}."
        todos = (
            " They are marked with TODO(cfgkit), where the file can have comments."
            if migration.findings
            else ""
        )
        if migration.changes:
            return (
                f"{files} changed, {findings}.{todos}"
                if written
                else f"{files} to change, {findings}. Apply with --write."
            )
        if migration.findings:
            return f"Nothing to change, {findings}."
        is_known = all(verdict.is_known for verdict in project.eras.verdicts.values())
        if (
            is_known
            and not project.skip
            and all(era.release.has(Trait.VERSION_BASE) for era in project.all_eras)
        ):
            return "Already modern: nothing to change."
        return "Nothing to change."


def _proved_nothing(proof: "Verification", whole_list: Path | None) -> Iterator[str]:
    if proof.old_errors:
        yield f"{counted(len(proof.old_errors), 'composition')} that failed on the old Hydra too, such as:"
        for case, error in list(proof.old_errors.items())[:_MOST_REASONS]:
            yield f"  `{shortened(case, _LONGEST_ERROR)}`: {shortened(error, _LONGEST_ERROR)}"
        if whole_list:
            yield f"  All are in {whole_list}"
    if keys := proof.unreadable_keys:
        commonest = listed([key for key, _ in keys.most_common()])
        yield f"{counted(keys.total(), 'value')} that could not be read on the old Hydra either: {commonest}"
