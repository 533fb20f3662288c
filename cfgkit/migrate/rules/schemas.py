"""Reports a stored schema that Hydra used to apply to the file of the same name."""

from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.module import Module, argument
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("1.0_to_1.1/automatic_schema_matching.md")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for call in module.calls if "ConfigStore" in module.text else ():
        name = module.text_of(argument(call, "name", 0))
        if getattr(call.func, "attr", None) != "store":
            continue
        package = module.text_of(argument(call, "package", 3)) or ""
        if "_name_" in package or ("_group_" in package and package != "_group_"):
            problem = f"the keywords in the package `{package}` are ordinary keys today"
            yield module.finding(call, problem, "write the group and the name out")
        if name is None:
            continue
        path = "/".join(filter(None, (module.text_of(argument(call, "group", 2)), without_suffix(name))))
        if any(path in configs.tree.layout.by_path for configs in project.configs.values()):
            problem = f"this schema was matched to `{path}.yaml` by its name, and today it is ignored"
            yield module.finding(
                call, problem, f"store it as `base_{name}`, and list that first in the file's defaults"
            )
