"""`DatasetsMixin`: one loader for each dataset, and metrics under the datasets' names."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.expand import Dataset, Datasets, expand_datasets
from cfgkit.errors import CfgkitError, printable
from cfgkit.lightning.hooks import call_batch_hook, call_step, defines, surround
from cfgkit.lightning.means import Means, samples_in
from cfgkit.lightning.metric_copies import MetricCopies, is_metric
from cfgkit.lightning.settings import holders_in

log = logging.getLogger("cfgkit")
_STAGES = ("validation", "test")
_MEAN = "mean"


@dataclass
class _State:
    built: dict[str, Datasets] = field(default_factory=dict)  # by stage
    copies: dict[tuple[bool, str], MetricCopies] = field(default_factory=dict)  # by testing, and name
    entered: set[int] = field(default_factory=set)  # the loaders, in this epoch
    means: Means = field(default_factory=Means)
    inside: tuple[Datasets, int] | None = None
    in_hook: bool = False


def _state(owner: Any) -> _State:
    state: _State = vars(owner).get("_cfgkit_state") or vars(owner).setdefault("_cfgkit_state", _State())
    return state


class DatasetsMixin:
    """For a LightningModule, and for its LightningDataModule if that has the loaders.

    Set `self.validation_ds` and `self.test_ds` to dataset sections, and define `build_loader`.
    """

    metric_separator: str = "_"
    log_mean: bool = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if any(base.__name__ == "DataHooks" for base in cls.__mro__[: cls.__mro__.index(DatasetsMixin)]):
            problem = f"{cls.__name__} lists DatasetsMixin after Lightning's class, where it has no effect"
            raise CfgkitError(problem, "make it the first base class")
        for stage in _STAGES:
            for hook in (f"{stage}_step", f"on_{stage}_batch_start", f"on_{stage}_batch_end"):
                if defines(cls, hook):
                    surround(cls, hook, partial(_on_batch, hook))
            if hasattr(cls, f"on_{stage}_epoch_end"):
                surround(cls, f"on_{stage}_epoch_start", _epoch_start)
                surround(cls, f"on_{stage}_epoch_end", _epoch_end)

    def build_loader(self, config: DictConfig) -> Any:
        """One loader from one dataset's config."""
        raise CfgkitError(f"{type(self).__name__} cannot build a loader", "define build_loader(self, config)")

    def val_dataloader(self) -> Any:
        return _loaders(self, "validation")

    def test_dataloader(self) -> Any:
        return _loaders(self, "test")

    @property
    def current_dataset(self) -> Dataset | None:
        """In a validation or test step, the dataset of the batch, with `.name` and `.config`."""
        where = _where(self)
        return where[0][where[1]] if where else None

    def each_dataset(self) -> Iterator[Dataset]:
        """At an epoch's end: go through the datasets, with `log` and the metrics as in their steps."""
        if internals.running_hook(self) not in [f"on_{stage}_epoch_end" for stage in _STAGES]:
            problem = "each_dataset() was called outside the end of an epoch"
            raise CfgkitError(problem, "call it in on_validation_epoch_end or on_test_epoch_end")
        module: Any = self
        datasets = _running(self, "test" if module.trainer.testing else "validation")
        if datasets is None:
            raise CfgkitError("these loaders have no names", "let DatasetsMixin build them")
        for index, dataset in enumerate(datasets):
            with _inside(self, datasets, index):
                yield dataset

    def log(self, name: str, value: Any, *args: Any, **options: Any) -> None:
        """Lightning's `log`, with the dataset's name in front. The monitored one also logs plainly."""
        plain = super().log  # type: ignore[misc]
        if (where := _where(self)) is None:
            plain(name, value, *args, **options)
            return
        datasets, index = where
        if args:
            options.update(zip(list(inspect.signature(plain).parameters)[2:], args, strict=False))
        options["add_dataloader_idx"] = False
        named = f"{datasets[index].name}{self.metric_separator}{name}"
        if index != datasets.monitored and not _state(self).inside and _is_own_metric(self, value):
            problem = "a callback sees only the monitored dataset's metric objects"
            raise CfgkitError(problem, "log it in the module's step or batch hook", key=name)
        if is_metric(value) and not options.get("metric_attribute"):
            # Lightning looks a metric up among those it saw first, which may be another dataset's.
            modules = self.named_modules()  # type: ignore[attr-defined]
            options["metric_attribute"] = next((path for path, each in modules if each is value), None)
        plain(named, value, **options)
        if index == datasets.monitored:
            plain(name, value, **options)
        at = internals.position(self)
        if (
            self.log_mean
            and at
            and options.get("on_epoch") is not False
            and not options.get("rank_zero_only")
        ):
            _state(self).means.count(name, named, options.get("batch_size") or samples_in(self, at.batch))


