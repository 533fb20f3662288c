"""Several validation and test sets in Lightning, for `lightning.pytorch` and `pytorch_lightning` alike."""

from cfgkit.lightning.mixin import DatasetsMixin
from cfgkit.lightning.settings import assign, find, has
from cfgkit.step_logs import wrap_training_step

__all__ = ["DatasetsMixin", "assign", "find", "has", "wrap_training_step"]
