"""Stopping where one dataset's score would be logged as the mean of all."""

from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Datasets, weights_of
from cfgkit.errors import CfgkitError
from cfgkit.lightning.hook_code import code_of
from cfgkit.lightning.mixin_base import uses_mixin
from cfgkit.lightning.mixing import LOGGING
from cfgkit.lightning.stages import epoch_hooks
from cfgkit.lightning.state import state_of


def refuse_one_dataset_as_the_mean(module: Any, name: str) -> None:
    """`name` is logged by an epoch's end that runs once, and so sees one dataset's state."""
    trainer, hook = module.trainer, internals.running_hook(module) or ""
    stage = "test" if trainer.testing else "validation"
    separation = state_of(module).separations.get(stage)
    owners = [each for each in (module, trainer.datamodule) if uses_mixin(each)]
    datasets: Datasets | None = next(filter(None, (state_of(each).built.get(stage) for each in owners)), None)
    if separation is None or datasets is None or not weights_of(datasets):
        return
    for owner in (module, *trainer.callbacks):
        code = code_of(owner, hook)
        is_run_for_each = owner is module and hook == f"on_{stage}_epoch_end"
        if code.loaded & LOGGING and not is_run_for_each:
            for attribute in sorted(separation.differing() & code.loaded):
                raise CfgkitError(
                    f"{type(owner).__name__}.{hook} reads one dataset's, so {name!r} would not be the mean",
                    f"log it in the module's on_{stage}_epoch_end",
                    key=attribute,
                )


def refuse_step_by_one_dataset(module: Any, differing: set[str]) -> None:
    """With an average. `differing` are the attributes in which validation has left each dataset's own."""
    scores = differing & code_of(module, *epoch_hooks("validation")[2:]).stored
    for hook in ("on_train_epoch_start", "on_train_epoch_end", "lr_scheduler_step"):
        code = code_of(module, hook)
        for attribute in sorted(scores & code.loaded) if code.steps_by_a_score else ():
            raise CfgkitError(
                f"{type(module).__name__}.{hook} would step a scheduler by one dataset's, not by the mean",
                "log the score, and take it from trainer.callback_metrics there",
                key=attribute,
            )
