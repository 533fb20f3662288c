"""Stopping where datasets would be mixed out of the mixin's reach: in callbacks, plain modules and files."""

from collections import defaultdict
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.errors import CfgkitError
from cfgkit.lightning.apart.holders import WHOLE, Cell, MetricState
from cfgkit.lightning.apart.snapshots import Snapshot, attributes_of, is_in_metric, path_of, roots_of
from cfgkit.lightning.hook_code import HookCode, code_of, overridden_hooks
from cfgkit.lightning.mixin_base import uses_mixin
from cfgkit.lightning.stages import batch_hooks, epoch_hooks

LOGGING = {"log", "log_dict", "log_metrics"}
_SCORING = {*LOGGING, "callback_metrics"}
_WRITING = {
    "write",
    "writelines",
    "write_text",
    "writerow",
    "writerows",
    "dump",
    "save",
    "savez",
    "savetxt",
    "to_csv",
}
_READING = {
    "read",
    "readlines",
    "read_text",
    "read_csv",
    "load",
    "loads",
    "loadtxt",
    "glob",
    "iterdir",
    "listdir",
}
_ABOUT_LOADERS = {
    "validation": {"num_val_batches", "num_sanity_val_batches", "val_dataloaders", "val_dataloader"},
    "test": {"num_test_batches", "test_dataloaders", "test_dataloader"},
}
_USE_THE_MIXIN = "make DatasetsMixin the module's first base class too"
_USE_THE_INDEX = "keep one for each dataloader_idx, or move it into the module"


class MixingWatch:
    """Watches the state of one callback, or of a module without the mixin."""

    def __init__(self, owner: Any, module: Any, batches: HookCode) -> None:
        self._owner, self._module, self._batches = owner, module, batches
        hooks = [
            code_of(owner, name)
            for name in overridden_hooks(type(owner))
            if "_batch_" not in name and not name.endswith("_step")
        ]
        self._scoring = [code for code in hooks if code.loaded & _SCORING]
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
            is_scored = any(code.names(attributes_of(cell)[-1]) for code in self._scoring)
            is_blind = not self._batches.tells_datasets_apart
            if len(writers) > 1 and is_blind and (is_in_metric(cell) or is_scored):
                self._refuse(cell)

    def end(self) -> None:
        """Hooks that use the index for something else may still feed all datasets to their only metrics."""
        cells = [cell for cell in self._writers if isinstance(cell[0], MetricState)]
        is_stock = all(type(holder.target).__module__.startswith("torchmetrics.") for holder, _ in cells)
        are_all_shared = all(len(self._writers[cell]) > 1 for cell in cells)
        if cells and is_stock and are_all_shared and "reset" not in self._batches.loaded:
            self._refuse(cells[0])

    def _refuse(self, cell: Cell) -> None:
        remedy = _USE_THE_MIXIN if self._owner is self._module else _USE_THE_INDEX
        raise CfgkitError(
            f"mixes the datasets {' and '.join(self._writers[cell])}", remedy, key=path_of(cell)
        )


def watches_for(module: Any, stage: str) -> list[MixingWatch]:
    owners = [*module.trainer.callbacks, *([] if uses_mixin(module) else [module])]
    codes = [(owner, code_of(owner, *batch_hooks(stage))) for owner in owners]
    return [
        MixingWatch(owner, module, code)
        for owner, code in codes
        # A module that uses the index may pool the datasets on purpose.
        if (code.loaded or code.stored or code.is_open)
        and not (owner is module and code.tells_datasets_apart)
    ]


def refuse_what_cannot_be_kept_apart(module: Any, stage: str) -> None:
    """For a module that is written for one loader, and gets several."""
    owner, end = type(module).__name__, f"on_{stage}_epoch_end"
    for hook in (*batch_hooks(stage), *epoch_hooks(stage)):
        code = code_of(module, hook)
        for name in sorted(code.loaded & _ABOUT_LOADERS[stage]) if not code.tells_datasets_apart else ():
            problem = f"{owner}.{hook} reads it as that of one loader, but it is about all datasets"
            raise CfgkitError(problem, "count in the step, or pick the entry by dataloader_idx", key=name)
    steps, ends = code_of(module, *batch_hooks(stage)), code_of(module, end)
    reads = ends.words & _READING or ("open" in ends.words and not ends.words & _WRITING)
    if steps.words & _WRITING and reads and ends.loaded & _SCORING and not steps.tells_datasets_apart:
        problem = "scores what the steps have written to a file, in which the datasets would be mixed"
        remedy = "collect in a list, or name the file by self.current_dataset.name and use each_dataset()"
        raise CfgkitError(problem, remedy, key=f"{owner}.{end}")


def refuse_metric_logged_for_several(module: Any) -> None:
    """Without the mixin, one object that is logged for two loaders gives the second the score of both."""
    loaders = defaultdict(set)
    for metric, loader in internals.logged_metric_objects(module):
        loaders[id(metric)].add(loader)
    for path, each in module.named_modules():
        if len(loaders.get(id(each), ())) > 1:
            raise CfgkitError("mixes the datasets", _USE_THE_MIXIN, key=f"{type(module).__name__}.{path}")
