"""Stopping where datasets would be mixed by code that the mixin does not run: callbacks and plain modules."""

from collections import defaultdict
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Datasets, weights_of
from cfgkit.errors import CfgkitError
from cfgkit.lightning.apart.holders import WHOLE, Cell, MetricState
from cfgkit.lightning.apart.snapshots import Snapshot, attributes_of, path_of, roots_of
from cfgkit.lightning.hook_code import code_of
from cfgkit.lightning.state import batch_hooks, epoch_hooks, state_of, uses_mixin

_LOGGING = {"log", "log_dict", "log_metrics"}
_USE_THE_MIXIN = "make DatasetsMixin the module's first base class too"
_USE_THE_INDEX = "keep one for each dataloader_idx, or move it into the module"


class MixingWatch:
    """Watches the state of one callback or module whose batch hooks do not tell the datasets apart."""

    def __init__(self, owner: Any, module: Any, stage: str) -> None:
        self._owner, self._module = owner, module
        self._ends = code_of(owner, *epoch_hooks(stage)[2:])
        self._writers: dict[Cell, list[str]] = defaultdict(list)
        self._snapshot = self._take_snapshot()

    def _take_snapshot(self) -> Snapshot:
        return Snapshot(roots_of(self._owner, type(self._owner).__name__), left_out=[self._module])

    def leave(self, dataset: str) -> None:
        earlier, self._snapshot = self._snapshot, self._take_snapshot()
        made = [
            each
            for each in self._snapshot.contents.keys() - earlier.contents.keys()
            if isinstance(each, MetricState)
        ]
        cells = [change.cell for change in earlier.changes()]
        for cell in [*cells, *((each, WHOLE) for each in made if each.target.update_called)]:
            writers = self._writers[cell]
            writers.append(dataset)
            is_scored = self._ends.loaded & _LOGGING and self._ends.names(attributes_of(cell)[-1])
            if len(writers) > 1 and (isinstance(cell[0], MetricState) or is_scored):
                remedy = _USE_THE_MIXIN if self._owner is self._module else _USE_THE_INDEX
                raise CfgkitError(f"mixes the datasets {' and '.join(writers)}", remedy, key=path_of(cell))


def watches_for(module: Any, stage: str) -> list[MixingWatch]:
    owners = [*module.trainer.callbacks, *([] if uses_mixin(module) else [module])]
    codes = [(owner, code_of(owner, *batch_hooks(stage))) for owner in owners]
    return [
        MixingWatch(owner, module, stage)
        for owner, code in codes
        if (code.loaded or code.stored or code.is_open) and not code.tells_datasets_apart
    ]


def refuse_metric_logged_for_several(module: Any) -> None:
    """Without the mixin, one object that is logged for two loaders gives the second the score of both."""
    loaders = defaultdict(set)
    for metric, loader in internals.logged_metric_objects(module):
        loaders[id(metric)].add(loader)
    for path, each in module.named_modules():
        if len(loaders.get(id(each), ())) > 1:
            raise CfgkitError("mixes the datasets", _USE_THE_MIXIN, key=f"{type(module).__name__}.{path}")


def refuse_one_dataset_as_the_mean(module: Any, name: str) -> None:
    """`name` is logged by an epoch's end that runs once, and so sees one dataset's state."""
    trainer, hook = module.trainer, internals.running_hook(module) or ""
    stage = "test" if trainer.testing else "validation"
    separation = state_of(module).separations.get(stage)
    owners = [each for each in (module, trainer.datamodule) if uses_mixin(each)]
    datasets: Datasets | None = next(filter(None, (state_of(each).built.get(stage) for each in owners)), None)
    if separation is None or datasets is None or not weights_of(datasets):
        return
    for owner in (module, *trainer.callbacks):
        code = code_of(owner, hook)
        is_run_for_each = owner is module and hook == f"on_{stage}_epoch_end"
        if code.loaded & _LOGGING and not is_run_for_each:
            for attribute in sorted(separation.differing() & code.loaded):
                raise CfgkitError(
                    f"{type(owner).__name__}.{hook} reads one dataset's, so {name!r} would not be the mean",
                    f"log it in the module's on_{stage}_epoch_end",
                    key=attribute,
                )
