"""What a trainer does for its run, whichever trainer it is: results, the best mark, and safe resuming."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakSet

from cfgkit.errors import CfgkitError
from cfgkit.runs.checkpoints import best
from cfgkit.runs.checkpoints.newest import Saved, matches_in, newest_whole
from cfgkit.runs.checkpoints.spare import Spare, is_for_resuming
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.process import current
from cfgkit.runs.record import notes
from cfgkit.runs.record.outcomes import reported_number
from cfgkit.runs.record.recording import only_a_warning

_trained: WeakSet[object] = WeakSet()  # the models of this process


class Training:
    """One for each Trainer. It may be sent to a spawned process, so what must last is kept in files."""

    def __init__(self, run: current.Run) -> None:
        self.place = RunFolders(run.dir, run.models, run.log, run.web)
        self.resumed, self._asked = run.resumed, current.patterns_asked()
        self.spare = Spare(run.models)
        self.writes = False  # only one rank does
        self.keeps_a_spare = False  # the same on all ranks, since they save it together
        self._is_the_main_line = False
        self._folders: list[str] = []
        self._goes_on = False
        self._best_step: int | None = None
        self._names_before: set[Path] = set()

    def begin(
        self,
        start: str | None,
        step: int,
        own: Iterable[tuple[Path, str]],
        remedy: str,
        model: object,
        *,
        is_own: bool = False,
    ) -> None:
        """`start` is the checkpoint to start from. `own` are the folders and patterns that it saves to."""
        own = list(own)
        is_first = not notes.read(self.place.dir).get("has_trained")
        is_ours = is_own or (start is not None and best.is_inside(self.place, start))
        if self.resumed and is_first and not is_ours and (found := self._any_checkpoint(own)):
            raise CfgkitError(
                f"this resumed run has checkpoints, such as {found}, but training would start from "
                f"{start or 'nothing'} and overwrite them",
                f"{remedy}; or set hydra.callbacks.run.resume=null for a new run",
            )
        if start and not is_first and model not in _trained and Path(start) in _saved_in_this_job():
            raise CfgkitError(
                f"this new model would start from {start}, which an earlier training of this job saved",
                "give each its own pattern, as in ${cfgkit.checkpoint:'fold1/*.ckpt'}; "
                "to go on from that file on purpose, pass its path yourself",
            )
        _trained.add(model)
        self._goes_on = is_ours or (step > 0 and start is None)
        self._is_the_main_line = is_first
        folders = [folder for folder, _ in own if folder.absolute().is_relative_to(self.place.models)]
        self._folders = [os.path.relpath(folder, self.place.models) for folder in folders]

    def _any_checkpoint(self, own: Iterable[tuple[Path, str]]) -> Path | None:
        for folder, pattern in own:
            if best.is_inside(self.place, folder) and (found := newest_whole(matches_in(folder, pattern))):
                return found.path
        return self.spare.find()

    def newest_in(self, folder: Path, pattern: str) -> str | None:
        """As `${cfgkit.checkpoint:…}` gives it, for a trainer that is only told to resume."""
        relative = os.path.relpath(folder.absolute() / pattern, self.place.models)
        self._asked.append(relative)
        if self.resumed and not notes.read(self.place.dir).get("has_trained"):
            path = self.spare.newest_for(relative)
        else:
            path = (found := newest_whole(matches_in(folder, pattern))) and found.path
        return str(path) if path else None

    def note_start(self, as_rank_0_says: Callable[[bool], bool]) -> None:
        """Another rank may have read the notes too late, or resolved other parts of the config."""
        # A later stage's state would be given to the first stage after a restart.
        self.keeps_a_spare = as_rank_0_says(self._is_the_main_line and any(map(is_for_resuming, self._asked)))
        if self.writes and not self._is_the_main_line and not self.spare.marks.get("is_pinned"):
            self.keep_the_newest()
            self.pin()
        elif self.writes and self._is_the_main_line:
            self.spare.go_on()
        self._note(has_trained=True, **{} if self._goes_on else {"best": {}})
        self._names_before = self._counted_names()
        if self.writes and self.keeps_a_spare and any("/" in each.lstrip("*/") for each in self._asked):
            self.spare.mark(folders=self._folders)

    def keep_the_newest(self) -> None:
        """As cfgkit's own checkpoint, where the trainer cannot delete it."""
        pattern = next(filter(is_for_resuming, self._asked), None)
        newest = self.spare.newest_for(pattern) if pattern and self.writes else None
        if newest and newest != self.spare.find():
            with only_a_warning(newest):
                self.spare.copy_from(newest)

    def pin(self) -> None:
        """A restart gets cfgkit's checkpoint, whatever is saved from here on."""
        if self.writes and self.spare.find():
            self.spare.mark(is_pinned=True)

    def note_end(self, *, is_short: bool = False) -> None:
        """What the script saves from here on may have other weights, such as the best ones."""
        if self.keeps_a_spare:
            if is_short and not self.spare.find():
                self.keep_the_newest()
            self.pin()
        self._note(has_trained=True, **{"stopped_short": True} if is_short else {})

    def _note(self, **fields: Any) -> None:
        if self.writes:
            with only_a_warning(self.place.dir):
                notes.update(self.place.dir, fields)
            current.refresh_record(self.place.dir)

    def validated(self, values: Mapping[str, Any], step: int | None, monitor: str | None, mode: str) -> None:
        """`step` is None outside training. One step's values may come in several parts."""
        if not self.writes or not (numbers := _numbers(values)):
            return
        known = notes.read(self.place.dir)
        last, top = {**known.get("last", {}), **numbers}, known.get("best", {})
        if step is not None and monitor and is_better(numbers.get(monitor), top.get(monitor), mode):
            self._best_step = step
        if step is not None and step == self._best_step and monitor:
            top = {monitor: last[monitor], **last}
        self._note(last=last, best=top)

    def tested(self, values: Mapping[str, Any]) -> None:
        if self.writes and (numbers := _numbers(values)):
            self._note(test={**notes.read(self.place.dir).get("test", {}), **numbers})

    def mark_best(self, path: str | None, monitor: str, score: float, mode: str) -> None:
        """A mark that the user has set stays. So does a better one that the trainer has forgotten."""
        if not (self.writes and path and os.path.exists(path) and math.isfinite(score)):
            return
        old = best.read_mark(self.place.dir)
        is_same_contest = self._goes_on and old.get("monitor") == monitor and os.path.exists(old["path"])
        if not (old and "monitor" not in old) and not (
            is_same_contest and not is_better(score, old["score"], mode)
        ):
            with only_a_warning(self.place.dir):
                best.mark(self.place, path, monitor=monitor, score=score)

    def has_new_checkpoint(self) -> bool:
        """Since the last call. One that is written over, as `last.ckpt` is, can be lost in a kill."""
        before, self._names_before = self._names_before, self._counted_names()
        return bool(self._names_before - before)

    def _counted_names(self) -> set[Path]:
        patterns = filter(is_for_resuming, self._asked if self.writes else ())
        found: list[Saved] = [each for pattern in patterns for each in matches_in(self.place.models, pattern)]
        return {each.path for each in found if re.search(r"(?<!-v)\d", each.path.name)}


def _saved_in_this_job() -> list[Path]:
    """Those that the resolver has given. A spawned process cannot tell its model from the last."""
    return current.checkpoints_given() if _trained else []


def is_better(score: float | None, other: float | None, mode: str) -> bool:
    return score is not None and (other is None or (score < other if mode == "min" else score > other))


def _numbers(values: Mapping[str, Any]) -> dict[str, float | None]:
    numbers = {}
    for key, value in values.items():
        try:
            numbers[key] = reported_number(key, value)
        except CfgkitError:
            continue  # such as a confusion matrix
    return numbers
