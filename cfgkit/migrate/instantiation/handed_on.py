"""What a program does with the configs that `instantiate` hands to constructors."""

import ast
import re
from functools import cached_property

from cfgkit.legacy.model.sites import Site
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.codebase import Variable
from cfgkit.migrate.python.flow.chains import KeyChain
from cfgkit.migrate.python.flow.holders import function_around
from cfgkit.migrate.python.flow.places import ConfigPlace, constructed
from cfgkit.migrate.python.module import Module, last_name

_PICKLES = re.compile(
    r"save_hyperparameters|pickle\.dump|\bdill\.|cloudpickle|\bspawn\b|multiprocessing|ProcessPool|joblib|ray\.remote|torch\.save\((?!.*state_dict)"
)
_EDITING_METHODS = (
    "append",
    "insert",
    "extend",
    "sort",
    "reverse",
    "remove",
    "clear",
    "update",
    "merge_with",
    "pop",
)


class HandedOnConfigs:
    def __init__(self, project: Project) -> None:
        self._program, self._reading = project.program, project.reading

    def arguments(self, site: Site, configs: Configs) -> list[ConfigPlace]:
        """The arguments that reach the constructor as configs."""
        if site.data.get("_convert_") in ("all", "partial", "object"):
            return []
        root = ConfigPlace(configs.root, None, ())
        inner = (root.child(*path, str(key)) for _, path, arguments in constructed(site) for key in arguments)
        return list(filter(self._reading.shapes.is_container, inner))

    @cached_property
    def matter(self) -> bool:
        """False where the constructors do nothing with their configs but read keys and build objects."""
        reading = self._reading
        leaving = (places for _, _, _, places in reading.exits())
        converted = (
            places for places in reading.flow.held.values() if any(place.is_plain for place in places)
        )
        return self.are_pickled or any(
            p.is_handed_on for places in (self.edited, *leaving, *converted) for p in places
        )

    @cached_property
    def _editing_chains(self) -> list[KeyChain]:
        return [chain for chain in self._reading.chains if chain.is_write or chain.is_removal]

    @cached_property
    def edited(self) -> set[ConfigPlace]:
        """What constructors change in the configs that they get."""
        edited = {place for chain in self._editing_chains for place in chain.places}
        for module, node, _, places in self._reading.exits():
            if last_name(module.parent(node)) in _EDITING_METHODS:
                edited |= places
        for where, places in self._reading.flow.held.items():
            if isinstance(where, Variable) and any(
                isinstance(where.module.parent(each), ast.AugAssign) for each in where.bindings
            ):
                edited |= places
        return {place for place in edited if place.is_handed_on}

    @cached_property
    def are_pickled(self) -> bool:
        return any(_PICKLES.search(module.text) for module in self._program.codebase.modules)

    def is_edited_later(self, place: ConfigPlace, module: Module, call: ast.Call) -> bool:
        """The constructor had a copy of this config, and on 1.4 would see what the app writes afterwards."""
        shapes, function = self._reading.shapes, function_around(module, call)
        text = str([*shapes.values(place), *(site.data for site in shapes.sites_within(place))])
        for chain in self._editing_chains:
            is_beside = chain.module is module and function_around(module, chain.end) == function
            if is_beside and chain.end.lineno <= call.lineno:
                continue
            for edited in (each.child(*chain.keys).path for each in chain.places if not each.is_plain):
                is_inside = edited[:-1][: len(place.path)] == place.path
                if is_inside or re.search(rf"[{{.]{re.escape(edited[-1])}}}", text):
                    return True
        return False
