"""What `expand_datasets` returns."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, overload

from omegaconf import DictConfig

from cfgkit.errors import CfgkitError

# The index of one dataset, or each dataset's weight in an average.
Monitored = int | dict[str, float]


class Dataset(NamedTuple):
    name: str
    config: DictConfig


class Datasets(Sequence[Dataset]):
    """The datasets of a section, in order, and what decides which model is best."""

    def __init__(self, items: Iterable[Dataset], monitored: Monitored = 0) -> None:
        self._items = tuple(items)
        self._monitored = monitored

    @property
    def names(self) -> list[str]:
        return [item.name for item in self._items]

    @property
    def monitored(self) -> int:
        """The index of the monitored dataset. An average has none, and the first must not pass for it."""
        if isinstance(self._monitored, dict):
            problem = f"{describe_monitored(self)} is monitored, and no single dataset"
            raise CfgkitError(problem, "take the score from datasets.combine(scores)")
        return self._monitored

    def combine(self, scores: Mapping[str, Mapping[str, Any]], separator: str = "_") -> dict[str, Any]:
        """From `{"a": {"f1": …}, "b": {"f1": …}}`, the scores `a_f1`, `b_f1` and the monitored `f1`."""
        if set(scores) != set(self.names) or not all(isinstance(each, Mapping) for each in scores.values()):
            problem = f"got scores for {', '.join(map(repr, scores)) or 'no dataset'}"
            raise CfgkitError(problem, f"give one dict of scores for each of {self.names}")
        combined = monitored_scores(self, scores)
        for name in self.names:
            for key, value in scores[name].items():
                if (named := f"{name}{separator}{key}") in combined:
                    raise CfgkitError(f"two scores would be named {named!r}", "pass separator='/'")
                combined[named] = value
        return combined

    @overload
    def __getitem__(self, index: int) -> Dataset: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Dataset]: ...
    def __getitem__(self, index: int | slice) -> Dataset | Sequence[Dataset]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"Datasets({self.names}, monitored={self._monitored})"

    def __str__(self) -> str:
        return f"{', '.join(self.names)} (monitored: {describe_monitored(self)})"


def weights_of(datasets: Datasets) -> dict[str, float] | None:
    """None unless an average is monitored."""
    return datasets._monitored if isinstance(datasets._monitored, dict) else None


def describe_monitored(datasets: Datasets) -> str:
    """The same text for the same score, whatever the order of the list. Checkpoints hold it."""
    if (weights := weights_of(datasets)) is None:
        return datasets[datasets.monitored].name
    counting = {name: weights[name] for name in sorted(weights) if weights[name]}
    if len(set(counting.values())) == 1:
        return f"the mean of {', '.join(counting)}"
    total = sum(counting.values())
    return f"the mean of {', '.join(f'{name} ({weight / total:.2%})' for name, weight in counting.items())}"


def monitored_scores(datasets: Datasets, scores: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """What the plain names stand for. A score is averaged over the datasets that have it."""
    if (weights := weights_of(datasets)) is None:
        return dict(scores.get(datasets[datasets.monitored].name, {}))
    terms: dict[str, list[tuple[float, Any]]] = {}
    for name, weight in weights.items():
        for key, value in scores.get(name, {}).items():
            if weight and (isinstance(value, Real) or getattr(value, "shape", None) in ((), (1,))):
                terms.setdefault(key, []).append((weight, value))
    return {
        key: sum(weight * value for weight, value in pairs) / sum(weight for weight, _ in pairs)
        for key, pairs in terms.items()
    }
