"""The one use of transformers' private API. `tests/with_torch/test_killed_jobs.py` runs it."""

import copy
from pathlib import Path
from typing import Any


def save_checkpoint(trainer: Any, folder: Path) -> Path:
    """A whole checkpoint below `folder`, which the Trainer neither counts, uploads nor takes for its best."""
    arguments, state = trainer.args, trainer.state
    trainer.args, trainer.state = copy.copy(arguments), copy.deepcopy(state)
    vars(trainer.args).update(
        output_dir=str(folder), push_to_hub=False, save_only_model=False, save_strategy="no"
    )
    try:
        trainer._save_checkpoint(trainer.model_wrapped, trial=None)
    finally:
        state.total_flos = trainer.state.total_flos
        trainer.args, trainer.state = arguments, state
    return folder / f"checkpoint-{state.global_step}"
