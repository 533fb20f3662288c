"""What `DatasetsMixin` does to a checkpoint: it notes the monitored dataset, and keeps sections plain."""

import warnings
from collections.abc import Callable
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Datasets
from cfgkit.datasets.saving import plain_section
from cfgkit.errors import CfgkitWarning, printable
from cfgkit.lightning.state import state_of, uses_mixin

_MONITORED = "cfgkit_monitored_dataset"
_SECTIONS = ("validation_ds", "test_ds")


def on_save(module: Any, hook: Callable[..., Any], /, checkpoint: dict[str, Any]) -> Any:
    if (name := state_of(module).monitored) is not None:
        checkpoint[_MONITORED] = name
    trainer = internals.trainer_of(module)
    for owner in (module, trainer and trainer.datamodule):
        if uses_mixin(owner) and owner.CHECKPOINT_HYPER_PARAMS_KEY in checkpoint:
            _make_sections_plain(owner, checkpoint)
    return hook(checkpoint)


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
    state.monitored = checkpoint.get(_MONITORED)
    # Only `fit` compares new scores with the checkpoint's. Testing on other datasets is normal.
    state.resumed = _is_fitting(internals.trainer_of(module))
    return hook(checkpoint)


def note_monitored(owner: Any, datasets: Datasets) -> None:
    """`owner` has built the validation loaders. Warn if the checkpoint's scores are another dataset's."""
    trainer = internals.trainer_of(owner)
    if not _is_fitting(trainer):
        return
    state, name = state_of(trainer.lightning_module), datasets[datasets.monitored].name
    earlier = state.monitored if state.resumed else None
    state.monitored, state.resumed = name, False
    if earlier is not None and earlier != name:
        remedy = f"set val_dl_idx to {earlier}"
        if earlier not in datasets.names:
            remedy = f"add {earlier} to the list and {remedy}"
        message = (
            f"the checkpoint monitored the dataset {earlier!r}, and this run monitors {name!r}, so "
            f"checkpointing and early stopping compare scores on {name!r} with the best one on {earlier!r}; "
            f"{remedy}, or start a new run"
        )
        warnings.warn(printable(message), CfgkitWarning, stacklevel=2)


def _is_fitting(trainer: Any) -> bool:
    return trainer is not None and trainer.state.fn == "fit"
