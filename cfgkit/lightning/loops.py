"""What runs around a module's own validation and test hooks."""

from collections.abc import Callable
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.lightning.loaders import refuse_ignored_section
from cfgkit.lightning.mixin_base import uses_mixin
from cfgkit.lightning.stages import index_position, stage_of
from cfgkit.lightning.state import state_of


def on_batch(name: str, module: Any, hook: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    state = state_of(module)
    if state.in_hook or internals.running_hook(module) != name:
        # Not the Trainer's call, but one such as `super().validation_step(batch)`.
        if not kwargs and state.calls.are_handed_on(args):
            return state.calls.call(name, hook, args)
        return hook(*args, **kwargs)
    count = index_position(name)  # Lightning leaves out the index if there is one loader
    index = args[count] if len(args) > count else internals.running_loader(module)
    state.in_hook = True
    try:
        return state.calls.call(name, hook, (*args[:count], index))
    finally:
        state.in_hook = False


def on_transfer(name: str, module: Any, hook: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """These hooks get a batch before any callback hears of it."""
    state = state_of(module)
    if state.evaluation and not state.in_hook and internals.running_hook(module) == name:
        state.evaluation.enter(kwargs.get("dataloader_idx", args[-1] if args else 0))
    return hook(*args, **kwargs)


def on_epoch_hook(name: str, module: Any, hook: Callable[[], Any], /) -> None:
    state = state_of(module)
    if state.in_hook or internals.running_hook(module) != name:
        hook()
        return
    stage = stage_of(module.trainer)
    if name == f"on_{stage}_start":
        _check_the_start(module, stage)
    evaluation, state.in_hook = state.evaluation, True
    try:
        evaluation.run_hook(name, hook) if evaluation else hook()
    finally:
        state.in_hook = False
    if evaluation and name == f"on_{stage}_end":
        state.evaluation = None
        evaluation.end()
        if evaluation.monitors_an_average and module.trainer.state.fn == "fit":
            from cfgkit.lightning.false_means import refuse_step_by_one_dataset  # it needs torch

            refuse_step_by_one_dataset(module, state.separations[stage].differing())


def _check_the_start(module: Any, stage: str) -> None:
    source, trainer = internals.loader_source(module), module.trainer
    if not (uses_mixin(source) and stage in state_of(source).built):
        if source is trainer.datamodule:
            refuse_ignored_section(module, source, stage)
    elif state_of(module).evaluation is None:  # the callbacks were replaced, as Lightning's tuner does
        from cfgkit.lightning.watcher import watch  # here, because it needs torch

        watch(trainer).on_validation_start(trainer, module)
