"""One validation or test of a module with the mixin, from its first hook to its last."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from torchmetrics import Metric

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Dataset, Datasets, weights_of
from cfgkit.lightning.apart.holders import Cell
from cfgkit.lightning.apart.module_code import ModuleCode
from cfgkit.lightning.apart.random_state import way_back_to_now
from cfgkit.lightning.apart.rates import Logged, corrected_rates, learning_rates
from cfgkit.lightning.apart.saved_files import SavedFiles
from cfgkit.lightning.apart.saving import restore_states
from cfgkit.lightning.apart.separation import Separation
from cfgkit.lightning.apart.side_effects import SideEffects
from cfgkit.lightning.apart.snapshots import attributes_of, is_in_metric, lineage
from cfgkit.lightning.hook_code import HookCode, code_of
from cfgkit.lightning.mixing import LOGGING, refuse_what_cannot_be_kept_apart
from cfgkit.lightning.scores import Scores

_LOGGED_VALUES = {"callback_metrics", "logged_metrics"}


class Evaluation:
    def __init__(
        self,
        module: Any,
        source: Any,
        stage: str,
        datasets: Datasets,
        separations: dict[str, Separation],
        resumed_states: dict[str, dict[str, Any]],
        monitored_files: set[str],
    ) -> None:
        """The last three are the module's own, and outlast this loop."""
        self._monitored_files = monitored_files
        self._module, self._datasets, self._code = module, datasets, ModuleCode(module, stage)
        self._scores = Scores(module, source, datasets)
        # The dataset whose state the module shows, and whose name `log` uses.
        self.current: int | None = None
        self._in_batches = False
        self._is_for_several = self._code.is_for_several
        self._loops_itself = "each_dataset" in self._code.ends.loaded
        # Lightning resets these when the loop ends. Each has its attribute's path.
        self._logged_metrics: dict[int, tuple[Any, str | None]] = {}
        self._logged_for_the_epoch: set[int] = set()
        self._logged_by_the_hook: list[Logged] = []
        self._with_batches: set[int] = set()
        # The random generators as the first batch found them (None), and as each dataset left them.
        self._chance: dict[int | None, Callable[[], None]] = {}
        if len(datasets) > 1 and not self._is_for_several:
            refuse_what_cannot_be_kept_apart(module, stage)
        weights = weights_of(datasets)
        self.monitors_an_average = bool(weights)
        self._last = (
            datasets.names.index(max(weights, key=weights.__getitem__)) if weights else datasets.monitored
        )
        code = self._code
        self._separation = separations.setdefault(
            stage, Separation(code.snapshot, code.is_read, code.outside, code.replaced_outside())
        )
        self._separation.shows_sole_writers |= self._is_for_several
        self._separation.begin(datasets.names, datasets[self._last].name)
        if stage == "validation" and resumed_states:
            restore_states(self._separation, dict(resumed_states))
            resumed_states.clear()

    def current_dataset(self) -> Dataset | None:
        if self._in_batches and internals.running_hook(self._module) in ("validation_step", "test_step"):
            self._is_for_several = self._separation.shows_sole_writers = True  # by way of other code
        return None if self.current is None else self._datasets[self.current]

    def enter(self, index: int) -> None:
        """A batch of this dataset is next."""
        if index == self.current:
            return
        if self._in_batches:
            self._leave()
            self._draw_as_after(None)
        else:
            self._separation.share()
            self._separation.check_carried()
            self._chance[None] = way_back_to_now()
        self._with_batches.add(index)
        self._in_batches, self.current = True, index
        self._separation.show(self._datasets[index].name)

    def _leave(self) -> None:
        if (index := self.current) is not None:
            self._scores.collect(index, index if len(self._datasets) > 1 else None)
            self._separation.claim(self._datasets[index].name, self._is_apart_in_batches)
            if index not in self._chance or index == len(self._datasets) - 1:
                self.note_chance(index)

    def note_chance(self, index: int) -> None:
        """After a dataset's last batch, since the next loader draws a seed before its first is announced."""
        self._chance[index] = way_back_to_now()

    def _draw_as_after(self, index: int | None) -> None:
        if not self._is_for_several and index in self._chance:
            self._chance[index]()

    def _is_apart_in_batches(self, cell: Cell) -> bool:
        if not self._is_for_several:
            return not self._code.is_kept_by_the_module(cell)
        # A metric that is logged under a dataset's name, or read in `each_dataset()`, is that dataset's.
        is_logged = any(id(holder.target) in self._logged_for_the_epoch for holder, _ in lineage(cell))
        return is_in_metric(cell) and (is_logged or self._loops_itself)

    def end_batches(self) -> None:
        self._leave()
        self._draw_as_after(self._last)
        self._in_batches, self.current = False, None
        self._separation.show(None)
        self._scores.publish()
        if not self._module.trainer.sanity_checking:
            self._scores.log_means()

    def log(self, index: int, name: str, value: Any, options: dict[str, Any]) -> None:
        if isinstance(value, Metric):
            if id(value) not in self._logged_metrics:
                path = next((path for path, each in self._module.named_modules() if each is value), None)
                self._logged_metrics[id(value)] = value, path
            if options.get("on_epoch") is not False:
                self._logged_for_the_epoch.add(id(value))
            if not self._in_batches:
                value = value.compute()  # Lightning would do so later, when another dataset is shown
            elif not options.get("metric_attribute"):
                # Lightning looks a metric up among those it saw first, and a step may have made this one.
                options["metric_attribute"] = self._logged_metrics[id(value)][1]
        self._scores.log(index, name, value, options, in_batch=self._in_batches)
        if not self._in_batches:
            self._logged_by_the_hook.append(Logged(index, name, value, options))
            if self._code.ends.loaded & _LOGGED_VALUES:
                self._scores.show_at_once(index, name)

    def run_hook(self, name: str, hook: Callable[[], Any]) -> None:
        """One of the hooks before and after the batches. It runs once for each dataset where it has to."""
        code = code_of(self._module, name)
        if code.loaded or code.stored or code.variables or code.is_open:
            self._separation.share()
        if self._runs_for_each(name, code):
            self._run_for_each(name, code, hook)
        else:
            with self._seen_by_index(code):
                hook()

    def _seen_by_index(self, code: HookCode) -> AbstractContextManager[None]:
        if not (self._is_for_several or code.names_a_loader):
            return nullcontext()
        knows_names = bool({"each_dataset", "current_dataset"} & self._code.hooks.loaded)
        return self._scores.seen_by_index(hide_others=bool(code.loaded & LOGGING) and not knows_names)

    def _runs_for_each(self, name: str, code: HookCode) -> bool:
        if self._is_for_several or "each_dataset" in code.loaded:
            return False
        if not name.endswith("_epoch_end"):
            return any(code.uses_getattr or code.names(each) for each in self._separation.differing())
        derives_scores = code.loaded & _LOGGED_VALUES and code.loaded & {"log", "log_dict"}
        return bool(derives_scores) or any(
            map(code.may_reach, self._separation.written | self._code.collected())
        )

    def _run_for_each(self, name: str, code: HookCode, hook: Callable[[], Any]) -> None:
        effects = SideEffects(self._module, name, self._datasets, self._separation.snapshot.stepped)
        self._logged_by_the_hook, rates = [], learning_rates(self._module.trainer)
        with SavedFiles(self._module, self._monitored_files) as files:
            for index in sorted(range(len(self._datasets)), key=lambda index: index == self._last):
                if name.endswith("_end") and index not in self._with_batches:
                    continue  # as Lightning leaves out the validation of one empty loader
                if name.endswith("_epoch_end"):
                    self._draw_as_after(index)
                dataset, is_last = self._datasets[index].name, index == self._last
                prefix = None if code.tells_datasets_apart else self._scores.prefix(index)
                with (
                    self._inside(index, lambda cell: True),
                    self._seen_by_index(code),
                    effects.allowed(dataset) if is_last else effects.withheld(dataset, prefix),
                    files.watching(is_monitored=is_last) if prefix else nullcontext(),
                ):
                    hook()
        stepped = learning_rates(self._module.trainer)
        for each in corrected_rates(self._logged_by_the_hook, self._last, rates, stepped):
            self._scores.replace(*each)
        self._after_each()

    def each_dataset(self) -> Iterator[Dataset]:
        if self.current is not None:  # the hook runs for each already
            yield self._datasets[self.current]
            return
        separation = self._separation
        separation.share()
        written = set(separation.written)
        try:
            for index, dataset in enumerate(self._datasets):
                # What else the loop writes, such as a table of all scores, is the user's own to share.
                with self._inside(
                    index,
                    lambda cell: (
                        is_in_metric(cell)
                        or (not self._is_for_several and attributes_of(cell)[-1] in written)
                    ),
                    as_the_only_one=False,
                ):
                    yield dataset
        finally:
            self._after_each()

    @contextmanager
    def _inside(
        self, index: int, is_apart: Callable[[Cell], bool], *, as_the_only_one: bool = True
    ) -> Iterator[None]:
        name, self.current = self._datasets[index].name, index
        self._separation.show(name)
        try:
            with self._scores.seen_as_the_only_one(index) if as_the_only_one else nullcontext():
                yield
        finally:
            self.current = None
            self._separation.claim(name, is_apart)

    def _after_each(self) -> None:
        self._separation.show(None)
        if (internals.running_hook(self._module) or "").endswith("_epoch_end"):
            for index in range(len(self._datasets)):
                self._scores.collect(index, None)
            self._scores.publish()

    def end(self) -> None:
        self._separation.share()
        self._separation.reset_for_all(metric for metric, _ in self._logged_metrics.values())
        self._separation.end()

    def abandon(self) -> None:
        """After an exception, the module shows the monitored dataset's state again."""
        if self.current is not None:
            self._separation.claim(self._datasets[self.current].name, self._is_apart_in_batches)
        self._separation.show(None)
