"""What `DatasetsMixin` remembers about a module or a datamodule."""

from dataclasses import dataclass, field
from typing import Any

from cfgkit.datasets.items import Datasets
from cfgkit.lightning.hooks import BatchCalls
from cfgkit.lightning.means import Means
from cfgkit.lightning.metric_copies import MetricCopies


@dataclass
class MixinState:
    # The datasets whose loaders this object built, under "validation" and "test".
    built: dict[str, Datasets] = field(default_factory=dict)
    # By whether the Trainer is testing, and the dataset's name.
    copies: dict[tuple[bool, str], MetricCopies] = field(default_factory=dict)
    # The indexes of the datasets that this epoch has reached.
    entered: set[int] = field(default_factory=set)
    means: Means = field(default_factory=Means)
    # The dataset whose metrics are in place, in a step or in `each_dataset()`.
    inside: tuple[Datasets, int] | None = None
    # Whether a hook is running, so that a further call is the user's own, such as one to `super()`.
    in_hook: bool = False
    calls: BatchCalls = field(default_factory=BatchCalls)
    # The dataset that `fit` monitors, and whether that name has just come from a checkpoint.
    monitored: str | None = None
    resumed: bool = False


class HasDatasets:
    """The base of `DatasetsMixin`, by which the modules that it imports can recognise it."""


def uses_mixin(owner: Any) -> bool:
    return isinstance(owner, HasDatasets)


def state_of(owner: Any) -> MixinState:
    if "_cfgkit_state" not in vars(owner):  # the mixin has no `__init__`, which a subclass could skip
        vars(owner)["_cfgkit_state"] = MixinState()
    state: MixinState = vars(owner)["_cfgkit_state"]
    return state
