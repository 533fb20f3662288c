"""The directories that a config can name, also before its job has started."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import OmegaConf

from cfgkit._compat.omegaconf_internals import root_of
from cfgkit.errors import CfgkitError
from cfgkit.plugin.run.errors import stopping_on_error
from cfgkit.plugin.stopping import Stop
from cfgkit.runs.directory.places import FOLDERS, RunFolders, family_place
from cfgkit.runs.directory.settings import SECTION, check_references, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.record import notes
from cfgkit.runs.record.records import derived_id, read_record

# What the process that launches a job tells it, under `hydra.callbacks.run`.
DEPTH, FIXED_KEYS, FIRST_NUMBER, RESUMED = "_depth", "_fixed_keys", "_first_number", "_resumed"
RUN_ID = "_id"  # in a sweep, the sweep's own
_launching = False


def note_launch() -> None:
    global _launching
    _launching = True


def is_preset(section: Any) -> bool:
    """Whether `hydra.run` or `hydra.sweep` has the preset's directory, and not one of the app's own."""
    written: Any = OmegaConf.to_container(section)
    return bool(written["dir"] == "${cfgkit.dir:}")


def depth_of(place: RunFolders) -> int:
    """How far below the root of three parallel trees a place is; 0 in the nested layout."""
    return place.relative_folders()["models"].split("/").count("..")


def job_place(hydra: Any) -> RunFolders:
    directory, depth = Path(hydra.runtime.output_dir), hydra.callbacks.run.get(DEPTH, 0)
    if depth and directory.is_relative_to(top := Path(_top(hydra))):
        return RunFolders.recorded(top, {"models": "../" * depth}).below(str(directory.relative_to(top)))
    return RunFolders.nested(directory)


def _top(hydra: Any) -> str:
    return str(hydra.sweep.dir if FIXED_KEYS in hydra.callbacks.run else hydra.run.dir)


def run_folder(kind: str, outside: Any = None) -> Any:
    """`outside` is the value where no job is running, as in a test."""
    if kind and kind not in FOLDERS:
        raise CfgkitError(
            f"a run has no folder {kind!r}", f"use {', '.join(FOLDERS)}, or nothing for the run"
        )
    if outside is not None and _place_of_job() is None:
        return outside
    return str(getattr(_place(), kind or "dir"))


def newest_checkpoint(pattern: str, start: Any) -> Any:
    """For `${cfgkit.checkpoint:GLOB,START}`. Where no job is running, there is no checkpoint."""
    from cfgkit.runs.checkpoints import newest
    from cfgkit.runs.checkpoints.spare import Spare

    pattern, place = newest.checked_pattern(pattern), _place_of_job()
    if place is None:
        return start
    if pattern not in (asked := current.patterns_asked()):
        asked.append(pattern)
    if current.trainers() and current.current_run().resumed and not notes.read(place.dir).get("has_trained"):
        path = Spare(place.models).newest_for(pattern)
    else:
        found = newest.newest_whole(newest.matches_in(place.models, pattern))
        path = found.path if found else None
        if found:
            current.note_given(found.path, found.time)
    return start if path is None else str(path)


def best_checkpoint() -> str | None:
    from cfgkit.runs.checkpoints import best

    place = _place_of_job()
    return best.best_checkpoint(place.dir) if place else None


def run_id() -> str | None:
    """Hydra reads `hydra.job.env_set` before any hook of the job runs."""
    hydra = _hydra_of_job()
    if hydra is None or current.is_inside_job():
        run = current.current_run(required=False)
        return run.id if run else None
    if not OmegaConf.select(hydra, "runtime.output_dir"):
        return None
    return sweep_job_id(hydra) if FIXED_KEYS in hydra.callbacks.run else str(hydra.callbacks.run[RUN_ID])


def sweep_job_id(hydra: Any) -> str:
    """Every rank and every attempt works out the same."""
    directory, section = job_place(hydra).dir, hydra.callbacks.run
    earlier = read_record(directory) if section.get(RESUMED) else None
    return (earlier or {}).get("id") or derived_id(section[RUN_ID], directory.name)


def _hydra_of_job() -> Any:
    hydra: Any = HydraConfig.get() if HydraConfig.initialized() else None
    return hydra if hydra and OmegaConf.select(hydra, "callbacks.run.root") is not None else None


def _place_of_job() -> RunFolders | current.Run | None:
    if (hydra := _hydra_of_job()) is None:
        return current.current_run(required=False)
    return _place() if OmegaConf.select(hydra, "runtime.output_dir") else None


def _place() -> RunFolders | current.Run:
    hydra: Any = HydraConfig.get() if HydraConfig.initialized() else None
    if hydra is None or OmegaConf.select(hydra, "callbacks.run.root") is None:
        if hydra and "run" not in hydra.callbacks and is_preset(hydra.run):
            raise Stop(f"hydra/output=cfgkit needs {SECTION}; to do without, add hydra/output=default")
        if current.inherited():
            return current.current_run()
    elif OmegaConf.select(hydra, "runtime.output_dir"):
        if current.is_inside_job():
            return current.current_run()
        place = job_place(hydra)
        place.log.mkdir(parents=True, exist_ok=True)  # Hydra opens the job's log before any hook runs
        return place
    elif not _launching:  # --cfg or --help
        # A sweep's worker comes here too, as OmegaConf merges its job's config and expects no exit.
        with nullcontext() if hydra.mode is RunMode.MULTIRUN else stopping_on_error():
            settings = read_settings(hydra)
        return family_place(settings).below("TIMESTAMP" if settings.timestamp else ".")
    raise CfgkitError("${cfgkit.dir:…} has a value only in a job", "run one with hydra/output=cfgkit")


def _is_whole(hydra: Any) -> bool:
    """False while Hydra merges files, before it sets `cwd`, and in its copies without the job's keys."""
    root: Any = root_of(hydra)
    return bool(OmegaConf.select(hydra, "runtime.cwd")) and len(root) > 1


def job_folder_name(hydra: Any) -> str:
    """The job's number, and a tag for each override that the sweep varies."""
    section = OmegaConf.select(hydra, "callbacks.run", default={})
    if section and _is_whole(hydra):
        with stopping_on_error():
            check_references(section)
    if not _is_of_sweep(hydra, section):
        return "0"  # Hydra resolves every setting of the callback, also for a single run
    from cfgkit.runs.directory import sweep_jobs

    overrides: Any = OmegaConf.to_container(hydra.overrides.task)
    number = OmegaConf.select(hydra, "job.num", default=0) + section.get(FIRST_NUMBER, 0)
    if section.get(RESUMED) and (earlier := sweep_jobs.earlier_folder(Path(hydra.sweep.dir), overrides)):
        return earlier
    exclude = section.get("exclude") or []
    exclude = [exclude] if isinstance(exclude, str) else list(exclude)
    return sweep_jobs.job_folder(number, overrides, section.get(FIXED_KEYS, []), exclude)


def _is_of_sweep(hydra: Any, section: Any) -> bool:
    return FIXED_KEYS in section or OmegaConf.select(hydra, "job.num") is not None
