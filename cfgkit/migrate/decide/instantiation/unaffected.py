"""The calls of `instantiate` that cannot differ on Hydra 1.4. `docs/code-rules.md` has this list in words."""

import ast
import re
from functools import cached_property

from cfgkit.legacy.model.sites import TARGET, Site
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.read.python.codebase import Definition, function_around
from cfgkit.migrate.read.python.flow.places import ConfigPlace, constructed
from cfgkit.migrate.read.python.module import Expression, Module, argument, last_name
from cfgkit.migrate.read.python.steps import COMPAT_MODULE

_ORDINARY_BASES = re.compile(r"object|abc\.ABC|(torch|lightning|pytorch_lightning)\..*(Module|Dataset)")
_CALLS_A_RESOLVER = re.compile(r"\$\{(?!oc\.env:|env:|hydra:|now:)[^{}]*:")
_EDITS = ("merge_with", "merge_with_dotlist", "update", "unsafe_merge")


class UnaffectedCalls:
    def __init__(self, project: Project) -> None:
        self._project, self._program, self._reading = project, project.program, project.reading

    def has(self, module: Module, call: ast.Call) -> bool:
        config, shapes = argument(call, "config", 0), self._reading.shapes
        places = self._reading.flow.places(module, config) if config else set()
        if not (config and places) or self._project.stores or self._catches_wrapped_errors:
            return False  # a schema converts values, and its classes stay objects
        if any(isinstance(each, ast.Try) and each.handlers for each in module.ancestors(call)):
            return False
        sites = [site for place in places for site in shapes.sites_within(place)]
        if not (sites and all(map(self._has_only_values, sites))) or any(map(self._is_edited, places)):
            return False
        if any(self._is_given_a_container(place, sites) for place in places):
            return False
        given = {each.arg: each.value for each in call.keywords if each.value is not config}
        if any(name is None or name.startswith("_") or name == "isolate" for name in given):
            return False
        written = str([site.data for site in sites])
        if any(self._meets_the_config(str(name), sites, written) for name in given):
            return False
        values = [*call.args[1:], *given.values()]
        return all(self.is_plain_value(module, each) for each in values) and self._reading.is_as_composed(
            module, config
        )

    def _is_given_a_container(self, place: ConfigPlace, sites: list[Site]) -> bool:
        """By a command line of the project, as in `model.layers=[1,2]` or `+model.options.depth=3`."""
        objects = {".".join(path) for site in sites for path in (site.path, (*site.path, "params"))}
        lines = self._project.configs[place.folder].tree.settings.command_lines
        for key, _, value in (word.lstrip("+").partition("=") for line in lines for word in line.arguments):
            is_inside = any(key.startswith(f"{each}." if each else "") for each in objects)
            if is_inside and (value.startswith(("[", "{")) or key.rpartition(".")[0] not in objects):
                return True
        return False

    def _has_only_values(self, site: Site) -> bool:
        """Lists and mappings reach a constructor as configs, which 1.4 locks and ties to their root."""
        arguments = next((found for _, _, found in constructed(site)), None)
        if arguments is None:
            return site.path[-1:] == ("params",)  # checked with its object
        builds_nested = not site.flatten and "_recursive_" not in arguments
        for key, value in arguments.items():
            is_object = isinstance(value, dict) and TARGET in value and builds_nested
            if str(key).startswith("_") and key not in (TARGET, "_recursive_"):
                return False
            if not is_object and (isinstance(value, dict | list) or _CALLS_A_RESOLVER.search(str(value))):
                return False
        return not any(
            "${" in str(value) and self._is_container(site, key) for key, value in arguments.items()
        )

    def _is_container(self, site: Site, key: object) -> bool:
        paths = [(*path, str(key)) for _, path, _ in constructed(site)]
        places = [ConfigPlace(folder, None, path) for folder in self._project.configs for path in paths]
        return any(map(self._reading.shapes.is_container, places))

    def _meets_the_config(self, name: str, sites: list[Site], written: str) -> bool:
        """A mapping was merged with the argument, and a reference to the key saw the argument."""
        configured = (arguments.get(name) for site in sites for _, _, arguments in constructed(site))
        return f".{name}}}" in written or any(isinstance(each, dict) for each in configured)

    def _is_edited(self, place: ConfigPlace) -> bool:
        return any(
            all("*" in pair or pair[0] == pair[1] for pair in zip(path, place.path, strict=False))
            for path in self._edited
        )

    @cached_property
    def _edited(self) -> set[tuple[str, ...]]:
        """Hydra 1.4 locks the whole config during a constructor, where any edit but a task's may be."""
        tasks = {app.function for app in self._project.apps}
        edited: set[tuple[str, ...]] = set()
        for chain in (each for each in self._reading.chains if each.is_write or each.is_removal):
            function = function_around(chain.module, chain.end)
            is_placed = function is None or function.node in tasks
            edited |= {
                place.child(*chain.keys).path if is_placed else ()
                for place in chain.places
                if not place.is_plain
            }
        for module, node, _, places in self._reading.exits():
            if (
                (call := module.call_using(node))
                and last_name(call.func) in _EDITS
                and call.args[:1] != [node]
            ):
                edited |= {place.path for place in places}
        return edited

    @cached_property
    def _catches_wrapped_errors(self) -> bool:
        naming = self._program.codebase.mentioning("InstantiationException")
        return any(module.path.stem != COMPAT_MODULE for module in naming)

    def is_plain_value(self, module: Module, node: ast.expr) -> bool:
        """Hydra has never made a config of it."""
        origins = self._program.graph.origins(module, node)
        return all(isinstance(each, Expression) and self._is_plain(*each) for each in origins)

    def _is_plain(self, module: Module, node: ast.expr) -> bool:
        if isinstance(node, ast.Constant):
            return "${" not in str(node.value) and node.value != "???"
        if not isinstance(node, ast.Call):
            return False
        if isinstance(node.func, ast.Attribute) and node.func.attr == "parameters" and not node.args:
            return True
        cls = self._program.classes.class_of(module, node)
        if isinstance(cls, Definition):
            return all(map(self._is_ordinary, self._program.classes.lineage(cls)))
        is_built_in = isinstance(node.func, ast.Name) and not module.index.scope_of(node.func)
        return is_built_in and last_name(node.func) in ("len", "int", "float", "bool")

    def _is_ordinary(self, cls: Definition) -> bool:
        """No dataclass, named tuple or container."""
        assert isinstance(cls.node, ast.ClassDef)
        foreign = [base for base in cls.node.bases if not self._program.codebase.definition(cls.module, base)]
        names = [cls.module.qualified(base) or last_name(base) for base in foreign]
        return not cls.node.decorator_list and all(map(_ORDINARY_BASES.fullmatch, names))
