"""What `DatasetsMixin` does to a checkpoint: it notes the monitored dataset, and keeps sections plain."""

from collections.abc import Callable
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Datasets, describe_monitored
from cfgkit.datasets.origins import changed_origin, monitored_origins
from cfgkit.datasets.saving import plain_section
from cfgkit.errors import CfgkitError
from cfgkit.lightning.mixin_base import uses_mixin
from cfgkit.lightning.state import state_of

_MONITORED = "cfgkit_monitored_dataset"
_STATES = "cfgkit_dataset_states"
_ORIGINS = "cfgkit_monitored_origins"
_FILES = "cfgkit_monitored_files"
_SECTIONS = ("validation_ds", "test_ds")


def on_save(module: Any, hook: Callable[..., Any], /, checkpoint: dict[str, Any]) -> Any:
    state = state_of(module)
    if state.monitored is not None:
        checkpoint[_MONITORED], checkpoint[_ORIGINS] = state.monitored, state.origins
    if state.monitored_files:
        checkpoint[_FILES] = sorted(state.monitored_files)
    separation = state.separations.get("validation")
    if states := state.resumed_states or (separation and _states_of(module, separation, checkpoint)):
        checkpoint[_STATES] = states
    trainer = internals.trainer_of(module)
    for owner in (module, trainer and trainer.datamodule):
        if uses_mixin(owner) and owner.CHECKPOINT_HYPER_PARAMS_KEY in checkpoint:
            _make_sections_plain(owner, checkpoint)
    return hook(checkpoint)


def _states_of(module: Any, separation: Any, checkpoint: dict[str, Any]) -> dict[str, Any]:
    from cfgkit.lightning.apart.saving import states_to_save  # here, because it needs torch

    return states_to_save(module, separation, checkpoint)


def _make_sections_plain(owner: Any, checkpoint: dict[str, Any]) -> None:
    sections = [getattr(owner, key, None) for key in _SECTIONS]
    saved = checkpoint[owner.CHECKPOINT_HYPER_PARAMS_KEY]
    if any(saved is section for section in sections):  # from `save_hyperparameters(validation_ds)`
        checkpoint[owner.CHECKPOINT_HYPER_PARAMS_KEY] = plain_section(saved)
        checkpoint.pop(owner.CHECKPOINT_HYPER_PARAMS_TYPE, None)
    elif isinstance(saved, dict):
        checkpoint[owner.CHECKPOINT_HYPER_PARAMS_KEY] = {
            key: plain_section(value) if key in _SECTIONS or any(value is s for s in sections) else value
            for key, value in saved.items()
        }


def on_load(module: Any, hook: Callable[..., Any], /, checkpoint: dict[str, Any]) -> Any:
    state = state_of(module)
    state.monitored, state.resumed_states = checkpoint.get(_MONITORED), checkpoint.get(_STATES, {})
    state.origins = checkpoint.get(_ORIGINS, {})
    state.monitored_files.update(checkpoint.get(_FILES, ()))
    state.separations.clear()
    # Only `fit` compares new scores with the checkpoint's. Testing on other datasets is normal.
    state.resumed = _is_fitting(internals.trainer_of(module))
    return hook(checkpoint)


def note_monitored(owner: Any, datasets: Datasets) -> None:
    """`owner` has built the validation loaders. Stop if the checkpoint's scores are another dataset's."""
    trainer = internals.trainer_of(owner)
    if not _is_fitting(trainer):
        return
    state, name = state_of(trainer.lightning_module), describe_monitored(datasets)
    # A Trainer that goes on fitting has kept its callbacks' best scores too.
    goes_on = state.resumed or (trainer.global_step > 0 and not trainer.reload_dataloaders_every_n_epochs)
    origins = monitored_origins(datasets)
    is_renamed = state.monitored not in (None, name)
    if goes_on and (
        change := (state.monitored, name) if is_renamed else changed_origin(state.origins, origins)
    ):
        raise CfgkitError(
            f"training has monitored {change[0]} so far, and would now monitor {change[1]}, so "
            "checkpointing and early stopping would compare the scores of one with the best of the other",
            f"set the list and val_dl_idx back to {change[0]}, "
            "or start a new run from these weights with load_from_checkpoint",
        )
    state.monitored, state.origins, state.resumed = name, origins, False


def _is_fitting(trainer: Any) -> bool:
    return trainer is not None and trainer.state.fn == "fit"
