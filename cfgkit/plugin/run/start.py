"""Before Hydra touches the disk: is this process a run of its own, a rank or a helper, and where?"""

import atexit
import os
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit.errors import CfgkitError
from cfgkit.plugin.run.job import Follower, JobPlan, Leader
from cfgkit.plugin.run.paths import DEPTH, depth_of, is_preset
from cfgkit.runs.directory import opening
from cfgkit.runs.directory.names import LATEST
from cfgkit.runs.directory.settings import SECTION, RunSettings, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.process.ranks import Launch, find_launch, find_scheduler_job, lightning_child_label
from cfgkit.runs.record.recording import Origin
from cfgkit.runs.record.records import RUN_RECORD
from cfgkit.syntax.interpolations import escape


def plan_single_run(hydra: Any) -> JobPlan:
    settings = read_settings(hydra)
    launch = launch_of(settings)
    plan = (
        _follow_parent(hydra, settings) or follow_rank_0(settings, launch) or _lead(hydra, settings, launch)
    )
    place = plan.opened.place if isinstance(plan, Leader) else current.place_of(plan.run)
    hydra.run.dir, hydra.callbacks.run[DEPTH] = escape(str(place.dir)), depth_of(place)
    if isinstance(plan, Follower):
        hydra.output_subdir = None
    for name in truncating_handlers(hydra):
        hydra.job_logging.handlers[name].mode = "a"
    return plan


def truncating_handlers(hydra: Any) -> list[str]:
    handlers = OmegaConf.select(hydra, "job_logging.handlers") or {}
    return [name for name, handler in handlers.items() if handler and handler.get("mode") == "w"]


def launch_of(settings: RunSettings) -> Launch | None:
    """An app that a job starts inherits the job's rank, and is none of its launch for that."""
    launch, parent = find_launch(os.environ) if settings.ranks else None, current.inherited()
    return None if launch and parent and parent.get("launch") == launch.key else launch


def own_directory(hydra: Any, kind: str, settings: RunSettings) -> opening.Own | None:
    """`hydra.run.dir` or `hydra.sweep.dir`, where the app has set it."""
    if is_preset(hydra[kind]):
        return None
    try:
        directory = Path(os.path.abspath(settings.cwd / str(hydra[kind].dir)))
    except OmegaConfBaseException as error:
        raise CfgkitError(str(error).splitlines()[0], "correct it", key=f"hydra.{kind}.dir") from None
    written: Any = OmegaConf.to_container(hydra[kind])
    return opening.Own(directory, f"{hydra.job.name} {written['dir']}")


def _follow_parent(hydra: Any, settings: RunSettings) -> Follower | None:
    parent = current.inherited()
    if parent and (label := lightning_child_label(os.environ, hydra.job.name)):
        return Follower(parent, label, parent.get("job"))
    if not settings.attach:
        return None
    if isinstance(settings.attach, str):
        from cfgkit.runs.query.listing import open_run, place_of

        record = open_run(settings.path(settings.attach))
        name, overrides = record.get("name") or "", record.get("overrides") or []
        parent = current.describe(place_of(record), name, overrides, resumed=bool(record.get("resumed")))
    elif parent is None:
        raise CfgkitError("no job started this process", "give the run's path", key=f"{SECTION}.attach")
    return Follower(parent, f"helper-{os.getpid()}")


def follow_rank_0(settings: RunSettings, launch: Launch | None) -> Follower | None:
    if launch is None or launch.rank == 0:
        return None
    from cfgkit.runs.process import tickets

    message = tickets.receive(settings.root, launch, settings.rank_timeout)
    if "error" in message:
        raise CfgkitError(f"{launch.unit} 0 stopped: {message['error']}")
    differs = message["run"]["overrides"] != settings.overrides
    return Follower(message["run"], f"{launch.unit}{launch.rank}", other_overrides=differs)


def _lead(hydra: Any, settings: RunSettings, launch: Launch | None) -> Leader:
    job = find_scheduler_job(os.environ)
    try:
        own = own_directory(hydra, "run", settings)
        choice = opening.choose(settings, own, RUN_RECORD, job)
        opened = opening.take(choice, RUN_RECORD, job, hydra.output_subdir, force=settings.force)
    except CfgkitError as error:
        if launch:
            from cfgkit.runs.process import tickets

            tickets.publish(settings.root, launch, {"error": str(error)})
        raise
    atexit.register(_give_back, opened, settings.root, os.getpid())  # another callback may stop the job
    overrides: Any = OmegaConf.to_container(hydra.overrides.hydra)
    is_own = own is not None and settings.resume in (None, LATEST)
    return Leader(opened, settings, Origin.here(settings.overrides, overrides), launch, is_own)


def _give_back(opened: opening.Opened, root: Path, process: int) -> None:
    if process == os.getpid():
        opening.give_back(opened, root)
