"""The `${cfgkit.…}` resolvers. Each imports its feature when a config first uses it."""

from collections.abc import Callable
from typing import Any

from cfgkit._compat.differences import register_resolver


def _best_checkpoint() -> str | None:
    from cfgkit.plugin.run.directory_lookups import best_checkpoint

    return best_checkpoint()


def _bool(value: Any) -> bool:
    from cfgkit.booleans import to_bool

    return bool(to_bool(value))


def _checkpoint(pattern: str, start: Any = None) -> Any:
    from cfgkit.plugin.run.directory_lookups import newest_checkpoint

    return newest_checkpoint(pattern, start)


def _dataset_names(key: str, *, _root_: Any) -> Any:
    from cfgkit.datasets.lookups import dataset_names

    return dataset_names(_root_, key)


def _datasets(key: str, *, _root_: Any) -> Any:
    from cfgkit.datasets.lookups import expanded_section

    return expanded_section(_root_, key)


def _dir(kind: str = "", outside: Any = None) -> Any:
    from cfgkit.plugin.run.directory_lookups import run_folder

    return run_folder(kind, outside)


def _glob(pattern: str) -> Any:
    from cfgkit.datasets.globbing import matching_files

    return matching_files(pattern)


def _job_dir(*, _root_: Any) -> str:
    from cfgkit.plugin.run.directory_lookups import job_folder_name

    return job_folder_name(_root_.hydra)


def _load(path: str, dialect: str | None = None, *, _root_: Any) -> Any:
    from cfgkit.formats.loading import load_into

    return load_into(_root_, path, dialect)


def _run_id() -> str | None:
    from cfgkit.plugin.run.directory_lookups import run_id

    return run_id()


def _satisfies(*requirement: str) -> bool:
    from cfgkit.requirements.checking import satisfies

    return satisfies(",".join(requirement))


def _version(name: str) -> str | None:
    from cfgkit.requirements.checking import installed_version

    return installed_version(name)


_RESOLVERS: dict[str, Callable[..., Any]] = {
    "cfgkit.best_checkpoint": _best_checkpoint,
    "cfgkit.bool": _bool,
    "cfgkit.checkpoint": _checkpoint,
    "cfgkit.dataset_names": _dataset_names,
    "cfgkit.datasets": _datasets,
    "cfgkit.dir": _dir,
    "cfgkit.glob": _glob,
    "cfgkit.job_dir": _job_dir,
    "cfgkit.load": _load,
    "cfgkit.run_id": _run_id,
    "cfgkit.satisfies": _satisfies,
    "cfgkit.version": _version,
}


def register_resolvers() -> None:
    for name, resolver in _RESOLVERS.items():
        register_resolver(name, resolver)
