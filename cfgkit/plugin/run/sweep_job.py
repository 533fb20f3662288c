"""One job of a sweep, in whichever process the launcher runs it."""

from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, read_write

from cfgkit.errors import CfgkitError
from cfgkit.plugin.run import start as run_start
from cfgkit.plugin.run.directory_lookups import FIRST_NUMBER, FIXED_KEYS, job_place, sweep_job_id
from cfgkit.plugin.run.job import Follower, JobPlan, Leader
from cfgkit.runs.directory import opening
from cfgkit.runs.directory.choosing import Choice
from cfgkit.runs.directory.names import override_values
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.directory.settings import SECTION, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.process.ranks import RankLaunch
from cfgkit.runs.query import sweeps
from cfgkit.runs.query.code_changes import changes_since
from cfgkit.runs.record.origin import Origin
from cfgkit.runs.record.recording import only_a_warning
from cfgkit.runs.record.records import RUN_RECORD, Record, id_of, read_record
from cfgkit.runs.record.snapshot import without_hydra
from cfgkit.runs.secrets.values import hidden_in_overrides


class Sweep(NamedTuple):
    """Launchers send this to their workers."""

    name: str
    started: str
    resumed: bool
    origin: Origin
    hydra_folder: str | None
    directory: Path
    skips_completed: bool

    def plan_job(self, config: DictConfig) -> JobPlan:
        settings, place = read_settings(config.hydra, in_sweep=True), job_place(config.hydra)
        launch = run_start.launch_of(settings)
        if follower := run_start.follow_rank_0(settings, launch):
            return follower
        request = run_start.make_request(RUN_RECORD, config, settings, self.origin)
        earlier = read_record(place.dir) or {}
        number = config.hydra.job.num + config.hydra.callbacks.run.get(FIRST_NUMBER, 0)
        sweep = {"name": self.name, "started": self.started, "job": number}
        try:
            if self.resumed and earlier and earlier.get("sweep") != sweep:
                _check_values(place, earlier, settings.overrides, config.hydra.callbacks.run[FIXED_KEYS])
            if self.skips_completed and earlier and (skipped := _skip(place, earlier, request, launch)):
                return skipped
            choice = Choice(place, bool(earlier) and (self.resumed or earlier.get("sweep") == sweep))
            opened = opening.take(choice, request, self.hydra_folder)
        except CfgkitError as error:
            run_start.tell_other_ranks(settings, launch, {"error": str(error)})
            raise
        if self.hydra_folder is not None:
            _save_as_hydra_does(config, place.dir, self.hydra_folder, is_private=request.is_private)
        if not place.dir.is_relative_to(self.directory):  # the app's own directory names a swept key
            with only_a_warning(self.directory):
                sweeps.note_job_elsewhere(self.directory, place.dir)
        return Leader(opened, request, launch, sweep_job_id(config.hydra), sweep=sweep)


def _check_values(place: RunFolders, earlier: Record, overrides: list[str], fixed_keys: list[str]) -> None:
    """If the app names a job's folder by its number alone, a resumed sweep can bring other values there."""
    before = override_values(hidden_in_overrides(earlier.get("overrides") or ()))
    for key, value in override_values(overrides).items():
        if key not in fixed_keys and before.get(key, value) != value:
            remedy = "start a new sweep, or set hydra.sweep.subdir to ${cfgkit.job_dir:}"
            raise CfgkitError(f"holds a job with another value of {key}", remedy, file=place.dir)


def _skip(
    place: RunFolders, earlier: Record, request: RunRequest, launch: RankLaunch | None
) -> Follower | None:
    """Under `resume=auto`, the plan for a job that needs no second attempt."""
    if not request.is_same_experiment(place, earlier):
        remedy = f"set {SECTION}.resume=null to start a new sweep, or to latest to continue this one anyway"
        raise CfgkitError("holds a job that ran another config", remedy, file=place.dir)
    if earlier["status"] != "completed":
        return None
    run = current.describe(
        place, earlier.get("name") or "", id_of(earlier), request.settings.overrides, resumed=True
    )
    changes = changes_since(earlier, request.origin.source, str(request.settings.cwd))
    completed = {"result": earlier.get("result"), "changes": changes}
    run_start.tell_other_ranks(request.settings, launch, {"run": run, "pid": None, "completed": completed})
    return Follower(run, None, completed=completed)


def _save_as_hydra_does(config: DictConfig, directory: Path, folder: str, *, is_private: bool) -> None:
    copies: list[Any] = [config.hydra, HydraConfig.get()]
    for hydra in copies:
        with read_write(hydra):
            hydra.output_subdir = folder
    parts = {
        "config": without_hydra(config),
        "hydra": OmegaConf.masked_copy(config, "hydra"),
        "overrides": config.hydra.overrides.task,
    }
    with only_a_warning(directory / folder):
        (directory / folder).mkdir(0o700 if is_private else 0o777, parents=True, exist_ok=True)
        for name, part in parts.items():
            OmegaConf.save(part, directory / folder / f"{name}.yaml")
