"""What runs around a module's validation and test hooks, so that each dataset keeps its own metrics."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Dataset, Datasets
from cfgkit.errors import CfgkitError
from cfgkit.lightning.means import Means
from cfgkit.lightning.metric_copies import MetricCopies
from cfgkit.lightning.state import MixinState, state_of, uses_mixin

_MEAN = "mean"


def running_datasets(module: Any, stage: str) -> Datasets | None:
    """None where the loaders are not the mixin's, such as those handed to the Trainer."""
    source = internals.loader_source(module)
    return state_of(source).built.get(stage) if uses_mixin(source) else None


def current_place(module: Any) -> tuple[Datasets, int] | None:
    """The running datasets, and the index of the one that is being worked on."""
    if inside := state_of(module).inside:
        return inside
    at = internals.position(module)
    datasets = at and running_datasets(module, at.stage)
    return (datasets, at.loader) if at and datasets else None


@contextmanager
def inside_dataset(module: Any, datasets: Datasets, index: int) -> Iterator[None]:
    """The monitored dataset keeps the module's own metrics, so code that reads them later sees it."""
    state = state_of(module)
    copies = None if index == datasets.monitored else _copies(module, datasets[index])
    if copies and index not in state.entered:  # an earlier dataset's step may have made a metric
        copies.follow(module)
    state.entered.add(index)
    state.inside = datasets, index
    try:
        with copies.in_place() if copies else nullcontext():
            yield
    finally:
        state.inside = None


def _copies(module: Any, dataset: Dataset) -> MetricCopies:
    return state_of(module).copies.setdefault((module.trainer.testing, dataset.name), MetricCopies())


@contextmanager
def _outermost(state: MixinState) -> Iterator[None]:
    state.in_hook = True
    try:
        yield
    finally:
        state.in_hook = False


def on_batch(hook: str, module: Any, step: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    state, at = state_of(module), internals.position(module)
    if at is None or state.in_hook or internals.running_hook(module) != hook:
        # Not the Trainer's call, but one such as `super().validation_step(batch)`.
        if not kwargs and state.calls.are_handed_on(args):
            return state.calls.call(hook, step, args)
        return step(*args, **kwargs)
    count = 3 if hook.endswith("_end") else 2  # Lightning leaves out the index if there is one loader
    where = current_place(module)
    with _outermost(state), inside_dataset(module, *where) if where else nullcontext():
        return state.calls.call(hook, step, (*args[:count], at.loader))


def on_epoch_start(module: Any, hook: Callable[[], Any], /) -> Any:
    state = state_of(module)
    if state.in_hook or not (internals.running_hook(module) or "").endswith("_epoch_start"):
        return hook()
    with _outermost(state):
        result = hook()
    state.entered, state.means = set(), Means()
    stage = "test" if module.trainer.testing else "validation"
    if datasets := running_datasets(module, stage):
        if (count := internals.loader_count(module)) != len(datasets):
            problem = f"{count} {stage} loaders for {len(datasets)} datasets would get the wrong names"
            raise CfgkitError(problem, "return one loader from build_loader, and leave the list as it is")
        internals.forget_logged_names(module)
        for index, dataset in enumerate(datasets):
            if index != datasets.monitored:
                _copies(module, dataset).follow(module)
    return result


def on_epoch_end(module: Any, hook: Callable[[], Any], /) -> Any:
    state = state_of(module)
    if state.in_hook or not (internals.running_hook(module) or "").endswith("_epoch_end"):
        return hook()
    trainer = module.trainer
    datasets = running_datasets(module, "test" if trainer.testing else "validation")
    if module.log_mean and datasets and _MEAN in datasets.names:
        raise CfgkitError(f"a dataset is named {_MEAN!r}, as the mean over all is", "rename the dataset")
    for name, mean in () if trainer.sanity_checking else state.means.compute(module):
        module.log(f"{_MEAN}{module.metric_separator}{name}", mean, sync_dist=True)
    with _outermost(state):
        return hook()
