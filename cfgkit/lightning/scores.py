"""The names under which one validation's scores appear: each dataset's own, and the plain ones."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.datasets.items import Datasets, monitored_scores, weights_of
from cfgkit.errors import CfgkitError
from cfgkit.lightning.means import Means, samples_in_batch
from cfgkit.lightning.mixin_base import HasDatasets

_MEAN = "mean"
# By where Lightning shows them ("callback", "log" or "pbar"), then by dataset, then by plain name.
Values = dict[str, dict[str, dict[str, Any]]]


class Scores:
    """A step logs once, under the dataset's name. Logging takes longer than a small step does."""

    def __init__(self, module: Any, source: Any, datasets: Datasets) -> None:
        """`source` is the module or the datamodule that has built the loaders."""
        self._module, self._datasets = module, datasets
        self._plain_log = super(HasDatasets, module).log  # type: ignore[misc]
        self.separator = (
            module.metric_separator if module.metric_separator != "_" else source.metric_separator
        )
        self._logs_mean = module.log_mean or source.log_mean
        if self._logs_mean and _MEAN in datasets.names:
            raise CfgkitError(f"a dataset is named {_MEAN!r}, as the mean over all is", "rename the dataset")
        self._monitored = None if weights_of(datasets) else datasets.monitored
        self._logged: list[set[str]] = [set() for _ in datasets]
        # Names that the user has made distinct, as `add_dataloader_idx=False` asks of them.
        self._distinct: dict[str, set[int]] = defaultdict(set)
        self._means = Means()
        self._values: Values = defaultdict(lambda: defaultdict(dict))

    def prefix(self, index: int) -> str:
        return f"{self._datasets[index].name}{self.separator}"

    def log(self, index: int, name: str, value: Any, options: dict[str, Any], *, in_batch: bool) -> None:
        if options.get("add_dataloader_idx") is False:
            self._distinct[name].add(index)
        options["add_dataloader_idx"] = False
        self._logged[index].add(name)
        self._plain_log(self.prefix(index) + name, value, **options)
        if index == self._monitored and (options.get("on_step") or not in_batch):
            self._plain_log(name, value, **options)
        if (
            self._logs_mean
            and in_batch
            and options.get("on_epoch") is not False
            and not options.get("rank_zero_only")
        ):
            samples = options.get("batch_size") or samples_in_batch(self._module)
            self._means.count(name, self._datasets[index].name, samples)

    def replace(self, index: int, name: str, value: Any, options: dict[str, Any]) -> None:
        """For a value of the running hook. Lightning would take the mean of the two."""
        internals.forget_logged(self._module, self.prefix(index) + name)
        self._plain_log(self.prefix(index) + name, value, **options)

    def collect(self, index: int, loader: int | None) -> None:
        """Take over a dataset's values, while its metrics are in place."""
        prefix, dataset = self.prefix(index), self._datasets[index].name
        for place, values in internals.epoch_values(self._module, loader).items():
            for name in self._logged[index]:
                for key in (name, f"{name}_epoch"):
                    if prefix + key in values:
                        self._values[place][dataset][key] = values[prefix + key]

    def publish(self) -> None:
        """Show what has been collected under the plain names too."""
        trainer = self._module.trainer
        shown = {
            "callback": trainer.callback_metrics,
            "log": trainer.logged_metrics,
            "pbar": trainer.progress_bar_metrics,
        }
        for place, values in self._values.items():
            named = {
                f"{dataset}{self.separator}{key}": value
                for dataset in values
                for key, value in values[dataset].items()
            }
            plain = self._own_names(values) | monitored_scores(self._datasets, values)
            if clashes := sorted(named.keys() & plain.keys()):
                problem = "is both a dataset's metric and a plain one"
                raise CfgkitError(problem, "set metric_separator = '/', or rename one", key=clashes[0])
            shown[place].update(named | plain)
            if place == "log" and not trainer.sanity_checking:
                self._add_to_outputs(plain)

    def _own_names(self, values: dict[str, dict[str, Any]]) -> dict[str, Any]:
        owners = {
            name: self._datasets[min(each)].name for name, each in self._distinct.items() if len(each) == 1
        }
        return {
            key: values[owner][key]
            for name, owner in owners.items()
            for key in (name, f"{name}_epoch")
            if key in values.get(owner, ())
        }

    def _add_to_outputs(self, plain: dict[str, Any]) -> None:
        """Beside the monitored dataset's own values, or for an average, beside every dataset's."""
        outputs = internals.loader_outputs(self._module)
        for key, value in plain.items():
            own = None if self._monitored is None else self.prefix(self._monitored) + key
            for each in [each for each in outputs if own in each] or outputs:
                each[key] = value

    def log_means(self) -> None:
        """For `log_mean`, in which each sample counts equally."""
        if not self._logs_mean:
            return
        for name, mean in self._means.compute(self._module, self._values["callback"]):
            self._plain_log(f"{_MEAN}{self.separator}{name}", mean, sync_dist=True)

    @contextmanager
    def seen_as_the_only_one(self, index: int) -> Iterator[None]:
        """Inside, the plain names in `trainer.callback_metrics` have this dataset's values."""
        trainer = self._module.trainer
        prefixes = tuple(map(self.prefix, range(len(self._datasets))))
        earlier = [(shown, dict(shown)) for shown in (trainer.callback_metrics, trainer.logged_metrics)]
        for shown, values in earlier:
            for key in [
                key.removeprefix(each) for each in prefixes for key in values if key.startswith(each)
            ]:
                if prefixes[index] + key in values:
                    shown[key] = values[prefixes[index] + key]
        given = dict(earlier[0][0])
        try:
            yield
            logged = internals.epoch_values(self._module, None)["callback"]
            for key, value in earlier[0][0].items():  # what the hook has put there itself
                if value is not given.get(key) and key not in logged and not key.startswith(prefixes):
                    self._values["callback"][self._datasets[index].name][key] = value
        finally:
            for shown, values in earlier:
                for key in [key for key in shown if not key.startswith(prefixes) and key not in values]:
                    del shown[key]
                shown.update(values)

    def show_at_once(self, index: int, name: str) -> None:
        """For a hook that reads from `callback_metrics` what it has just logged."""
        shown = self._module.trainer.callback_metrics
        shown[name] = shown[self.prefix(index) + name]

    @contextmanager
    def seen_by_index(self, *, hide_others: bool) -> Iterator[None]:
        """Inside, `trainer.callback_metrics` has Lightning's names too, such as `loss/dataloader_idx_1`.

        With `hide_others`, a loop over it meets each score once, under that name.
        """
        trainer, values = self._module.trainer, self._values["callback"]
        shown, names = trainer.callback_metrics, self._datasets.names
        distinct = self._own_names(values)
        scores = [(index, key) for index, name in enumerate(names) for key in values.get(name, ())]
        added = {f"{key}/dataloader_idx_{index}": values[names[index]][key] for index, key in scores}
        hidden = {self.prefix(index) + key for index, key in scores}
        for index, key in scores:
            is_suffixed = len(names) > 1 and key not in distinct
            hidden.add(key if is_suffixed else f"{key}/dataloader_idx_{index}")
        view = _PartlyHidden(shown | added, hidden if hide_others else set())
        internals.set_callback_metrics(trainer, view)
        try:
            yield
        finally:
            shown.clear()
            shown.update((key, value) for key, value in dict.items(view) if key not in added)
            internals.set_callback_metrics(trainer, shown)


class _PartlyHidden(dict[str, Any]):
    """The hidden keys can be looked up, and a loop passes over them."""

    def __init__(self, values: dict[str, Any], hidden: set[str]) -> None:
        super().__init__(values)
        self._hidden = hidden

    def _shown(self) -> dict[str, Any]:
        return {key: value for key, value in super().items() if key not in self._hidden}

    def __iter__(self) -> Iterator[str]:
        return iter(self._shown())

    def keys(self) -> Any:
        return self._shown().keys()

    def values(self) -> Any:
        return self._shown().values()

    def items(self) -> Any:
        return self._shown().items()

    def __reduce__(self) -> tuple[Any, ...]:  # a copy for a checkpoint needs the monitored name
        return dict, (dict(super().items()),)
