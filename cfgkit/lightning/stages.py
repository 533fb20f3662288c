"""The two stages that have datasets, and the names of their hooks."""

from typing import Any

STAGES = ("validation", "test")
TRANSFER_HOOKS = ("on_before_batch_transfer", "transfer_batch_to_device", "on_after_batch_transfer")


def stage_of(trainer: Any) -> str:
    return "test" if trainer.testing else "validation"


def batch_hooks(stage: str) -> tuple[str, str, str]:
    return f"{stage}_step", f"on_{stage}_batch_start", f"on_{stage}_batch_end"


def epoch_hooks(stage: str) -> tuple[str, str, str, str]:
    """In the order in which Lightning calls them."""
    return f"on_{stage}_start", f"on_{stage}_epoch_start", f"on_{stage}_epoch_end", f"on_{stage}_end"


def index_position(hook: str) -> int:
    """Of the loader's index among the arguments of a module's hook."""
    return 3 if hook.endswith("_end") else 1 if hook.endswith("_batch_transfer") else 2
