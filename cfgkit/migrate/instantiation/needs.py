"""Whether a call of `instantiate` would notice Hydra 1.4's changes."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from cfgkit.legacy.model.sites import TARGET, Site
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.instantiation.handed_on import HandedOnConfigs
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.classes import decorator, own_fields
from cfgkit.migrate.python.codebase import Definition
from cfgkit.migrate.python.flow.places import ConfigPlace, constructed, is_not_recursive
from cfgkit.migrate.python.flow.syntax import COMPAT_MODULE
from cfgkit.migrate.python.module import Module, argument, is_constant, last_name, literal_text
from cfgkit.migrate.python.origins import origins
from cfgkit.releases import Release

AS_IN_1_0 = "instantiate_1_0"
_CONTROLS = ("config", "_recursive_", "_convert_", "_partial_", "_execution_whitelist_")
_MAKES_DATA = ("dict", "tuple", "vars", "asdict", "to_container", "to_object")


class Needs:
    def __init__(self, project: Project) -> None:
        self._project, self._program, self._reading = project, project.program, project.reading
        self._handed_on = HandedOnConfigs(project)

    def places(self, module: Module, call: ast.Call) -> set[ConfigPlace]:
        config = argument(call, "config", 0)
        return self._reading.flow.places(module, config) if config else set()

    def release(self, module: Module, call: ast.Call) -> Release:
        """That of the code, unless all the configs that the call may get are newer."""
        of_code = self._project.era_of(module).release
        of_configs = [self._project.configs[place.folder].tree.release for place in self.places(module, call)]
        return max(of_code, min(of_configs, default=of_code))

    def _sites(self, module: Module, call: ast.Call) -> list[tuple[Configs, Site]]:
        """The mappings that the call may build. Where its config is not followed, that is any of them."""
        places = self.places(module, call)
        if not places:
            folders = {folder for app in self._project.apps_using(module) for folder in app.folders}
            places = {ConfigPlace(folder, None, ()) for folder in folders & self._project.configs.keys()}
        found = (
            (self._project.configs[p.folder], site)
            for p in places
            for site in self._reading.shapes.sites_within(p)
        )
        return [(configs, site) for configs, site in found if site.path[:1] != ("hydra",)]

    def replacement(self, module: Module, call: ast.Call) -> str | None:
        """The function of `hydra_compat` that the call needs, if any."""
        if COMPAT_MODULE in module.qualified(call.func) or not self._would_differ(module, call):
            return None
        has_arguments = call.args[1:] or call.keywords or self.passes_an_object(module, call)
        is_1_0 = (
            self.release(module, call) == Release.V1_0 and has_arguments and not argument(call, "_recursive_")
        )
        return AS_IN_1_0 if is_1_0 else "instantiate"

    def _would_differ(self, module: Module, call: ast.Call) -> bool:
        sites = self._sites(module, call)
        is_old = self.release(module, call) < Release.V1_1
        is_flat = is_constant(argument(call, "_recursive_"), False) or (
            is_old and self.passes_an_object(module, call)
        )
        if is_flat and not self.places(module, call) and self._has_objects_in_code:
            return True  # a stored object, of whose arguments nothing is known
        config = argument(call, "config", 0)
        if config and any(_has_objects(each) for each in origins(self._program, module, config)):
            return True
        for keyword in (each for each in call.keywords if each.arg not in _CONTROLS):
            if self._keyword_differs(module, keyword, [site for _, site in sites], is_flat or is_old):
                return True
        if any(
            place.path[: len(site.path)] == site.path
            for _, site in sites
            if TARGET in site.data or site.is_object
            for place in self._handed_on.edited
        ):
            return True  # Hydra 1.4 locks the config while the constructor runs
        is_partial = argument(call, "_partial_") or any(
            _is_true(site.data.get("_partial_")) for _, site in sites
        )
        if is_partial and self._handed_on.are_pickled:
            return True
        handed = (
            (site, place)
            for configs, site in sites
            if is_flat or is_not_recursive(site) or configs.tree.model.needs_recursive(site)
            for place in self._handed_on.arguments(site, configs)
        )
        return any(
            self._handed_on.matter
            or site in self._reading.flow.unseen_constructors
            or (not is_old and self._handed_on.is_edited_later(place, module, call))
            for site, place in handed
        )

    def _keyword_differs(
        self, module: Module, keyword: ast.keyword, sites: list[Site], is_flat: bool
    ) -> bool:
        name, value = keyword.arg, keyword.value
        if name is None or name == "isolate":
            return True
        configured = [
            arguments[name] for site in sites for _, _, arguments in constructed(site) if name in arguments
        ]
        if any(isinstance(each, dict) for each in configured) and not isinstance(value, ast.Constant):
            return True  # the two were merged
        # A reference to the key saw the config's value, and now sees the argument.
        own = {f"{'.'.join(path)}.{name}}}" for site in sites for _, path, _ in constructed(site)}
        if configured and any(reference in str(site.data) for site in sites for reference in own):
            return True
        if isinstance(value, ast.Constant) and name in self._typed_fields:
            return True  # the schema converted it
        if self._reading.flow.places(module, value):
            is_followed = (module, value) not in self._reading.flow.exits
            is_plain = any(place.is_plain for place in self._reading.flow.places(module, value))
            return is_plain or (is_flat and (self._handed_on.matter or not is_followed))
        return any(self._is_data(home, node, is_flat) for home, node in origins(self._program, module, value))

    def _is_data(self, module: Module, node: ast.expr, is_flat: bool) -> bool:
        """Whether Hydra used to make a config of the value, and now does not, or the other way round."""
        if isinstance(node, ast.Tuple | ast.Dict | ast.DictComp) or (
            isinstance(node, ast.Attribute) and node.attr == "shape"
        ):
            return True
        if isinstance(node, ast.List | ast.ListComp):
            return is_flat or any(self._is_data(module, item, is_flat) for item in getattr(node, "elts", ()))
        if isinstance(node, ast.Constant | ast.JoinedStr):
            return any(
                "${" in text or text == "???" for each in ast.walk(node) if (text := literal_text(each))
            )
        cls = self._program.classes.class_of(module, node)
        is_dataclass = isinstance(cls, Definition) and bool(self._program.classes.fields(cls))
        return is_dataclass or (isinstance(node, ast.Call) and last_name(node.func) in _MAKES_DATA)

    @cached_property
    def _has_objects_in_code(self) -> bool:
        return any(
            re.search(r"""_target_["']?\s*[:=]""", each.text)
            for each in self._program.codebase.mentioning(TARGET)
        )

    @cached_property
    def _typed_fields(self) -> set[str]:
        modules = self._program.codebase.mentioning(TARGET) if self._project.stores else []
        classes = (node for module in modules for node in module.classes)
        schemas = (own_fields(node) for node in classes if decorator(node, "dataclass"))
        return {name for fields in schemas if TARGET in fields for name in fields}

    def passes_an_object(self, module: Module, call: ast.Call) -> bool:
        is_in_files = any(self._reading.shapes.sites(place) for place in self.places(module, call))
        if not is_in_files and self._has_objects_in_code:
            return True  # such an object may hold another
        passed = [*call.args[1:], *(keyword for keyword in call.keywords if keyword.arg != "config")]
        return any(any(self._holds_object(module, node)) for node in passed)

    def _holds_object(self, module: Module, node: ast.AST) -> Iterator[bool]:
        flow = self._reading.flow
        if isinstance(node, ast.keyword | ast.Starred):
            is_spread = getattr(node, "arg", None) is None
            yield is_spread and not flow.places(module, node.value)  # a wrapper passes on what it is given
            yield from self._holds_object(module, node.value)
        elif isinstance(node, ast.List | ast.Tuple | ast.Dict):
            yield isinstance(node, ast.Dict) and TARGET in map(literal_text, node.keys)
            for item in node.values if isinstance(node, ast.Dict) else node.elts:
                yield from self._holds_object(module, item)
        elif isinstance(node, ast.expr):
            places = flow.places(module, node)
            yield not places and bool(re.search(r"(?i)cfg$|conf(ig)?$", last_name(node)))
            for place in places:
                configs = self._project.configs[place.folder]
                for path in self._reading.shapes.spell_out(place):
                    yield configs.tree.model.holds_object(path, configs.chosen(place.primary))


def _is_true(value: object) -> bool:
    return str(value).lower() == "true"


def _has_objects(where: tuple[Module, ast.expr]) -> bool:
    """Whether it is a config written as a dict, with more than constants in it."""
    node = where[1]
    values = node.values if isinstance(node, ast.Dict) else []
    if isinstance(node, ast.Call) and last_name(node.func) == "dict":
        values = [each.value for each in node.keywords]
    return not all(isinstance(value, ast.Constant) for value in values)
