"""Run every rule, and collect what would be written. Nothing is written here."""

import os
from collections import defaultdict
from functools import cache
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.rule import Rule, rules_in
from cfgkit.legacy.scan.folder import Track
from cfgkit.migrate.changes import FileChange, Patch
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.edit.call_arguments import Listing, NewArgument, NoArgument, argument_patches
from cfgkit.migrate.edit.config_changes import plan_configs
from cfgkit.migrate.edit.python_layout import tidied
from cfgkit.migrate.edit.rule_choice import CODE_RULES
from cfgkit.migrate.edit.scope import Scope
from cfgkit.migrate.edit.unused_imports import without_unused_imports
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.python.module import Module
from cfgkit.syntax.edits import Edit, OverlappingEdits


class Plan:
    def __init__(self, project: Project, track: Track = iter) -> None:
        self.project = project
        self.changes: list[FileChange] = []
        self.findings = list(project.findings)
        self.obstacles: list[Finding] = []  # with one of these, writing would leave half a migration
        self.passed_over: list[Path] = []  # YAML files that are not taken for configs
        self._by_real_path: dict[str, FileChange] = {}
        self._real_folder = cache(os.path.realpath)
        self._edits: dict[TextFile, dict[Edit, str]] = defaultdict(dict)  # each with its rule
        self._arguments: dict[tuple[Module, Listing], dict[NewArgument | NoArgument, str]] = defaultdict(dict)
        self._modules = {module.source: module for module in project.sources.modules}
        for configs in project.configs.values():
            planned = plan_configs(configs, track)
            self.findings += planned.findings
            self.obstacles += planned.obstacles
            self.passed_over += planned.passed_over
            for change in planned.changes:
                self._add(change)
        self.config_changes = list(self.changes)
        for rule in rules_in(CODE_RULES):
            if rule.part_of not in project.skip and any(map(rule.concerns, project.all_eras)):
                self._run(rule, Scope(project, rule, self.config_changes))
        for source in project.sources.files:
            self._edit(source)
        self.findings += project.sources.unparsable()
        self.commands = [os.fsdecode(each.edited(self._edits.get(each, ()))) for each in project.commands]

    def _run(self, rule: Rule, scope: Scope) -> None:
        for output in rule.apply(scope):
            if isinstance(output, Finding):
                self.findings.append(output._replace(rule=rule.name))
            elif isinstance(output, Patch):
                self._edits[output.source][output.edit] = rule.name
            elif isinstance(output, FileChange):
                self._add(output._replace(rules=(rule.name,)))
            else:
                self._arguments[output.module, output.call][output] = rule.name

    def _edit(self, source: TextFile) -> None:
        edits = dict(self._edits.get(source, {}))
        rules = list(edits.values())
        for (module, call), changes in self._arguments.items():
            if module.source is source:
                added = [each.code for each in changes if isinstance(each, NewArgument)]
                removed = [each.value for each in changes if isinstance(each, NoArgument)]
                edits.update((patch.edit, "") for patch in argument_patches(module, call, added, removed))
                rules += changes.values()
        if not edits:
            return
        try:
            new = source.edited(edits)
            if source in self._modules and self._modules[source].error is None:
                new = self._checked(self._modules[source], new)
        except OverlappingEdits as overlap:
            problem = "two edits overlap here, so the file is left as it is"
            remedy = "make one of the two changes by hand, or leave its rule out with --skip"
            self.obstacles.append(source.finding(overlap.position, problem, remedy)._replace(rule="edits"))
        except CfgkitError as error:
            problem = f"the edited file would be broken, so it is left as it is: {error.problem}"
            self.obstacles.append(
                error.as_finding("edits")._replace(problem=problem, remedy="migrate it by hand")
            )
        else:
            self._add(FileChange(source.path, source.path, source.raw, new, tuple(dict.fromkeys(rules))))

    def _checked(self, old: Module, new: bytes) -> bytes:
        source = TextFile(old.path, old.source.kind, new)
        if (edited := Module(source)).tree.body == [] and edited.error:
            raise edited.error
        text = without_unused_imports(old, edited, self.project.program.codebase)
        if not source.notebook:
            text = tidied(old.text, text, self.project.sources.longest_line)
        return source.edited([Edit(0, len(source.text), text)])

    def _add(self, change: FileChange) -> None:
        renames = change.new_path != change.path
        if change.old == change.new and not renames:
            return
        # With `os.path`, which is several times as fast as `pathlib`, for a project of a thousand files.
        is_link, (folder, name) = os.path.islink(change.path), os.path.split(change.path)
        real = os.path.realpath(change.path) if is_link else os.path.join(self._real_folder(folder), name)
        twin = self._by_real_path.get(real)
        if not real.startswith(os.path.join(self.project.root, "")):
            problem = f"it needs changes, but a link leads outside PATH, to {real}"
        elif renames and is_link:
            problem = "it needs another name, but is a link"
        elif twin and twin.new != change.new:
            problem = f"it is the same file as {twin.path}, but needs other changes"
        else:
            if twin is None:
                self._by_real_path[real] = change
                self.changes.append(change)
            return
        self.obstacles.append(Finding(str(change.path), 1, "", "links", problem, "put a copy here instead"))
