"""`hydra/callbacks=[versions]`: check requirements at launch, and again wherever a job starts."""

import logging
import sys
from typing import Any

from omegaconf import DictConfig

from cfgkit.plugin.launch_check import ChecksTheLaunch, enforce_versions

log = logging.getLogger("cfgkit")


class VersionsCallback(ChecksTheLaunch):
    def __init__(self, require: Any = (), on_failure: str = "error", files: Any = ()) -> None:
        """The settings are read from each job's config, where they may differ."""

    def on_job_start(self, config: DictConfig, **kwargs: Any) -> None:
        for warning in enforce_versions(config):
            if log.isEnabledFor(logging.WARNING):
                log.warning("%s", warning)
            else:
                print(f"cfgkit: {warning}", file=sys.stderr)
