"""What Hydra's own node means for a job: where it runs and logs, how it is launched, and what is saved."""

from __future__ import annotations

import os
import tempfile
from importlib import import_module
from typing import Any

import yaml
from omegaconf import OmegaConf

from .composing import Composer
from .values import RELEASE, ValueReader

RUN_DIRECTORY = "RUN_DIRECTORY"
_FOR_THE_JOB = (
    *("run.dir", "sweep.dir", "sweep.subdir", "output_subdir"),
    *("job.name", "job.chdir", "job.env_set", "job.override_dirname"),
)


def as_in_a_job(config: Any) -> None:
    OmegaConf.set_readonly(config.hydra, False)
    config.hydra.job.num, config.hydra.job.id = 0, "0"
    if RELEASE >= (1, 2):
        config.hydra.runtime.output_dir = os.sep + RUN_DIRECTORY
    if RELEASE >= (1, 0):
        import_module("hydra.core.hydra_config").HydraConfig.instance().set_config(config)


def job_values(config: Any, reader: ValueReader) -> dict[str, Any]:
    as_in_a_job(config)
    job = {str(key): reader.read(config, key) for key in list(config.keys()) if key != "hydra"}
    job["hydra"] = {"job": {"chdir": True}}  # until it became a setting
    for dotted in _FOR_THE_JOB:
        section, _, key = dotted.rpartition(".")
        node = config.hydra[section] if section else config.hydra
        if key in list(node.keys()):
            (job["hydra"].setdefault(section, {}) if section else job["hydra"])[key] = reader.read(node, key)
    for section in (job["hydra"]["run"], job["hydra"]["sweep"]):
        section.update({key: str(value) for key, value in section.items()})  # a folder may be named 0
    return job


def other_settings(composer: Composer, config: Any, reader: ValueReader, is_sweep: bool) -> dict[str, Any]:
    found: dict[str, Any] = {"lost_sources": composer.lost_sources}
    if is_sweep:
        as_in_a_job(config)
    for name in ("launcher", "sweeper"):
        found[name] = ValueReader(with_calls=False).read(config.hydra, name)
    logging = reader.read(config.hydra, "job_logging")
    handlers = logging.get("handlers") if isinstance(logging, dict) else None
    named = handlers.items() if isinstance(handlers, dict) else ()
    found["log_files"] = {
        n: each["filename"] for n, each in named if isinstance(each, dict) and "filename" in each
    }
    if composer.request["saves"] and RELEASE >= (1, 1) and not is_sweep:
        found["saved"] = _saved(composer, config)
    return found


def _saved(composer: Composer, config: Any) -> dict[str, Any] | None:
    """Hydra itself runs an empty job, in a folder of ours and without the project's callbacks."""
    context = import_module("hydra.types").HydraContext
    callbacks = import_module("hydra._internal.callbacks").Callbacks(
        OmegaConf.create({"hydra": {"callbacks": {}}})
    )
    with tempfile.TemporaryDirectory() as folder:
        OmegaConf.set_readonly(config.hydra, False)
        config.hydra.run.dir, config.hydra.output_subdir = folder, "saved"
        try:
            import_module("hydra.core.utils").run_job(
                hydra_context=context(config_loader=composer.loader, callbacks=callbacks),
                task_function=lambda _: None,
                config=config,
                job_dir_key="hydra.run.dir",
                job_subdir_key=None,
                configure_logging=False,
            )
            with open(os.path.join(folder, "saved", "hydra.yaml"), encoding="utf-8") as stream:
                job = yaml.load(stream, yaml.BaseLoader)["hydra"]["job"]
        except Exception:
            return None
        return {"files": sorted(os.listdir(os.path.join(folder, "saved"))), "env_set": job["env_set"]}
