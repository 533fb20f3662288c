"""A job from its start to its end, however that comes."""

import atexit
import logging
import os
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.utils import JobReturn, JobStatus
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from cfgkit._compat import hydra_internals
from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.errors import printable
from cfgkit.plugin.run import resuming
from cfgkit.plugin.run.attempt_files import (
    begin_again,
    code_changed,
    delete_the_spare,
    keep_hydras_files_private,
    save_code,
)
from cfgkit.runs.directory.attachments import Attachment
from cfgkit.runs.directory.opening import Opened
from cfgkit.runs.directory.places import TIMESTAMP, RunFolders, place_of, point_latest_at
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.process import current, logs
from cfgkit.runs.process.process_groups import LightningRanks
from cfgkit.runs.process.ranks import RankLaunch
from cfgkit.runs.process.signals import SignalWatch
from cfgkit.runs.record import notes, outcomes, provenance
from cfgkit.runs.record.identity import is_unseeded
from cfgkit.runs.record.recording import Recording, only_a_warning
from cfgkit.runs.record.records import SAVED_CONFIG, Record, write_json
from cfgkit.runs.record.snapshot import differences, hidden_in_config, read_snapshot, snapshot, unresolved
from cfgkit.runs.secrets.records import shown_dir
from cfgkit.runs.secrets.values import chance_words, secrets_in_environment

log = logging.getLogger("cfgkit")


class Leader(NamedTuple):
    """The process that writes the record."""

    opened: Opened
    request: RunRequest
    launch: RankLaunch | None
    run_id: str
    own_directory: bool = False
    sweep: dict[str, Any] | None = None
    passed_over: RunFolders | None = None


class Follower(NamedTuple):
    """Another rank, a helper, or a sweep's job that has completed before. It has only a log."""

    run: current.Description
    label: str | None
    log_stem: str | None = None
    other_overrides: bool = False
    is_helper: bool = False
    completed: Record | None = None  # the record of a job that is not run again


JobPlan = Leader | Follower
# Launchers pickle the callback for their workers, so what holds a lock or a signal stays out of it.
running_jobs: list["Job"] = []


