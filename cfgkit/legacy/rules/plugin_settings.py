"""Launcher and sweeper settings that Hydra 1.4's plugins read differently are mended or reported."""

from collections.abc import Iterator

from cfgkit.hydras_plugins import plugin_with
from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"), only_with="hydra")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    # Hydra and its plugins store a schema under each of these names.
    is_stored = document.stem == "basic" or plugin_with(document.config_path)
    if (
        document.folder in ("hydra/launcher", "hydra/sweeper")
        and is_stored
        and tree.release.has(Trait.CONFIG_STORE)
    ):
        problem = f"Hydra 1.4 no longer merges this file into the plugin's own `{document.stem}` settings"
        remedy = f"give the file another name, select that, and start it with `defaults: [{document.stem}]`"
        yield document.file_finding(problem, remedy)
    yield from _joblib(document)
    yield from _optuna(document)
    if tree.release.has(Trait.RECURSIVE_INSTANTIATE):
        yield from _nested_objects(document)


def _joblib(document: Document) -> Iterator[Output]:
    """The old launcher always used loky. The new one refuses `threading`, and obeys `multiprocessing`."""
    backend, target = (document.entry_at("hydra", "launcher", name) for name in ("backend", TARGET))
    is_joblib = target is None or "joblib" in str(target.value.data)
    if backend and is_joblib and backend.value.data in ("threading", "multiprocessing", "sequential"):
        yield Change(backend.value, 0, len(backend.value.data), "loky")


def _optuna(document: Document) -> Iterator[Output]:
    if entry := document.entry_at("hydra", "sweeper", "optuna_config"):
        remedy = "move its keys up into `hydra.sweeper`, and `seed` into `hydra.sweeper.sampler`"
        yield document.finding(entry.key, "today's Optuna sweeper has no `optuna_config`", remedy)
    places = [d.item for d in document.defaults if d.path.endswith("sampler") and d.options == ["motpe"]]
    target = document.entry_at("hydra", "sweeper", "sampler", TARGET)
    if target and str(target.value.data).endswith("MOTPESampler"):
        places.append(target.key)
    for place in places:
        problem = "the Optuna sweeper of Hydra 1.4 has no MOTPE sampler"
        yield document.finding(place, problem, "select `tpe`, which now handles several objectives")


def _nested_objects(document: Document) -> Iterator[Output]:
    for path, visit in document.mappings.items():
        inside = path[:2] in (("hydra", "launcher"), ("hydra", "sweeper")) and len(path) > 2
        if inside and path[2] != "sampler" and TARGET in visit.node.data:  # Optuna builds its sampler itself
            problem = f"Hydra 1.4 passes this object to the {path[1]} as a config; it used to build it first"
            yield document.finding(path, problem, f"call instantiate on it in the {path[1]}'s constructor")
