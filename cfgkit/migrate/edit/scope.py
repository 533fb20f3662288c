"""The part of a project that is old enough for one rule."""

import ast
from collections.abc import Iterable, Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import Rule
from cfgkit.migrate.changes import FileChange, Patch
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.edit.call_arguments import NewArgument, NoArgument
from cfgkit.migrate.read.python.flow.chains import KeyChain
from cfgkit.migrate.read.python.flow.places import ConfigPlace
from cfgkit.migrate.read.python.module import Module

CodeOutput = Patch | NewArgument | NoArgument | FileChange | Finding


class Scope:
    def __init__(self, project: Project, rule: Rule, config_changes: list[FileChange]) -> None:
        self.project, self._rule, self.config_changes = project, rule, config_changes
        self.apps = [app for app in project.apps if rule.concerns(app.era)]
        self.configs = [each for each in project.configs.values() if rule.concerns(each.tree.era)]

    def has(self, module: Module) -> bool:
        return self._rule.concerns(self.project.era_of(module))

    def modules(self, *words: str) -> list[Module]:
        """Those that have one of these words in their text."""
        return [module for module in self.project.program.codebase.mentioning(*words) if self.has(module)]

    def calls_to(self, *names: str) -> Iterator[tuple[Module, ast.Call]]:
        return (each for each in self.project.program.codebase.calls_to(*names) if self.has(each[0]))

    def covers(self, places: Iterable[ConfigPlace]) -> bool:
        return any(self.project.configs[place.folder] in self.configs for place in places)

    def chains(self) -> Iterator[KeyChain]:
        return (chain for chain in self.project.reading.chains if self.covers(chain.places))
