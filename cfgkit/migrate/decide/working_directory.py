"""Which apps cannot keep their working directory through `hydra.job.chdir` in a config file."""

from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.read.python.apps import App


def sets_chdir(document: Document) -> bool:
    return document.entry_at("hydra", "job", "chdir") is not None


def primary_file(app: App, project: Project) -> Document | None:
    configs = project.configs_of(app)
    files = (configs.tree.layout.by_path.get(name) for name in app.primaries) if configs else ()
    return next(filter(None, files), None)


def needs_own_primary(app: App, project: Project) -> bool:
    """True if it has no primary config file, or shares that with apps that do the opposite."""
    configs, document = project.configs_of(app), primary_file(app, project)
    if not app.runs_jobs or app in project.folders.lost:
        return False
    if configs and document:
        changes = app.changed_directory
        others = project.folders.primaries[configs.root].get(document.config_path, ())
        disagree = any(other.runs_jobs and other.changed_directory != changes for other in others)
        return (
            disagree
            and not any(map(sets_chdir, configs.tree.layout.loaded_with(document)))
            and project.yaml_sets_chdir(configs.root, document.config_path) != changes
        )
    may_be_stored = any(
        not store.is_known or set(store.paths) & set(app.primaries) for store in project.stores
    )
    if app.primaries and not may_be_stored:
        return False  # it could not start before either
    # With no `config_name`, it gets its primary config from the command line.
    is_chosen_later = (
        not app.primaries and configs and any(d.primary for d in configs.tree.documents.values())
    )
    if app.location is not None and is_chosen_later:
        return False
    return app.changed_directory and not any(launch.config_name for launch in project.launches_of(app))
