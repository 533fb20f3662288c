"""Before Hydra touches the disk: is this process a run of its own, a rank or a helper, and where?"""

import atexit
import os
from functools import partial
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.task_function import current_task_function
from cfgkit.errors import CfgkitError
from cfgkit.plugin.run.directory_lookups import DEPTH, RUN_ID, depth_of, is_preset
from cfgkit.plugin.run.job import Follower, JobPlan, Leader
from cfgkit.plugin.stopping import stop_as_done
from cfgkit.plumbing.wording import first_line
from cfgkit.runs.directory import opening
from cfgkit.runs.directory.choosing import Own, choose
from cfgkit.runs.directory.names import AUTO, LATEST
from cfgkit.runs.directory.places import place_of
from cfgkit.runs.directory.request import RunRequest, identify
from cfgkit.runs.directory.settings import SECTION, RunSettings, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.process.ranks import (
    RankLaunch,
    find_launch,
    find_scheduler_job,
    find_torchrun,
    lightning_child_label,
)
from cfgkit.runs.record.origin import Origin, origin_here
from cfgkit.runs.record.records import RUN_RECORD, SWEEP_RECORD, derived_id, id_of, new_id, read_record
from cfgkit.runs.record.snapshot import with_loaded_files
from cfgkit.runs.secrets.values import (
    hidden_in_overrides,
    secrets_in,
    secrets_in_environment,
    secrets_in_overrides,
)
from cfgkit.syntax.interpolations import escape


def plan_single_run(config: DictConfig) -> JobPlan:
    hydra = config.hydra
    settings = read_settings(hydra)
    launch = launch_of(settings)
    plan = (
        _follow_parent(hydra, settings) or follow_rank_0(settings, launch) or _lead(config, settings, launch)
    )
    place = plan.opened.place if isinstance(plan, Leader) else place_of(plan.run)
    hydra.run.dir, hydra.callbacks.run[DEPTH] = escape(str(place.dir)), depth_of(place)
    hydra.callbacks.run[RUN_ID] = plan.run_id if isinstance(plan, Leader) else plan.run.get("id")
    if isinstance(plan, Follower):
        hydra.output_subdir = None
    for name in truncating_handlers(hydra):
        hydra.job_logging.handlers[name].mode = "a"
    return plan


def find_origin(hydra: Any) -> Origin:
    overrides: Any = OmegaConf.to_container(hydra.overrides)
    aliases = list(hydra.aliases) if "aliases" in hydra else []  # Hydra 1.4 has them
    return origin_here(current_task_function(), overrides["task"], overrides["hydra"], aliases)


def make_request(filename: str, config: DictConfig, settings: RunSettings, origin: Origin) -> RunRequest:
    written = with_loaded_files(config)
    identity = identify(written, settings, origin)
    hydra = config.hydra
    parts = [
        OmegaConf.to_container(hydra[name]) for name in ("job", "launcher", "sweeper") if hydra.get(name)
    ]
    typed: Any = OmegaConf.to_container(hydra.overrides.task)
    stored = [*secrets_in([written, parts]), *secrets_in_overrides([*typed, *origin.hydra_overrides])]
    # Hydra 1.4 saves these resolved.
    stored += secrets_in_environment([OmegaConf.to_container(hydra.job.env_set)])
    secrets = [*stored, *secrets_in_environment([written, parts])]
    job = find_scheduler_job(os.environ)
    return RunRequest(filename, settings, origin, identity, job, secrets, is_private=bool(stored))


def truncating_handlers(hydra: Any) -> list[str]:
    handlers = OmegaConf.select(hydra, "job_logging.handlers") or {}
    return [name for name, handler in handlers.items() if handler and handler.get("mode") == "w"]


def launch_of(settings: RunSettings) -> RankLaunch | None:
    """An app that a job starts inherits the job's rank, and is none of its launch for that."""
    launch, parent = find_launch(os.environ) if settings.ranks else None, current.inherited()
    return None if launch and parent and parent.get("launch") == launch.key else launch


def own_directory(hydra: Any, kind: str, settings: RunSettings) -> Own | None:
    """`hydra.run.dir` or `hydra.sweep.dir`, where the app has set it."""
    if is_preset(hydra[kind]):
        return None
    try:
        directory = Path(os.path.abspath(settings.cwd / str(hydra[kind].dir)))
    except OmegaConfBaseException as error:
        raise CfgkitError(first_line(error), "correct it", key=f"hydra.{kind}.dir") from None
    written: Any = OmegaConf.to_container(hydra[kind])
    return Own(directory, f"{hydra.job.name} {written['dir']}")


