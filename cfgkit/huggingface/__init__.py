"""For Hugging Face's `Trainer`. See `docs/other-trainers.md`."""

from cfgkit.huggingface.evaluation_sets import monitor_datasets
from cfgkit.huggingface.run_keeper import record_run

__all__ = ["monitor_datasets", "record_run"]