class Job:
    def __init__(self, plan: JobPlan, config: DictConfig) -> None:
        self.config, self._process = config, os.getpid()
        self._recording: Recording | None = None
        self._attachment: Attachment | None = None
        self.completed = plan.completed if isinstance(plan, Follower) else None
        if isinstance(plan, Leader):
            run = self._lead(plan)
        else:
            run = plan.run
            self._lay_out(place_of(run), plan.label, plan.log_stem)
            self._attachment = Attachment(place_of(run).dir) if plan.is_helper else None
            if plan.other_overrides:
                log.warning(
                    "rank 0 has other overrides; if this is a job of its own, set %s.ranks=false", SECTION
                )
        self._place = place_of(run)
        if config.hydra.mode is RunMode.MULTIRUN:
            # Lightning's further processes need the secrets, so these go to no file.
            run = {**run, "typed": OmegaConf.to_container(config.hydra.overrides.task)}
        current.enter(run, config, self._recording.report if self._recording else None)
        self._lightning_ranks = LightningRanks() if isinstance(plan, Leader) and plan.sweep else None
        self._signals = SignalWatch(lambda: self._end({"status": "interrupted"}))
        self._stop_watching = None if HYDRA_1_4 else hydra_internals.watch_job_exit(self._end)
        self._running = True
        atexit.register(self._end, {"status": "exited"})

    def _lay_out(self, place: RunFolders, label: str | None = None, stem: str | None = None) -> None:
        for folder in place:
            folder.mkdir(parents=True, exist_ok=True)
        handlers = OmegaConf.select(self.config, "hydra.job_logging.handlers") or {}
        open_files, ours = logs.open_files(), []
        for name, handler in handlers.items():
            # The open file first, since resolving a file name costs more than all the rest.
            if name in open_files and (
                open_files[name].parent in (place.dir, place.log)
                or Path(handler.get("filename") or "/").parent == Path()
            ):
                ours.append(name)
        logs.move_logs(ours, place.log, label, stem if len(ours) == 1 else None)

    def _lead(self, plan: Leader) -> current.Description:
        opened, settings, place = plan.opened, plan.request.settings, plan.opened.place
        self._lay_out(place)
        logs.hide_in_tracebacks(lambda: [*plan.request.secrets, *self._late_secrets()])
        if plan.request.is_private:
            keep_hydras_files_private(opened, self.config.hydra.output_subdir)
        by_chance = chance_words(unresolved(self.config)) if plan.request.secrets else set()
        saved = hidden_in_config(snapshot(self.config), plan.request.secrets, by_chance)
        changes = begin_again(opened, plan.request) if opened.kept else []
        self._recording = Recording(
            opened,
            plan.request,
            plan.run_id,
            unseeded=is_unseeded(saved, settings.seed_keys),
            **code_changed(opened, plan.request),
            sweep=plan.sweep,
            ranks=plan.launch.size if plan.launch else 1,
            versions=provenance.versions(),
            paths_from_environment=provenance.paths_from_environment(
                saved, plan.request.secrets, settings.cwd
            ),
            **save_code(plan.request, opened),
        )
        record = self._recording.record
        if TIMESTAMP.fullmatch(place.dir.name) and not plan.own_directory:
            point_latest_at(place)
        note = " (the app's own hydra.run.dir)" if plan.own_directory else ""
        if opened.kept:
            note += f", {'resumed' if opened.resumed else 'used again'} as attempt {record['attempt']}"
        directory = shown_dir({**record, "dir": str(place.dir)})
        log.info("%s", printable(f"run directory: {directory}{note}"))
        if settings.resume and not plan.sweep:
            resuming.warn_of_dropped_overrides(opened, plan.request)
            if plan.passed_over:
                resuming.explain_new_run(plan.passed_over, saved)
        with only_a_warning(place.models / SAVED_CONFIG):
            earlier = opened.kept and read_snapshot(opened.kept)
            for line in [*(differences(earlier, saved) if earlier is not None else ()), *changes]:
                log.info("%s", printable(f"changed since the last attempt: {line}"))
            write_json(place.models / SAVED_CONFIG, saved)
        run = current.describe(
            place, record["name"] or "", plan.run_id, settings.overrides, resumed=opened.resumed
        )
        run["trainers"] = ["huggingface", *(["lightning"] if settings.lightning else [])]
        run.update(job=self.config.hydra.job.name, launch=plan.launch and plan.launch.key)
        if plan.launch:
            from cfgkit.runs.process import tickets

            tickets.publish(settings.root, plan.launch, {"run": run, "pid": self._process})
        return run

    def _late_secrets(self) -> list[str]:
        """The task may have loaded a `.env` file."""
        return secrets_in_environment(unresolved(self.config))

    def end_with(self, job: JobReturn) -> None:
        value = hydra_internals.returned_or_raised(job)
        self._end(outcomes.returned(value) if job.status is JobStatus.COMPLETED else value)

    def _end(self, how: Record | BaseException) -> None:
        if not self._running or self._process != os.getpid():
            return
        self._running = False
        signal = self._signals.stop()
        if self._recording:
            outcome = outcomes.raised(how, signal) if isinstance(how, BaseException) else how
            noted = notes.read(self._place.dir)
            was_stopped = noted.get("stopped_short") or self._signals.was_asked_to_stop()
            outcome = outcomes.unless_cut_short(outcome, was_stopped=bool(was_stopped))
            has_text = outcome.get("error") or outcome.get("result")
            self._recording.finish({**outcome, "signal": signal}, self._late_secrets() if has_text else ())
            if noted and outcome["status"] == "completed":
                delete_the_spare(self._place)
        if self._attachment:
            self._attachment.end()
        atexit.unregister(self._end)
        current.leave()
        if self._stop_watching:
            self._stop_watching()
        if self._lightning_ranks:
            self._lightning_ranks.dissolve()