def _follow_parent(hydra: Any, settings: RunSettings) -> Follower | None:
    parent = current.inherited()
    if parent and (label := lightning_child_label(os.environ, hydra.job.name)):
        return Follower(parent, label, parent.get("job"))
    if not settings.attach:
        return None
    if isinstance(settings.attach, str):
        from cfgkit.runs.query.lookup import open_run

        record = open_run(settings.path(settings.attach))
        name, overrides = record.get("name") or "", record.get("overrides") or []
        parent = current.describe(
            place_of(record),
            name,
            id_of(record),
            hidden_in_overrides(overrides),
            resumed=bool(record.get("resumed")),
        )
    elif parent is None:
        raise CfgkitError("no job started this process", "give the run's path", key=f"{SECTION}.attach")
    return Follower({**parent, "trainers": []}, f"helper-{os.getpid()}", is_helper=True)


def follow_rank_0(settings: RunSettings, launch: RankLaunch | None) -> Follower | None:
    if launch is None or launch.rank == 0:
        return None
    from cfgkit.runs.process import nodes, tickets

    torchrun = find_torchrun(os.environ)
    if torchrun and torchrun.agent and os.environ.get("LOCAL_RANK") == "0":
        greet = partial(nodes.greet, settings.root, torchrun)
        try:
            message = tickets.receive(settings.root, launch, settings.rank_timeout, greet)
        finally:
            nodes.greeting_file(settings.root, torchrun).unlink(missing_ok=True)
        if "run" in message:
            nodes.note_part(Path(message["run"]["dir"]), torchrun.agent)
    else:
        message = tickets.receive(settings.root, launch, settings.rank_timeout, lambda: None)
    if "error" in message:
        raise CfgkitError(f"{launch.unit} 0 stopped: {message['error']}")
    if "done" in message:
        raise SystemExit(0)  # rank 0 has said why
    differs = message["run"]["overrides"] != settings.overrides
    label = f"{launch.unit}{launch.rank}"
    return Follower(message["run"], label, other_overrides=differs, completed=message.get("completed"))


def tell_other_ranks(settings: RunSettings, launch: RankLaunch | None, message: dict[str, Any]) -> None:
    if launch:
        from cfgkit.runs.process import tickets

        tickets.publish(settings.root, launch, message)


def _lead(config: DictConfig, settings: RunSettings, launch: RankLaunch | None) -> Leader:
    hydra = config.hydra
    request = make_request(RUN_RECORD, config, settings, find_origin(hydra))
    try:
        own = own_directory(hydra, "run", settings)
        choice = choose(request, own)
        earlier = (read_record(choice.place.dir) or {}) if settings.resume == AUTO else {}
        if earlier.get("status") == "completed":
            from cfgkit.runs.query.code_changes import changes_since

            tell_other_ranks(settings, launch, {"done": True})
            stop_as_done(
                "run", choice.place.dir, changes_since(earlier, request.origin.source, str(settings.cwd))
            )
        opened = opening.take(choice, request, hydra.output_subdir)
    except CfgkitError as error:
        tell_other_ranks(settings, launch, {"error": str(error)})
        raise
    atexit.register(_give_back, opened, settings.root, os.getpid())  # another callback may stop the job
    is_own = own is not None and settings.resume in (None, LATEST, AUTO)
    if request.is_private and hydra.output_subdir is not None:
        (opened.place.dir / hydra.output_subdir).mkdir(0o700, parents=True, exist_ok=True)
    return Leader(opened, request, launch, _id_for(opened), is_own, passed_over=choice.passed_over)


def _id_for(opened: opening.Opened) -> str:
    if opened.resumed and opened.earlier:
        return id_of(opened.earlier)
    sweep = read_record(opened.place.dir.parent, SWEEP_RECORD)  # it may be a job that was never reached
    return derived_id(id_of(sweep), opened.place.dir.name) if sweep and not opened.earlier else new_id()


def _give_back(opened: opening.Opened, root: Path, process: int) -> None:
    if process == os.getpid():
        opening.give_back(opened, root)
