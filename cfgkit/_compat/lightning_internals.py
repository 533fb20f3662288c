"""Every use of Lightning's private state. The tests in `tests/with_torch` run each in a real Trainer."""

from typing import Any, NamedTuple

_BATCH_HOOKS = {
    hook.format(stage): stage
    for stage in ("validation", "test")
    for hook in ("{}_step", "on_{}_batch_start", "on_{}_batch_end")
}


class Position(NamedTuple):
    stage: str
    loader: int
    batch: Any


def running_hook(module: Any) -> str | None:
    """The hook that the Trainer is calling."""
    return getattr(module, "_current_fx_name", None)


def position(module: Any) -> Position | None:
    """The validation or test batch that is being worked on."""
    stage = _BATCH_HOOKS.get(running_hook(module) or "")
    if stage is None:
        return None
    results = module.trainer._results
    return Position(stage, results.dataloader_idx or 0, results.batch)


def loader_source(module: Any) -> Any:
    """The module or datamodule that gave the running loop its loaders, or else the loaders themselves."""
    return module.trainer._active_loop._data_source.instance


def loader_count(module: Any) -> int:
    """How many loaders the running loop goes through in turn."""
    loop = module.trainer._active_loop
    return int(loop.num_dataloaders) if loop._is_sequential else 1


def forget_logged_names(module: Any) -> None:
    """A Trainer ties each name to the loader that first logged it, and would refuse a changed list."""
    results = module.trainer._results
    for key in [key for key, each in results.items() if each.meta.fx in _BATCH_HOOKS]:
        del results[key]


def trainer_of(owner: Any) -> Any:
    """The Trainer of a module or datamodule, or None. A module's `trainer` raises where it has none."""
    return vars(owner).get("_trainer") or vars(owner).get("trainer")
