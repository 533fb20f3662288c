"""Which function of `hydra_compat` a call of `instantiate` needs, and what it must not build."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from cfgkit.legacy.model.sites import TARGET
from cfgkit.migrate.decide.instantiation.unaffected import UnaffectedCalls
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.read.python.flow.places import ConfigPlace
from cfgkit.migrate.read.python.module import Module, argument, literal_text
from cfgkit.migrate.read.python.steps import COMPAT_MODULE
from cfgkit.releases import Release, Trait

AS_IN_1_0 = "instantiate_1_0"


class Needs:
    def __init__(self, project: Project) -> None:
        self._project, self._program, self._reading = project, project.program, project.reading
        self._unaffected = UnaffectedCalls(project)

    def places(self, module: Module, call: ast.Call) -> set[ConfigPlace]:
        config = argument(call, "config", 0)
        return self._reading.flow.places(module, config) if config else set()

    def release(self, module: Module, call: ast.Call) -> Release:
        """That of the code, unless all the configs that the call may get are newer."""
        of_code = self._project.era_of(module).release
        of_configs = [self._project.configs[place.folder].tree.release for place in self.places(module, call)]
        return max(of_code, min(of_configs, default=of_code))

    def replacement(self, module: Module, call: ast.Call) -> str | None:
        if COMPAT_MODULE in self._program.codebase.full_name(module, call.func) or self._unaffected.has(
            module, call
        ):
            return None
        release = self.release(module, call)
        has_arguments = call.args[1:] or call.keywords or self.passes_an_object(module, call)
        is_1_0 = release.has(Trait.FLAT_ARGUMENTS) and not release.has(Trait.RECURSIVE_INSTANTIATE)
        return AS_IN_1_0 if is_1_0 and has_arguments and not argument(call, "_recursive_") else "instantiate"

    @cached_property
    def _has_objects_in_code(self) -> bool:
        return any(
            re.search(r"""_target_["']?\s*[:=]""", each.text)
            for each in self._program.codebase.mentioning(TARGET)
        )

    def passes_an_object(self, module: Module, call: ast.Call) -> bool:
        """Whether an argument may be a config with an object, which Hydra builds only since 1.1."""
        is_in_files = any(self._reading.shapes.sites(place) for place in self.places(module, call))
        if not is_in_files and self._has_objects_in_code:
            return True  # such an object may hold another
        passed = [*call.args[1:], *(keyword.value for keyword in call.keywords if keyword.arg != "config")]
        return any(any(self._holds_object(module, node)) for node in passed)

    def _holds_object(self, module: Module, node: ast.expr) -> Iterator[bool]:
        if isinstance(node, ast.List | ast.Tuple | ast.Dict | ast.Starred):
            yield isinstance(node, ast.Dict) and TARGET in map(literal_text, node.keys)
            for item in (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)):
                yield from self._holds_object(module, item)
            return
        places = self._reading.flow.places(module, node)
        yield not places and not self._unaffected.is_plain_value(module, node)
        for place in places:
            configs = self._project.configs[place.folder]
            for path in self._reading.shapes.spell_out(place):
                yield configs.tree.model.holds_object(path, configs.chosen(place.primary))
