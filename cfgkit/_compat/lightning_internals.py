"""Every use of Lightning's private state. The tests in `tests/with_torch` run each in a real Trainer."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

_BATCH_HOOKS = {
    hook.format(stage)
    for stage in ("validation", "test")
    for hook in ("{}_step", "on_{}_batch_start", "on_{}_batch_end")
}


def package_of(trainer: Any) -> ModuleType:
    """`lightning.pytorch` or `pytorch_lightning`."""
    return import_module(type(trainer.fit_loop).__module__.partition(".loops")[0])


def running_hook(module: Any) -> str | None:
    """The hook that the Trainer is calling."""
    return getattr(module, "_current_fx_name", None)


def running_loader(module: Any) -> int:
    return module.trainer._results.dataloader_idx or 0


def running_batch(module: Any) -> Any:
    return module.trainer._results.batch


def epoch_values(module: Any, loader: int | None) -> dict[str, dict[str, Any]]:
    """What one loader's batches have logged for the epoch, under "callback", "log" and "pbar".

    None gives what was logged outside the batches, and by the only loader if there is just one.
    """
    results = module.trainer._results
    running, results.dataloader_idx = results.dataloader_idx, loader
    try:
        return dict(results.metrics(on_step=False))
    finally:
        results.dataloader_idx = running


def set_callback_metrics(trainer: Any, values: dict[str, Any]) -> None:
    trainer._logger_connector._callback_metrics = values


def loader_outputs(module: Any) -> list[dict[str, Any]]:
    """The dicts that go to the loggers when the loop ends, and that `validate` and `test` return."""
    outputs: list[dict[str, Any]] = module.trainer._active_loop._logged_outputs
    return outputs


def logged_metric_objects(module: Any) -> list[tuple[Any, int | None]]:
    """Each torchmetrics object that was given to `log`, with the loader's index."""
    results = module.trainer._results.values()
    return [
        (each.value, each.meta.dataloader_idx)
        for each in results
        if not each.is_tensor and not each.has_reset
    ]


def loader_source(module: Any) -> Any:
    """The module or datamodule that gave the running loop its loaders, or else the loaders themselves."""
    return module.trainer._active_loop._data_source.instance


def loader_count(module: Any) -> int:
    """How many loaders the running loop goes through in turn."""
    loop = module.trainer._active_loop
    return int(loop.num_dataloaders) if loop._is_sequential else 1


def is_last_batch(module: Any, loader: int, batch: int) -> bool:
    return bool(batch + 1 == module.trainer._active_loop.max_batches[loader])


def forget_logged_names(module: Any) -> None:
    """A Trainer ties each name to the loader that first logged it, and would refuse a changed list."""
    results = module.trainer._results
    for key in [key for key, each in results.items() if each.meta.fx in _BATCH_HOOKS]:
        del results[key]


def forget_logged(module: Any, name: str) -> None:
    """What the running hook has logged under this name."""
    module.trainer._results.pop(f"{running_hook(module)}.{name}", None)


def trainer_of(owner: Any) -> Any:
    """The Trainer of a module or datamodule, or None. A module's `trainer` raises where it has none."""
    return vars(owner).get("_trainer") or vars(owner).get("trainer")


def is_tuning(trainer: Any) -> bool:
    """The Tuner calls `fit` with a callback that ends it early."""
    return any(getattr(each, "_early_exit", False) for each in trainer.callbacks)


def first_free_place(trainer: Any) -> int:
    """Among the callbacks. The search for a learning rate reads its result from the first."""
    return sum(type(each).__name__ == "_LRCallback" for each in trainer.callbacks[:1])


def call_after_the_savers(trainer: Any, action: Callable[[Any], None]) -> None:
    """At the end of the running epoch. Only a `Checkpoint` is called that late.

    It is in the Trainer's list only for that moment, since users' code takes those for ModelCheckpoints.
    """

    def once(self: Any, trainer: Any, module: Any) -> None:
        trainer.callbacks.remove(self)
        action(trainer)

    base = package_of(trainer).callbacks.Checkpoint
    trainer.callbacks = [*trainer.callbacks, type("AfterTheSavers", (base,), {"on_train_epoch_end": once})()]


def save_and_wait(trainer: Any, path: Path) -> None:
    """Also where the Trainer saves in the background."""
    strategy = trainer.strategy
    saver = strategy.checkpoint_io
    if isinstance(saver, package_of(trainer).plugins.AsyncCheckpointIO):
        strategy.checkpoint_io = saver.checkpoint_io
    try:
        trainer.save_checkpoint(path, weights_only=False)
    finally:
        if strategy.checkpoint_io is not saver:
            strategy.checkpoint_io = saver
