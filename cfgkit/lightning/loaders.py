"""Building one loader for each dataset, and stopping where a Trainer would ignore or refuse them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from omegaconf import Container, DictConfig

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.composed import composed_config
from cfgkit.datasets.expand import expand_datasets
from cfgkit.datasets.items import Datasets, weights_of
from cfgkit.errors import CfgkitError, printable
from cfgkit.lightning import checkpoints
from cfgkit.lightning.hook_code import code_of
from cfgkit.lightning.hooks import accepts, takes_loader_index
from cfgkit.lightning.mixin_base import uses_mixin
from cfgkit.lightning.settings import holders_in
from cfgkit.lightning.stages import STAGES, batch_hooks
from cfgkit.lightning.state import state_of

log = logging.getLogger("cfgkit")
_SETTINGS = (str, list, tuple, dict, Container)
LOADER_HOOKS = {"validation": "val_dataloader", "test": "test_dataloader"}


def build_loaders(owner: Any, stage: str, *, needs_section: bool) -> list[Any]:
    key, state = f"{stage}_ds", state_of(owner)
    holders = holders_in(owner, key)
    if not holders and needs_section:
        raise CfgkitError(
            f"{type(owner).__name__} has no `{key}`", f"set self.{key} to the dataset section, or to None"
        )
    section = holders[0].get() if holders else None
    if section is None:
        state.built.pop(stage, None)
        return []
    known, datasets = state.expanded.get(stage, (None, None))
    if datasets is None or known is not section or composed_config() is not None:
        datasets = expand_datasets(section)
    state.built[stage] = datasets
    log.info("%s", printable(f"{stage} loaders: {datasets}"))
    if trainer := internals.trainer_of(owner):
        from cfgkit.lightning.watcher import watch  # here, because it needs torch

        watch(trainer)
        if len(datasets) > 1 and trainer.lightning_module is not None:
            _check_the_module(trainer.lightning_module, stage, datasets)
            _check_the_callbacks(trainer, stage)
    if stage == "validation":
        checkpoints.note_monitored(owner, datasets)
    return [owner.build_loader(dataset.config) for dataset in datasets]


def expand_for_other_processes(owner: Any) -> None:
    """Only the job's own process can give a resolved section its references back."""
    state = state_of(owner)
    for stage in STAGES if composed_config() is not None else ():
        state.expanded.pop(stage, None)
        if (section := _section_of(owner, stage)) is not None:
            with suppress(CfgkitError):  # it is raised again if the loaders are asked for
                state.expanded[stage] = section, expand_datasets(section)


def _section_of(owner: Any, stage: str) -> Any:
    """None also where `test_ds` is the data itself, as many datamodules have it."""
    value = next((holder.get() for holder in holders_in(owner, f"{stage}_ds")), None)
    if isinstance(value, dict):
        is_data = [hasattr(each, "__len__") and not isinstance(each, _SETTINGS) for each in value.values()]
        return None if is_data and all(is_data) else value
    return (
        value
        if isinstance(value, DictConfig) or (is_dataclass(value) and not hasattr(value, "__len__"))
        else None
    )


def _check_the_module(module: Any, stage: str, datasets: Datasets) -> None:
    name, step = type(module).__name__, getattr(module, f"{stage}_step")
    if uses_mixin(module):
        if code_of(module, f"{stage}_step").takes_iterator:
            problem = f"{name}.{stage}_step takes `dataloader_iter`, so its batches cannot be given a dataset"
            raise CfgkitError(problem, "let it take `batch`")
    elif weights_of(datasets) or not takes_loader_index(step):
        # Lightning would ask for a `dataloader_idx`, which is not what this user wants.
        task = "average their scores" if weights_of(datasets) else "tell them apart"
        problem = f"{name} gets several {stage} loaders, and cannot {task}"
        raise CfgkitError(problem, "make DatasetsMixin its first base class too")


def _check_the_callbacks(trainer: Any, stage: str) -> None:
    for callback in trainer.callbacks:
        for hook, count in zip(batch_hooks(stage)[1:], (5, 6), strict=True):
            if not accepts(getattr(callback, hook), count):
                problem = (
                    f"has no `dataloader_idx`, which Lightning passes when there are several {stage} sets"
                )
                remedy = "add `dataloader_idx=0` as its last parameter"
                raise CfgkitError(problem, remedy, key=f"{type(callback).__name__}.{hook}")


def on_own_loader_hook(stage: str, owner: Any, hook: Callable[[], Any], /) -> Any:
    """Around a `val_dataloader` of the user's."""
    state = state_of(owner)
    if state.in_hook:
        return hook()
    state.built.pop(stage, None)
    state.in_hook, state.has_built_a_loader = True, False
    try:
        loaders = hook()
    finally:
        state.in_hook = False
    if not state.has_built_a_loader:
        refuse_ignored_section(owner, owner, stage)
    return loaders


def on_build_loader(owner: Any, hook: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    sections = [_section_of(owner, stage) for stage in STAGES]
    given = [each for each in (*args, *options.values()) if any(each is section for section in sections)]
    if not any(each is not None and len(expand_datasets(each)) > 1 for each in given):
        state_of(owner).has_built_a_loader = True
    return hook(*args, **options)


def refuse_ignored_section(owner: Any, source: Any, stage: str) -> None:
    """`source` has given the loaders, without building them from a section."""
    hook = LOADER_HOOKS[stage]
    code = code_of(source, hook)
    if _section_of(owner, stage) is not None and not code.names("expand_datasets"):
        caller = f"{type(source).__name__}.{hook}"
        problem = f"is set, but {caller} never calls build_loader for one dataset, so the list is ignored"
        remedy = f"remove {hook}, and build one dataset's loader in build_loader(self, config)"
        if source is not owner:
            remedy = f"move the section to {type(source).__name__}, give that the mixin, and {remedy}"
        raise CfgkitError(problem, remedy, key=f"{type(owner).__name__}.{stage}_ds")
