"""What a Trainer's own callbacks know about scores and time, and how that outlasts a restart."""

import os
from typing import Any

from cfgkit._compat import lightning_internals as internals


def _of_kind(trainer: Any, name: str) -> list[Any]:
    kind = getattr(internals.package_of(trainer).callbacks, name)
    return [each for each in trainer.callbacks if isinstance(each, kind)]


def savers(trainer: Any) -> list[Any]:
    return _of_kind(trainer, "ModelCheckpoint")


def monitored(trainer: Any) -> tuple[str | None, str]:
    """The metric that decides what is best, and "min" or "max"."""
    judges = [*savers(trainer), *trainer.early_stopping_callbacks]
    return next(((each.monitor, each.mode) for each in judges if each.monitor), (None, "min"))


def _has_a_goal(trainer: Any) -> bool:
    """Without one, `max_time` is how long the whole training lasts."""
    return trainer.max_steps > 0 or (trainer.max_epochs or -1) > 0


def is_out_of_time(trainer: Any, whole_epochs: int) -> bool:
    """Whether `max_time` stops the training short of its goal."""
    is_late = any(
        (left := each.time_remaining()) is not None and left <= 0 for each in _of_kind(trainer, "Timer")
    )
    is_done = 0 < trainer.max_steps <= trainer.global_step or 0 < (trainer.max_epochs or -1) <= whole_epochs
    must_go_on = trainer.global_step < (trainer.min_steps or 0) or whole_epochs < (trainer.min_epochs or 0)
    return is_late and _has_a_goal(trainer) and not is_done and not must_go_on


def give_the_time_afresh(trainer: Any, checkpoint: dict[str, Any]) -> None:
    for timer in _of_kind(trainer, "Timer") if _has_a_goal(trainer) else ():
        if state := checkpoint.get("callbacks", {}).get(timer.state_key):
            state["time_elapsed"] = dict.fromkeys(state["time_elapsed"], 0)


def follow_moved_checkpoints(trainer: Any, checkpoint: dict[str, Any]) -> None:
    """ModelCheckpoint forgets its best score if its folder has another path."""
    for saver in savers(trainer):
        state = checkpoint.get("callbacks", {}).get(saver.state_key) or {}
        old, new = state.get("dirpath"), saver.dirpath

        def moved(path: Any, old: Any = old, new: Any = new) -> Any:
            return path.replace(str(old), str(new), 1) if isinstance(path, str) else path

        if old and new and old != new and os.path.exists(moved(state.get("best_model_path") or "")):
            state.update({key: moved(value) for key, value in state.items() if key.endswith("path")})
            state["best_k_models"] = {moved(path): score for path, score in state["best_k_models"].items()}
