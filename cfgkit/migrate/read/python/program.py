"""The questions that can be asked about a project's Python, in one place."""

from collections.abc import Sequence
from pathlib import Path

from cfgkit.migrate.read.python.calls import Calls
from cfgkit.migrate.read.python.classes import Classes
from cfgkit.migrate.read.python.codebase import Codebase
from cfgkit.migrate.read.python.constants import Constants
from cfgkit.migrate.read.python.graph import Graph
from cfgkit.migrate.read.python.module import Module


class Program:
    def __init__(self, root: Path, modules: Sequence[Module]) -> None:
        self.root = root
        self.codebase = Codebase(modules)
        self.classes = Classes(self.codebase)
        self.calls = Calls(self.codebase, self.classes)
        self.graph = Graph(self.codebase, self.classes, self.calls)
        self.constants = Constants(root, self.codebase, self.graph)
