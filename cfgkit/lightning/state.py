"""What `DatasetsMixin` remembers about a module or a datamodule."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cfgkit.datasets.items import Datasets
from cfgkit.lightning.hooks import BatchCalls

if TYPE_CHECKING:
    from cfgkit.lightning.apart.separation import Separation
    from cfgkit.lightning.evaluation import Evaluation


@dataclass
class MixinState:
    # These three are by stage. The datasets whose loaders this object built:
    built: dict[str, Datasets] = field(default_factory=dict)
    # A section and its datasets, for a process that is spawned and so lacks the job's config:
    expanded: dict[str, tuple[Any, Datasets]] = field(default_factory=dict)
    separations: dict[str, "Separation"] = field(default_factory=dict)
    evaluation: "Evaluation | None" = None
    # Whether a hook is running, so that a further call is the user's own, such as one to `super()`.
    in_hook: bool = False
    has_built_a_loader: bool = False
    calls: BatchCalls = field(default_factory=BatchCalls)
    # What `fit` monitors, and whether that has just come from a checkpoint, as the datasets' states may.
    monitored: str | None = None
    resumed: bool = False
    resumed_states: dict[str, dict[str, Any]] = field(default_factory=dict)
    # What the monitored datasets are made of, since two can have one name.
    origins: dict[str, list[str]] = field(default_factory=dict)
    # The files that hooks have written for the monitored dataset.
    monitored_files: set[str] = field(default_factory=set)

    def __getstate__(self) -> dict[str, Any]:
        """The rest refers to this process's objects and code."""
        return {name: getattr(self, name) for name in ("built", "expanded", "monitored")}

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(vars(MixinState()), **values if "expanded" in values else {})  # or cfgkit 0.1's


def state_of(owner: Any) -> MixinState:
    if "_cfgkit_state" not in vars(owner):  # the mixin has no `__init__`, which a subclass could skip
        vars(owner)["_cfgkit_state"] = MixinState()
    state: MixinState = vars(owner)["_cfgkit_state"]
    return state
