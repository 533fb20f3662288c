"""What `expand_datasets` returns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, overload

from omegaconf import DictConfig


class Dataset(NamedTuple):
    name: str
    config: DictConfig


class Datasets(Sequence[Dataset]):
    """The datasets of a section, in order. `monitored` is the index of the one that counts."""

    def __init__(self, items: Iterable[Dataset], monitored: int = 0) -> None:
        self._items = tuple(items)
        self.monitored = monitored

    @property
    def names(self) -> list[str]:
        return [item.name for item in self._items]

    @overload
    def __getitem__(self, index: int) -> Dataset: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Dataset]: ...
    def __getitem__(self, index: int | slice) -> Dataset | Sequence[Dataset]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"Datasets({self.names}, monitored={self.monitored})"

    def __str__(self) -> str:
        return f"{', '.join(self.names)} (monitored: {self[self.monitored].name})"