def _is_own_metric(module: Any, value: Any) -> bool:
    return is_metric(value) and any(each is value for each in module.modules())


def _loaders(owner: DatasetsMixin, stage: str) -> list[Any]:
    key = f"{stage}_ds"
    holders = holders_in(owner, key)
    if not holders and type(owner).build_loader is not DatasetsMixin.build_loader:
        problem = f"{type(owner).__name__} has no `{key}`"
        raise CfgkitError(problem, f"set self.{key} to the dataset section, or to None")
    section = holders[0].get() if holders else None
    if section is None:
        _state(owner).built.pop(stage, None)
        return []
    datasets = _state(owner).built[stage] = expand_datasets(section)
    log.info("%s", printable(f"{stage} loaders: {datasets}"))
    return [owner.build_loader(dataset.config) for dataset in datasets]


def _running(module: Any, stage: str) -> Datasets | None:
    """None where the loaders are not the mixin's, such as those handed to the Trainer."""
    source = internals.loader_source(module)
    return _state(source).built.get(stage) if isinstance(source, DatasetsMixin) else None


def _where(module: Any) -> tuple[Datasets, int] | None:
    if inside := _state(module).inside:
        return inside
    at = internals.position(module)
    datasets = at and _running(module, at.stage)
    return (datasets, at.loader) if at and datasets else None


@contextmanager
def _inside(module: Any, datasets: Datasets, index: int) -> Iterator[None]:
    """The monitored dataset keeps the module's own metrics, so code that reads them later sees it."""
    state = _state(module)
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
    return _state(module).copies.setdefault((module.trainer.testing, dataset.name), MetricCopies())


@contextmanager
def _outermost(state: _State) -> Iterator[None]:
    state.in_hook = True
    try:
        yield
    finally:
        state.in_hook = False


def _on_batch(hook: str, module: Any, step: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    state, at = _state(module), internals.position(module)
    if at is None or state.in_hook or internals.running_hook(module) != hook:
        return step(*args, **kwargs)  # not the Trainer's call, but one such as `super().validation_step(…)`
    where = _where(module)
    with _outermost(state), _inside(module, *where) if where else nullcontext():
        if hook.endswith("_step"):
            return call_step(step, args[0], args[1], at.loader)
        return call_batch_hook(step, args[: 3 if hook.endswith("_end") else 2], at.loader)


def _epoch_start(module: Any, hook: Callable[[], Any], /) -> Any:
    state = _state(module)
    if state.in_hook or not (internals.running_hook(module) or "").endswith("_epoch_start"):
        return hook()
    with _outermost(state):
        result = hook()
    state.entered, state.means = set(), Means()
    stage = "test" if module.trainer.testing else "validation"
    if datasets := _running(module, stage):
        if (count := internals.loader_count(module)) != len(datasets):
            problem = f"{count} {stage} loaders for {len(datasets)} datasets would get the wrong names"
            raise CfgkitError(problem, "return one loader from build_loader, and leave the list as it is")
        internals.forget_logged_names(module)
        for index, dataset in enumerate(datasets):
            if index != datasets.monitored:
                _copies(module, dataset).follow(module)
    return result


def _epoch_end(module: Any, hook: Callable[[], Any], /) -> Any:
    state = _state(module)
    if state.in_hook or not (internals.running_hook(module) or "").endswith("_epoch_end"):
        return hook()
    trainer = module.trainer
    datasets = _running(module, "test" if trainer.testing else "validation")
    if module.log_mean and datasets and _MEAN in datasets.names:
        raise CfgkitError(f"a dataset is named {_MEAN!r}, as the mean over all is", "rename the dataset")
    for name, mean in () if trainer.sanity_checking else state.means.compute(module):
        module.log(f"{_MEAN}{module.metric_separator}{name}", mean, sync_dist=True)
    with _outermost(state):
        return hook()
