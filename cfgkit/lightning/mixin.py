"""`DatasetsMixin`: one loader for each dataset, and metrics under the datasets' names."""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Dataset
from cfgkit.errors import CfgkitError
from cfgkit.lightning import checkpoints, loaders
from cfgkit.lightning.hooks import defines, surround
from cfgkit.lightning.loops import on_batch, on_epoch_hook, on_transfer
from cfgkit.lightning.mixin_base import HasDatasets
from cfgkit.lightning.stages import STAGES, TRANSFER_HOOKS, batch_hooks, epoch_hooks
from cfgkit.lightning.state import state_of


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
        if cls.build_loader is not DatasetsMixin.build_loader:
            surround(cls, "build_loader", loaders.on_build_loader)
        for stage, hook in loaders.LOADER_HOOKS.items():
            if getattr(cls, hook) is not getattr(DatasetsMixin, hook):
                surround(cls, hook, partial(loaders.on_own_loader_hook, stage))
        if not hasattr(cls, "on_validation_start"):  # a datamodule
            return
        unused = getattr(cls, "__jit_unused_properties__", [])  # TorchScript compiles every other property
        cls.__jit_unused_properties__ = [*unused, "current_dataset"]  # type: ignore[attr-defined]
        for stage in STAGES:
            for hook in filter(partial(defines, cls), batch_hooks(stage)):
                surround(cls, hook, partial(on_batch, hook))
            for hook in epoch_hooks(stage):
                surround(cls, hook, partial(on_epoch_hook, hook))
        for hook in filter(partial(defines, cls), TRANSFER_HOOKS):
            surround(cls, hook, partial(on_transfer, hook))
        surround(cls, "on_save_checkpoint", checkpoints.on_save)
        surround(cls, "on_load_checkpoint", checkpoints.on_load)

    def __reduce_ex__(self, protocol: Any) -> Any:
        loaders.expand_for_other_processes(self)
        return super().__reduce_ex__(protocol)

    def build_loader(self, config: DictConfig) -> Any:
        """One loader from one dataset's config."""
        raise CfgkitError(f"{type(self).__name__} cannot build a loader", "define build_loader(self, config)")

    def val_dataloader(self) -> Any:
        return loaders.build_loaders(self, "validation", needs_section=_builds_loaders(self))

    def test_dataloader(self) -> Any:
        return loaders.build_loaders(self, "test", needs_section=_builds_loaders(self))

    @property
    def current_dataset(self) -> Dataset | None:
        """The dataset that a validation or test hook is working on, with `.name` and `.config`."""
        evaluation = state_of(self).evaluation
        return evaluation.current_dataset() if evaluation else None

    def each_dataset(self) -> Iterator[Dataset]:
        """At an epoch's end: go through the datasets, with `log` and the metrics as in their steps."""
        if internals.running_hook(self) not in [f"on_{stage}_epoch_end" for stage in STAGES]:
            problem = "each_dataset() was called outside the end of an epoch"
            raise CfgkitError(problem, "call it in on_validation_epoch_end or on_test_epoch_end")
        if (evaluation := state_of(self).evaluation) is None:
            raise CfgkitError("these loaders have no names", "let DatasetsMixin build them")
        yield from evaluation.each_dataset()

    def log(self, name: str, value: Any, *args: Any, **options: Any) -> None:
        """Lightning's `log`, with the dataset's name in front."""
        state, plain = state_of(self), super().log  # type: ignore[misc]
        if state.evaluation and state.evaluation.current is not None:
            if args:
                options.update(zip(list(inspect.signature(plain).parameters)[2:], args, strict=False))
            state.evaluation.log(state.evaluation.current, name, value, options)
            return
        if state.separations and (internals.running_hook(self) or "").endswith("_epoch_end"):
            from cfgkit.lightning.false_means import refuse_one_dataset_as_the_mean  # it needs torch

            refuse_one_dataset_as_the_mean(self, name)
        plain(name, value, *args, **options)


def _builds_loaders(owner: DatasetsMixin) -> bool:
    return type(owner).build_loader is not DatasetsMixin.build_loader
