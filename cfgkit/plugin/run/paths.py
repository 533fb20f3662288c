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

# What the process that launches a job tells it, under `hydra.callbacks.run`.
DEPTH, FIXED_KEYS, FIRST_NUMBER, RESUMED = "_depth", "_fixed_keys", "_first_number", "_resumed"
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


def run_folder(kind: str) -> str:
    if kind and kind not in FOLDERS:
        raise CfgkitError(
            f"a run has no folder {kind!r}", f"use {', '.join(FOLDERS)}, or nothing for the run"
        )
    return str(getattr(_place(), kind or "dir"))


def newest_checkpoint(pattern: str) -> str | None:
    """For `${cfgkit.checkpoint:GLOB}`. Where no job is running, there is no checkpoint."""
    from cfgkit.runs.directory.checkpoints import newest_match

    hydra: Any = HydraConfig.get() if HydraConfig.initialized() else None
    run = current.current_run(required=False)
    if hydra and OmegaConf.select(hydra, "callbacks.run.root") is not None:
        has_directory = OmegaConf.select(hydra, "runtime.output_dir")
        return newest_match(_place().models if has_directory else None, pattern)
    return newest_match(run.models if run else None, pattern)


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
