"""Runs on disk, made by the run callback's own parts, without the cost of a process."""

import json
from pathlib import Path

from omegaconf import OmegaConf

import cfgkit
from cfgkit.runs.directory.choosing import choose
from cfgkit.runs.directory.opening import take
from cfgkit.runs.directory.places import point_latest_at
from cfgkit.runs.directory.request import RunRequest, identify
from cfgkit.runs.directory.settings import read_settings
from cfgkit.runs.process.ranks import find_scheduler_job
from cfgkit.runs.record.origin import Origin
from cfgkit.runs.record.recording import Recording
from cfgkit.runs.record.records import RUN_RECORD, new_id
from tests.runs.tools import record_in

PRESET = OmegaConf.load(Path(cfgkit.__file__).parent / "conf/hydra/output/cfgkit.yaml")


class Store:
    def __init__(self, root):
        self.root = root

    def add(
        self,
        *overrides,
        config=None,
        script="/train.py",
        env=None,
        settings=None,
        filename=RUN_RECORD,
        **outcome,
    ):
        """The directory of a new run, as text. `outcome` goes into its record."""
        started = {
            "runtime": {"cwd": str(self.root.parent)},
            "job": {"config_name": "c"},
            "overrides": {"task": list(overrides)},
        }
        chosen = read_settings(OmegaConf.merge(PRESET, started, {"callbacks": {"run": settings or {}}}))
        written = OmegaConf.to_container(
            OmegaConf.merge(config or {}, OmegaConf.from_dotlist(list(overrides)))
        )
        origin = Origin([], [], [], script, "main", script)
        request = RunRequest(
            filename, chosen, origin, identify(written, chosen, origin), find_scheduler_job(env or {})
        )
        opened = take(choose(request, None), request, None)
        for folder in opened.place if filename == RUN_RECORD else ():
            folder.mkdir(parents=True, exist_ok=True)
        if filename == RUN_RECORD:
            (opened.place.models / "config.json").write_text(json.dumps(written))
        if chosen.timestamp:
            point_latest_at(opened.place)
        Recording(opened, request, new_id()).finish({"status": "completed", **outcome})
        return str(opened.place.dir)


def edit(directory, **fields):
    Path(directory, "run.json").write_text(json.dumps({**record_in(directory), **fields}))
