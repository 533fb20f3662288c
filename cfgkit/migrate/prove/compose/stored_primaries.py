"""The primary configs that are in the ConfigStore, and in no file."""

from collections.abc import Iterator

from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.prove.compose.stored import EMPTY, StoredConfigs
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.apps import App


def stored_primaries(configs: Configs, project: Project) -> Iterator[Document]:
    """An empty document stands in for each, at the line that stores it."""
    apps = apps_composed_with(configs, project)
    names = {
        name for app in apps if not configs.beside or app.folder == configs.root for name in app.primaries
    }
    for name in sorted(name for name in names if not configs.tree.layout.find(name)):
        stores = [(name, store) for store in project.stores if name in store.paths]
        # One that only running the code would give proves nothing.
        if any(form != EMPTY for _, _, form in StoredConfigs(project.program).described(stores)):
            module, call = stores[0][1].module, stores[0][1].call
            yield Document(
                name, "\n" * (module.source.line_in_file(call.lineno) - 1) + "{}\n", str(module.path)
            )


def apps_composed_with(configs: Configs, project: Project) -> list[App]:
    """Where no app has a config folder, the project's root serves as one."""
    without = [app for app in project.apps if not app.folders and app not in project.folders.lost]
    return project.folders.users(configs.root) or without
