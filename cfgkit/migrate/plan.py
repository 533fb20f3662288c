"""Run every rule, and collect what would be written. Nothing is written here."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import engine
from cfgkit.legacy.rule import Rule, active_rules, rules_in
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.project import Project, unreadable
from cfgkit.migrate.python.module import Module
from cfgkit.migrate.sources import TextFile
from cfgkit.syntax.edits import Edit, apply_edits

RULES = "cfgkit.migrate.rules"
_SCRIPT_RULES = ("command-lines",)


class Plan:
    def __init__(self, project: Project, track: Track = iter) -> None:
        self.project = project
        self.changes: list[FileChange] = []
        self.findings = list(project.findings) if project.configs or project.dialect != "modern" else []
        self.obstacles: list[Finding] = []  # with one of these, writing would leave the project broken
        self.passed_over: list[Path] = []  # YAML files that are not taken for configs
        self._by_real_path: dict[Path, FileChange] = {}
        self._real_folder = cache(Path.resolve)
        for configs in project.configs.values():
            self._plan_configs(configs, track)
        rules = active_rules(RULES, Settings(project.dialect).era, project.skip) if project.configs else []
        for module in project.modules if rules else ():
            try:
                self._plan_text(module.source, module, [r for r in rules if r.name not in _SCRIPT_RULES])
            except RecursionError:
                problem, remedy = "an expression is nested too deeply to follow", "migrate the file by hand"
                self.findings.append(unreadable(CfgkitError(problem, remedy, file=module.path)))
        for script in project.scripts:
            self._plan_text(script, script, [rule for rule in rules if rule.name in _SCRIPT_RULES])

    def _plan_configs(self, configs: Configs, track: Track) -> None:
        self.findings += [
            unreadable(error) for name, error in configs.scan.broken.items() if configs.owns(name)
        ]
        folders: set[str] = set()
        for name in track(list(configs.tree.documents)):
            document, path = configs.tree.documents[name], configs.root / name
            if not configs.is_config(document):
                self.passed_over.append(path)
                continue
            try:
                conversion = engine.convert(document, configs.tree)
            except CfgkitError as error:
                self.obstacles.append(unreadable(error)._replace(rule="objects"))
                continue
            self.findings += conversion.findings
            folders.update(conversion.folders)
            old, new = (
                configs.scan.spellings[name].restore(t).encode() for t in (document.as_saved, conversion.text)
            )
            self._add(FileChange(path, configs.root / conversion.name, old, new, tuple(conversion.rules)))
        for path in (configs.root / folder / ".gitkeep" for folder in sorted(folders)):
            self._add(FileChange(path, path, None, b"", ("defaults-folder",)))

    def _plan_text(self, source: TextFile, subject: Module | TextFile, rules: Iterable[Rule]) -> None:
        edits: dict[Edit, str] = {}
        for rule in rules:
            for output in rule.apply(subject, self.project):
                if isinstance(output, Finding):
                    self.findings.append(output._replace(rule=rule.name))
                else:
                    edits[output] = rule.name
        if not edits:
            return
        text = apply_edits(source.text, edits)
        if isinstance(subject, Module):
            try:
                Module(source._replace(text=text))
            except CfgkitError as error:
                problem, remedy = (
                    "the edits here would break the code, so the file is left",
                    "migrate it by hand",
                )
                self.findings.append(unreadable(error)._replace(problem=problem, remedy=remedy))
                return
        old, new = (source.spelling.restore(each).encode() for each in (source.text, text))
        self._add(FileChange(source.path, source.path, old, new, tuple(dict.fromkeys(edits.values()))))

    def _add(self, change: FileChange) -> None:
        renames = change.new_path != change.path
        if change.old == change.new and not renames:
            return
        is_link = change.path.is_symlink()
        real = change.path.resolve() if is_link else self._real_folder(change.path.parent) / change.path.name
        twin = self._by_real_path.get(real)
        if not real.is_relative_to(self.project.root):
            problem, remedy = (
                f"it needs changes, but a link leads outside PATH, to {real}",
                "put a copy here instead",
            )
        elif renames and is_link:
            problem, remedy = "it needs another name, but is a link", "put a copy here instead"
        elif twin and twin.new != change.new:
            problem, remedy = (
                f"it is the same file as {twin.path}, but needs other changes",
                "put a copy here instead",
            )
        else:
            if twin is None:
                self._by_real_path[real] = change
                self.changes.append(change)
            return
        self.findings.append(Finding(str(change.path), 1, "", "links", problem, remedy))


def all_rules() -> list[Rule]:
    return [*rules_in(engine.RULES), *rules_in(RULES)]


def skipped_rules(only: list[str], skip: list[str]) -> frozenset[str]:
    """Rules that only work together are switched on and off together."""
    whole = {rule.name: rule.part_of for rule in all_rules()}
    for name in (name for name in (*only, *skip) if name not in whole):
        raise CfgkitError(f"there is no rule `{name}`", "see cfgkit migrate --list-rules")
    wanted = {whole[name] for name in only or whole} - {whole[name] for name in skip}
    return frozenset(whole.values()) - wanted
