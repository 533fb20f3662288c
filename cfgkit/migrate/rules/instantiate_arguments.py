"""`instantiate` gets `_recursive_=False` where the code passes it a config that holds an object."""

from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy import dialects
from cfgkit.migrate.evidence import INSTANTIATE
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.module import Module, argument
from cfgkit.syntax.edits import Edit

DIALECTS = dialects.BEFORE_1_1
PART_OF = "objects"


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for call in module.calls_to(*INSTANTIATE):
        passed = [
            *call.args[1:],
            *(keyword.value for keyword in call.keywords if keyword.arg not in (None, "config")),
        ]
        places = [place for node in passed for place in project.flow.value(module, node).places]
        for place in () if argument(call, "_recursive_") else places:
            configs = project.configs[place.folder]
            if any(
                configs.tree.model.holds_object(p, configs.chosen(place.primary))
                for p in configs.spell_out(place)
            ):
                yield editing.add_argument(module, call, "_recursive_=False")._replace(owner=-1)
                break
