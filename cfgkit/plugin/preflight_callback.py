"""`hydra/callbacks=[preflight]`: compose and check every job before the first is started."""

from typing import Any

from cfgkit.plugin.launch_check import ChecksTheLaunch


class PreflightCallback(ChecksTheLaunch):
    def __init__(self, only: Any = False, filled_in_code: Any = ()) -> None:
        """The settings are read from each job's config, where they may differ."""
