"""The callback through which the mixin follows a Trainer's validation and test loops."""

from contextlib import suppress
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Datasets
from cfgkit.errors import CfgkitError
from cfgkit.lightning.callback_classes import as_callback
from cfgkit.lightning.evaluation import Evaluation
from cfgkit.lightning.mixin_base import uses_mixin
from cfgkit.lightning.mixing import MixingWatch, refuse_metric_logged_for_several, watches_for
from cfgkit.lightning.stages import stage_of
from cfgkit.lightning.state import state_of


def watch(trainer: Any) -> "DatasetsWatcher":
    """It comes first, so that the other callbacks see the right dataset and the plain names."""
    place = internals.first_free_place(trainer)
    if not any(isinstance(each, DatasetsWatcher) for each in trainer.callbacks[place : place + 1]):
        trainer.callbacks = [each for each in trainer.callbacks if not isinstance(each, DatasetsWatcher)]
        trainer.callbacks.insert(place, as_callback(DatasetsWatcher, internals.package_of(trainer).__name__))
    watcher: DatasetsWatcher = trainer.callbacks[place]
    return watcher


class DatasetsWatcher:
    def __init__(self) -> None:
        self._datasets: Datasets | None = None
        self._loader: int | None = None
        self._watches: list[MixingWatch] = []

    def on_validation_start(self, trainer: Any, module: Any) -> None:
        source, stage = internals.loader_source(module), stage_of(trainer)
        # Loaders that were handed to the Trainer have no names.
        datasets = self._datasets = state_of(source).built.get(stage) if uses_mixin(source) else None
        self._loader = None
        if datasets is None:
            return
        if (count := internals.loader_count(module)) != len(datasets):
            problem = f"{count} {stage} loaders for {len(datasets)} datasets would get the wrong names"
            raise CfgkitError(problem, "return one loader from build_loader, and leave the list as it is")
        if uses_mixin(module):
            internals.forget_logged_names(module)
            state = state_of(module)
            state.evaluation = Evaluation(
                module,
                source,
                stage,
                datasets,
                state.separations,
                state.resumed_states,
                state.monitored_files,
            )

    def on_validation_batch_start(
        self, trainer: Any, module: Any, batch: Any, batch_idx: int, dataloader_idx: int = 0
    ) -> None:
        if dataloader_idx == self._loader or self._datasets is None:
            return
        if self._loader is None and len(self._datasets) > 1:
            self._watches = watches_for(module, stage_of(trainer))
        self._leave_loader()
        self._loader = dataloader_idx
        if evaluation := _evaluation_of(module):
            evaluation.enter(dataloader_idx)

    def on_validation_batch_end(
        self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int, dataloader_idx: int = 0
    ) -> None:
        evaluation = _evaluation_of(module)
        if evaluation and internals.is_last_batch(module, dataloader_idx, batch_idx):
            evaluation.note_chance(dataloader_idx)

    def _leave_loader(self) -> None:
        if self._datasets is not None and self._loader is not None:
            for each in self._watches:
                each.leave(self._datasets[self._loader].name)

    def on_validation_epoch_end(self, trainer: Any, module: Any) -> None:
        self._leave_loader()
        for each in self._watches:
            each.end()
        if evaluation := _evaluation_of(module):
            evaluation.end_batches()
        elif self._datasets is not None:
            refuse_metric_logged_for_several(module)
        self._datasets, self._watches = None, []

    def on_exception(self, trainer: Any, module: Any, exception: BaseException) -> None:
        self._datasets, self._watches = None, []
        if evaluation := _evaluation_of(module):
            state_of(module).evaluation = None
            with suppress(CfgkitError):  # the first error is the one to show
                evaluation.abandon()

    on_test_start = on_validation_start
    on_test_batch_start = on_validation_batch_start
    on_test_batch_end = on_validation_batch_end
    on_test_epoch_end = on_validation_epoch_end


def _evaluation_of(module: Any) -> Evaluation | None:
    return state_of(module).evaluation if uses_mixin(module) else None
