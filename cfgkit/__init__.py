"""Old configs, dataset lists, version checks and run directories for Hydra apps."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Hydra imports this package at the start of every app, so each name loads on first use.
_HOMES = {
    "CfgkitError": "errors",
    "CfgkitWarning": "errors",
    "Registry": "objects.registry",
    "capture_args": "objects.capture",
    "check_versions": "requirements.checking",
    "complete_paddleseg": "formats.paddleseg.defaults",
    "config_of": "objects.capture",
    "current_run": "runs.process.current",
    "drop_unpicklable": "objects.hyperparameters",
    "expand_datasets": "datasets.expand",
    "flatten": "objects.hyperparameters",
    "hydra_options": "_compat.differences",
    "load": "formats.loading",
    "load_checkpoint": "formats.checkpoints.whole",
    "require": "requirements.checking",
    "to_bool": "booleans",
    "to_list": "formats.returnn.getters",
    "to_pair": "formats.returnn.getters",
    "upgrade": "legacy.single.upgrade",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from cfgkit._compat.differences import hydra_options as hydra_options
    from cfgkit.booleans import to_bool as to_bool
    from cfgkit.datasets.expand import expand_datasets as expand_datasets
    from cfgkit.errors import CfgkitError as CfgkitError
    from cfgkit.errors import CfgkitWarning as CfgkitWarning
    from cfgkit.formats.checkpoints.whole import load_checkpoint as load_checkpoint
    from cfgkit.formats.loading import load as load
    from cfgkit.formats.paddleseg.defaults import complete_paddleseg as complete_paddleseg
    from cfgkit.formats.returnn.getters import to_list as to_list
    from cfgkit.formats.returnn.getters import to_pair as to_pair
    from cfgkit.legacy.single.upgrade import upgrade as upgrade
    from cfgkit.objects.capture import capture_args as capture_args
    from cfgkit.objects.capture import config_of as config_of
    from cfgkit.objects.hyperparameters import drop_unpicklable as drop_unpicklable
    from cfgkit.objects.hyperparameters import flatten as flatten
    from cfgkit.objects.registry import Registry as Registry
    from cfgkit.requirements.checking import check_versions as check_versions
    from cfgkit.requirements.checking import require as require
    from cfgkit.runs.process.current import current_run as current_run


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cfgkit' has no attribute {name!r}")
    if name == "expand_datasets":  # a section may use them where Hydra has composed nothing yet
        import_module("cfgkit.plugin.resolvers").register_resolvers()
    globals()[name] = getattr(import_module(f"cfgkit.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)


def _is_started_by_a_job() -> bool:
    """Whether this is a `multiprocessing` worker, the server that forks them, or any child of a run."""
    if "CFGKIT_RUN" in os.environ or "multiprocessing.forkserver" in " ".join(sys.orig_argv):
        return True
    multiprocessing = sys.modules.get("multiprocessing")
    return multiprocessing is not None and multiprocessing.current_process().name != "MainProcess"


# Hydra registers the resolvers when an app starts. A spawned worker gets the app's config without that.
if _is_started_by_a_job():
    import_module("cfgkit.plugin.resolvers").register_resolvers()
