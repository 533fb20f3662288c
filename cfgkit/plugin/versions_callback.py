"""`hydra/callbacks=[versions]`: check requirements at launch, and again wherever a job starts."""

import logging
import sys
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, ListConfig, OmegaConf

from cfgkit.errors import CfgkitError
from cfgkit.plugin.stopping import Stop

log = logging.getLogger("cfgkit")
_KEY = "hydra.callbacks.versions"
# What this process has already found to be met. A worker starts with its own, empty.
_met: set[str] = set()


class VersionsCallback(Callback):
    def __init__(self, require: Any = (), on_failure: str = "error") -> None:
        self.require, self.on_failure = require, on_failure

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        _enforce(self.require, self.on_failure)

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        _enforce(self.require, self.on_failure)

    def on_job_start(self, config: DictConfig, **kwargs: Any) -> None:
        # Settings that refer to a swept key differ from those that the constructor was given.
        declared = OmegaConf.select(config, "hydra.callbacks", default={}).values()
        alike = [each for each in declared if each and each.get("_target_") == f"{__name__}.VersionsCallback"]
        own = alike[0] if len(alike) == 1 else {}
        failures = _enforce(own.get("require", self.require), own.get("on_failure", self.on_failure))
        if failures and log.isEnabledFor(logging.WARNING):
            log.warning("%s", failures)
        elif failures:
            print(f"cfgkit: {failures}", file=sys.stderr)


def _enforce(requirements: Any, on_failure: str) -> str | None:
    """The failures to warn of. Those that are errors stop the app."""
    if on_failure not in ("error", "warn"):
        raise Stop(f"{_KEY}.on_failure: is {on_failure!r}; use error or warn")
    if not isinstance(requirements, list | tuple | ListConfig):
        requirements = [] if requirements is None else [requirements]
    pending = [each for each in requirements if str(each) not in _met]
    if not pending:
        return None
    from cfgkit.versions import check_versions, summarize

    try:
        failures = summarize(check_versions(pending))
    except CfgkitError as error:
        raise Stop(f"{_KEY}.require: {error}") from None
    if not failures:
        _met.update(pending)
    elif on_failure == "error":
        raise Stop(failures)
    return failures
