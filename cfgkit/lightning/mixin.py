"""`DatasetsMixin`: one loader for each dataset, and metrics under the datasets' names."""

import inspect
import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.expand import expand_datasets
from cfgkit.datasets.items import Dataset
from cfgkit.errors import CfgkitError, printable
from cfgkit.lightning import checkpoints
from cfgkit.lightning.hooks import defines, surround, takes_loader_index
from cfgkit.lightning.loops import (
    current_place,
    inside_dataset,
    on_batch,
    on_epoch_end,
    on_epoch_start,
    running_datasets,
)
from cfgkit.lightning.means import samples_in
from cfgkit.lightning.metric_copies import is_metric
from cfgkit.lightning.settings import holders_in
from cfgkit.lightning.state import HasDatasets, state_of, uses_mixin

log = logging.getLogger("cfgkit")
_STAGES = ("validation", "test")


class DatasetsMixin(HasDatasets):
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
                    surround(cls, hook, partial(on_batch, hook))
            if hasattr(cls, f"on_{stage}_epoch_end"):
                surround(cls, f"on_{stage}_epoch_start", on_epoch_start)
                surround(cls, f"on_{stage}_epoch_end", on_epoch_end)
        if hasattr(cls, "on_save_checkpoint"):
            surround(cls, "on_save_checkpoint", checkpoints.on_save)
            surround(cls, "on_load_checkpoint", checkpoints.on_load)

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
        where = current_place(self)
        return where[0][where[1]] if where else None

    def each_dataset(self) -> Iterator[Dataset]:
        """At an epoch's end: go through the datasets, with `log` and the metrics as in their steps."""
        if internals.running_hook(self) not in [f"on_{stage}_epoch_end" for stage in _STAGES]:
            problem = "each_dataset() was called outside the end of an epoch"
            raise CfgkitError(problem, "call it in on_validation_epoch_end or on_test_epoch_end")
        module: Any = self
        datasets = running_datasets(self, "test" if module.trainer.testing else "validation")
        if datasets is None:
            raise CfgkitError("these loaders have no names", "let DatasetsMixin build them")
        for index, dataset in enumerate(datasets):
            with inside_dataset(self, datasets, index):
                yield dataset

    def log(self, name: str, value: Any, *args: Any, **options: Any) -> None:
        """Lightning's `log`, with the dataset's name in front. The monitored one also logs plainly."""
        plain = super().log  # type: ignore[misc]
        if (where := current_place(self)) is None:
            plain(name, value, *args, **options)
            return
        datasets, index = where
        if args:
            options.update(zip(list(inspect.signature(plain).parameters)[2:], args, strict=False))
        options["add_dataloader_idx"] = False
        named = f"{datasets[index].name}{self.metric_separator}{name}"
        if index != datasets.monitored and not state_of(self).inside and _is_own_metric(self, value):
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
            state_of(self).means.count(name, named, options.get("batch_size") or samples_in(self, at.batch))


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
        state_of(owner).built.pop(stage, None)
        return []
    datasets = state_of(owner).built[stage] = expand_datasets(section)
    log.info("%s", printable(f"{stage} loaders: {datasets}"))
    if len(datasets) > 1:
        _check_the_module(owner, stage)
    if stage == "validation":
        checkpoints.note_monitored(owner, datasets)
    return [owner.build_loader(dataset.config) for dataset in datasets]


def _check_the_module(owner: DatasetsMixin, stage: str) -> None:
    """Lightning is about to ask for a `dataloader_idx`, which is not what this user wants."""
    trainer = internals.trainer_of(owner)
    module = trainer and trainer.lightning_module
    step = getattr(module, f"{stage}_step", None)
    if step and not uses_mixin(module) and not takes_loader_index(step):
        problem = f"{type(module).__name__} gets several {stage} loaders, and cannot tell them apart"
        raise CfgkitError(problem, "make DatasetsMixin its first base class too")
