"""Hydra's own plugins in one table."""

import re
from typing import NamedTuple

from cfgkit.releases import Release, line_after


class HydraPlugin(NamedTuple):
    package: str
    groups: tuple[str, ...]  # below `hydra/`
    options: tuple[str, ...]
    builds: tuple[str, ...] = ("hydra_plugins.*",)  # what a whitelist must allow
    floor: str = "1.2"  # its oldest release for Hydra 1.3
    runs_on_newest: bool = False  # that release does
    advice: str = ""  # for whoever moves to the newest Hydra
    was_ahead: bool = False  # it had reached 1.1 before Hydra did
    is_heavy: bool = False  # its dependencies are large, and composing needs none of them
    old_needs: tuple[str, ...] = ()

    def is_chosen_in(self, text: str) -> bool:
        """In a defaults list, or on a command line."""
        groups, options = "|".join(self.groups), "|".join(self.options)
        return bool(re.search(rf"""\b({groups})["']? *[=:/] *["']?({options})\b""", text))

    def requirement(self, release: Release) -> str:
        """They are numbered after Hydra, but often do not say which Hydra they need."""
        if release.facts.first:
            return f"{self.package}>={release.facts.first}"
        if release == Release.V1_0 and self.was_ahead:
            return f"{self.package}<1.1.5a0"
        return f"{self.package}<{line_after(str(release))}.0a0"


_CRASHES = "Its 1.2.0 crashes from Python 3.11 on."
OPTUNA = HydraPlugin(
    "hydra-optuna-sweeper",
    ("sweeper",),
    ("optuna",),
    builds=("hydra_plugins.*", "optuna.*"),
    floor="1.3",
    advice="It needs optuna>=3. Older ones crash there.",
    old_needs=("sqlalchemy<2",),
)
PLUGINS = (
    HydraPlugin(
        "hydra-colorlog",
        ("job_logging", "hydra_logging"),
        ("colorlog",),
        ("colorlog.*",),
        runs_on_newest=True,
    ),
    HydraPlugin("hydra-joblib-launcher", ("launcher",), ("joblib",), runs_on_newest=True, was_ahead=True),
    HydraPlugin(
        "hydra-submitit-launcher",
        ("launcher",),
        ("submitit_slurm", "submitit_local"),
        runs_on_newest=True,
        was_ahead=True,
    ),
    HydraPlugin("hydra-ray-launcher", ("launcher",), ("ray", "ray_aws"), is_heavy=True),
    HydraPlugin("hydra-rq-launcher", ("launcher",), ("rq",), advice=_CRASHES),
    OPTUNA,
    HydraPlugin(
        "hydra-ax-sweeper",
        ("sweeper",),
        ("ax",),
        advice=f"That needs Python 3.11. {_CRASHES}",
        was_ahead=True,
        is_heavy=True,
    ),
    HydraPlugin(
        "hydra-nevergrad-sweeper",
        ("sweeper",),
        ("nevergrad",),
        advice=_CRASHES,
        was_ahead=True,
        is_heavy=True,
    ),
)
PLUGIN_NAMED = {plugin.package: plugin for plugin in PLUGINS}


def plugin_with(config_path: str | None) -> HydraPlugin | None:
    """The one that has a config such as `hydra/launcher/joblib`."""
    for plugin in PLUGINS:
        if config_path in [f"hydra/{group}/{option}" for group in plugin.groups for option in plugin.options]:
            return plugin
    return None
