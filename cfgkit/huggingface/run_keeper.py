"""A `Trainer` inside a run: results, the best checkpoint, and resuming."""

import functools
import os
from pathlib import Path
from typing import Any

from transformers import EarlyStoppingCallback, TrainerCallback

from cfgkit._compat import huggingface_internals as internals
from cfgkit.runs.checkpoints.training import Training
from cfgkit.runs.process import current

_CHECKPOINTS = "checkpoint-*"
_NO_RESULTS = ("_runtime", "_per_second", "_preparation_time", "num_input_tokens_seen")
_PASS_THE_CHECKPOINT = (
    "set `ckpt_path: ${cfgkit.checkpoint:'checkpoint-*'}` and pass it as resume_from_checkpoint, "
    "with the folder to start from as the resolver's second argument"
)


def record_run(trainer: Any) -> None:
    """Give the run this Trainer's results and best checkpoint. Outside a run, this does nothing."""
    if "huggingface" not in current.trainers():
        return
    keeper, train = _RunKeeper(trainer), trainer.train
    trainer.add_callback(keeper)

    @functools.wraps(train)
    def train_in_the_run(resume_from_checkpoint: Any = None, *args: Any, **options: Any) -> Any:
        # No callback is told where training starts from.
        keeper.start = keeper.choose(resume_from_checkpoint)
        return train(keeper.start, *args, **options)

    trainer.train = train_in_the_run


class _RunKeeper(TrainerCallback):
    def __init__(self, trainer: Any) -> None:
        self._trainer, self._training = trainer, Training(current.current_run())
        self._training.writes = trainer.is_world_process_zero()
        self.start: str | None = None
        self._saved_step: int | None = None
        self._is_training = self._is_done = False

    def choose(self, given: Any) -> str | None:
        """For True, the Trainer would take the newest folder, finished or not."""
        if given is True:
            return self._training.newest_in(Path(self._trainer.args.output_dir), _CHECKPOINTS)
        return str(given) if given else None

    def on_train_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        own = [(Path(args.output_dir), _CHECKPOINTS)]
        self._training.begin(self.start, state.global_step, own, _PASS_THE_CHECKPOINT, self._trainer.model)
        self._training.note_start(self._as_rank_0_says)
        self._saved_step, self._is_training = state.global_step, True
        if state.best_model_checkpoint and not os.path.exists(
            state.best_model_checkpoint
        ):  # the run was moved
            moved = os.path.join(args.output_dir, os.path.basename(state.best_model_checkpoint))
            state.best_model_checkpoint = moved if os.path.exists(moved) else state.best_model_checkpoint
        self._mark_the_best(args, state)
        if self._training.resumed and state.global_step >= args.max_steps > 0:
            self._is_done, self._trainer.get_batch_samples = True, self._no_batches
        saved: Any = state.stateful_callbacks.get("EarlyStoppingCallback") if self.start else None
        for stopper in self._stoppers() if isinstance(saved, dict) and self._training.resumed else ():
            stopper.early_stopping_patience_counter = saved["attributes"]["early_stopping_patience_counter"]

    def _no_batches(self, *args: Any) -> tuple[list[Any], None]:
        """A Trainer compares its step with `max_steps` only after it has taken one more."""
        self._trainer.control.should_training_stop = True
        return [], None

    def on_epoch_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if self._is_done:
            control.should_log = control.should_evaluate = control.should_save = False

    def _stoppers(self) -> list[Any]:
        return [
            each
            for each in self._trainer.callback_handler.callbacks
            if isinstance(each, EarlyStoppingCallback)
        ]

    def on_save(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._mark_the_best(args, state)
        if not self._training.keeps_a_spare:
            return
        # A Trainer always takes a step, so a restart has to come to an early stop again.
        left = [
            each.early_stopping_patience - each.early_stopping_patience_counter for each in self._stoppers()
        ]
        if min(left, default=1) <= 0:
            self._training.pin()
            return
        is_found = self._training.has_new_checkpoint() and not args.save_only_model
        if self._as_rank_0_says(is_found):
            self._saved_step = state.global_step
            if self._training.writes:
                self._training.spare.delete()
            if 1 in left:
                self._training.keep_the_newest()

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        """The last epoch's evaluation and saving come after its `on_epoch_end`."""
        if state.global_step == self._saved_step or not self._training.keeps_a_spare:
            return
        spare, wait = self._training.spare, self._trainer.accelerator.wait_for_everyone
        if self._training.writes:
            spare.clear_draft()
        wait()
        saved = internals.save_checkpoint(self._trainer, spare.draft)
        wait()
        if self._training.writes:
            spare.commit(saved)

    def _as_rank_0_says(self, answer: bool) -> bool:
        from accelerate.utils import broadcast_object_list  # type: ignore[import-untyped]

        return bool(broadcast_object_list([answer])[0])

    def on_train_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._mark_the_best(args, state)
        self._training.note_end()
        if self._is_done:
            self._is_done = False
            del self._trainer.get_batch_samples
        self._is_training = False

    def _mark_the_best(self, args: Any, state: Any) -> None:
        monitor, mode = _monitored(args)
        if monitor and state.best_metric is not None:
            self._training.mark_best(state.best_model_checkpoint, monitor, state.best_metric, mode)

    def on_evaluate(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        values = _results(others["metrics"])
        if all(key.startswith("test") for key in values):
            self._training.tested(values)
        else:
            self._training.validated(
                values, state.global_step if self._is_training else None, *_monitored(args)
            )

    def on_predict(self, args: Any, state: Any, control: Any, metrics: Any, **others: Any) -> None:
        self._training.tested(_results(metrics or {}))


def _results(metrics: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metrics.items() if key != "epoch" and not key.endswith(_NO_RESULTS)}


def _monitored(args: Any) -> tuple[str | None, str]:
    name = args.metric_for_best_model
    return name and f"eval_{name.removeprefix('eval_')}", "max" if args.greater_is_better else "min"
