"""The callback that a Trainer gets inside a run: results, the best checkpoint, and resuming."""

import logging
import os
from functools import partial
from pathlib import Path
from typing import Any

from cfgkit._compat import lightning_internals as internals
from cfgkit.errors import CfgkitError, printable
from cfgkit.lightning import restoring
from cfgkit.plumbing.wording import first_line
from cfgkit.runs.checkpoints.best import is_inside
from cfgkit.runs.checkpoints.training import Training
from cfgkit.runs.process.current import current_run, take_reports
from cfgkit.runs.record import notes

log = logging.getLogger("cfgkit")
_PASS_THE_CHECKPOINT = (
    "set `ckpt_path: ${cfgkit.checkpoint:'**/*.ckpt'}` and pass it to trainer.fit, "
    "with the file to start from as the resolver's second argument"
)


class RunKeeper:
    def __init__(self) -> None:
        self._training = Training(current_run())
        self._shown: dict[str, Any] = {}
        self._is_training = self._is_short = False
        self._saved_step: int | None = None  # of the user's last whole checkpoint
        self._validated: set[str] = set()
        self._loaded_step = 0

    def __deepcopy__(self, memo: Any) -> "RunKeeper":
        return self

    def setup(self, trainer: Any, module: Any, stage: str) -> None:
        is_trial = trainer.fast_dev_run or internals.is_tuning(trainer)
        self._training.writes = trainer.is_global_zero and not is_trial
        if trainer.is_global_zero:
            directory = self._training.place.dir
            take_reports(directory, partial(notes.report, directory))

    def on_load_checkpoint(self, trainer: Any, module: Any, checkpoint: dict[str, Any]) -> None:
        if (
            trainer.state.fn == "fit"
            and self._training.resumed
            and is_inside(self._training.place, trainer.ckpt_path)
        ):
            self._loaded_step = max(self._loaded_step, checkpoint.get("global_step", 0))
            restoring.follow_moved_checkpoints(trainer, checkpoint)
            restoring.give_the_time_afresh(trainer, checkpoint)

    def on_save_checkpoint(self, trainer: Any, module: Any, checkpoint: dict[str, Any]) -> None:
        self._saved_step = trainer.global_step

    def on_train_start(self, trainer: Any, module: Any) -> None:
        if trainer.fast_dev_run or internals.is_tuning(trainer):
            return
        start = trainer.ckpt_path and str(trainer.ckpt_path)
        # After a requeue, Lightning goes on from a checkpoint of its own, wherever that lies.
        is_requeued = "SLURM_RESTART_COUNT" in os.environ and Path(start or "").name.startswith("hpc_ckpt_")
        folders = [
            (Path(each.dirpath), f"*{each.FILE_EXTENSION}")
            for each in restoring.savers(trainer)
            if each.dirpath
        ]
        own = [*folders, (self._training.place.dir, "**/checkpoints/*.ckpt")]
        if trainer.global_step < self._loaded_step:
            problem = f"training would start again at step {trainer.global_step}, not at {self._loaded_step}"
            raise CfgkitError(problem, "when a run resumes, leave out LearningRateFinder and BatchSizeFinder")
        self._loaded_step = 0
        self._training.begin(
            start, trainer.global_step, own, _PASS_THE_CHECKPOINT, module, is_own=is_requeued
        )
        self._training.note_start(trainer.strategy.broadcast)
        had_stopped = self._training.spare.marks.get("stopped_at") == trainer.global_step
        if self._training.keeps_a_spare and trainer.strategy.broadcast(had_stopped):
            trainer.should_stop = True  # an early stop is in no checkpoint
        self._is_training, self._is_short = True, False
        self._mark_the_best(trainer)

    def on_train_batch_start(self, trainer: Any, module: Any, batch: Any, batch_idx: int) -> None:
        if self._saved_step is not None:  # ModelCheckpoint runs after this callback
            self._mark_the_best(trainer)
            self._saved_step = None

    def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        # Lightning counts the epoch in which it stops as whole, so its own checkpoint would skip the rest.
        is_due = (
            trainer.should_stop and self._is_training and not self._is_short and not trainer.is_last_batch
        )
        if is_due and trainer.strategy.broadcast(restoring.is_out_of_time(trainer, trainer.current_epoch)):
            self._is_short = True
            self._save_the_spare(trainer)
            if self._training.keeps_a_spare:
                self._training.pin()

    def on_train_epoch_end(self, trainer: Any, module: Any) -> None:
        if self._is_training:
            internals.call_after_the_savers(trainer, self._after_epoch)

    def _after_epoch(self, trainer: Any) -> None:
        monitor, mode = restoring.monitored(trainer)
        if monitor and monitor not in self._validated and monitor in trainer.callback_metrics:
            self._training.validated(
                {monitor: trainer.callback_metrics[monitor]}, trainer.global_step, monitor, mode
            )
        self._mark_the_best(trainer)
        if self._is_short or not self._training.keeps_a_spare:
            return
        is_late = restoring.is_out_of_time(trainer, trainer.current_epoch + 1)
        if trainer.should_stop and not is_late and self._training.writes:
            self._training.spare.mark(stopped_at=trainer.global_step)
        is_whole = not any(each.save_weights_only for each in restoring.savers(trainer))
        is_seen_to = (
            self._training.has_new_checkpoint() and is_whole and self._saved_step == trainer.global_step
        )
        if not trainer.strategy.broadcast(is_seen_to):
            self._save_the_spare(trainer)
        elif self._training.writes:
            self._training.spare.delete()

    def _save_the_spare(self, trainer: Any) -> None:
        spare = self._training.spare
        if not self._training.keeps_a_spare:
            return
        try:
            if self._training.writes:
                spare.clear_draft()
            trainer.strategy.barrier()
            internals.save_and_wait(trainer, spare.draft)
            if self._training.writes:
                spare.commit(spare.draft)
        except Exception as error:  # a module may hold what cannot be pickled
            if trainer.world_size > 1:  # the other ranks wait for this one
                raise
            self._training.keeps_a_spare = False  # an older one must not be pinned
            log.warning("%s", printable(f"cannot save a checkpoint to resume from ({first_line(error)})"))

    def on_train_end(self, trainer: Any, module: Any) -> None:
        if not self._is_training:
            return
        self._is_short |= trainer.should_stop and restoring.is_out_of_time(trainer, trainer.current_epoch)
        if self._is_short and trainer.is_global_zero:
            log.info("max_time has stopped the training, so the run is interrupted and can be resumed")

    def on_fit_end(self, trainer: Any, module: Any) -> None:
        self._mark_the_best(trainer)
        self._training.note_end(is_short=self._is_short)
        self._is_training = False
        trainer.strategy.barrier()  # the other ranks may ask for the best checkpoint next

    def _mark_the_best(self, trainer: Any) -> None:
        saver = next((each for each in restoring.savers(trainer) if each.monitor), None)
        if saver and saver.best_model_score is not None:
            self._training.mark_best(
                saver.best_model_path, saver.monitor, float(saver.best_model_score), saver.mode
            )

    def on_validation_start(self, trainer: Any, module: Any) -> None:
        self._shown = dict(trainer.callback_metrics)

    def _logged_since_the_start(self, trainer: Any) -> dict[str, Any]:
        shown, self._shown = self._shown, {}
        return {key: value for key, value in trainer.callback_metrics.items() if value is not shown.get(key)}

    def on_validation_end(self, trainer: Any, module: Any) -> None:
        values = self._logged_since_the_start(trainer)
        if not trainer.sanity_checking:
            self._validated.update(values)
            step = trainer.global_step if trainer.state.fn == "fit" else None
            self._training.validated(values, step, *restoring.monitored(trainer))

    def on_test_end(self, trainer: Any, module: Any) -> None:
        self._training.tested(self._logged_since_the_start(trainer))

    on_test_start = on_validation_start
