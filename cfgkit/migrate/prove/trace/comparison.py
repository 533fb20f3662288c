"""Compare how the old runs and the new run of one command used their configs. It knows nothing of the rules.

Uses are matched by their statement, their kind and their key. Jobs and processes are pooled, since the order
in which they run is not fixed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cfgkit.migrate.prove.trace.alignment import Alignment, Passage
from cfgkit.migrate.prove.trace.recording import ConfigUse, TracedRun
from cfgkit.migrate.prove.trace.respelling import (
    TARGET_KEYS,
    Tolerance,
    is_added_key,
    neutral_path,
    override_words,
    plain_path,
)
from cfgkit.migrate.prove.trace.values import Mismatch, Opaque, Raised, Scalar, SequenceValue, Value, text_of
from cfgkit.migrate.prove.trace.variation import OldValues
from cfgkit.syntax.yaml_nodes import KeyPath

_ON_A_KEY = ("get", "set", "in", "is_missing", "index", "count")
_ON_ALL_KEYS = ("keys", "loop", "lookup")
# The rest of Hydra's own settings is different in each release.
_LASTING_SETTINGS = {
    *("job.name", "job.num", "job.id", "job.override_dirname", "run.dir", "sweep.dir", "sweep.subdir"),
    *("runtime.cwd", "runtime.output_dir", "runtime.choices"),
}


class UseKey(NamedTuple):
    kind: str
    path: KeyPath


Uses: TypeAlias = dict[UseKey, list[ConfigUse]]


class ChangedUse(NamedTuple):
    use: ConfigUse  # the old one
    mismatches: list[Mismatch]


class LoneUse(NamedTuple):
    """One that only one of the sides made."""

    use: ConfigUse
    passage: Passage
    is_new: bool
    is_replaced: bool  # the other side ran the statement too, and used something else there


class UseComparison:
    def __init__(self, olds: Sequence[TracedRun], new: TracedRun, alignment: Alignment) -> None:
        self.changed: list[ChangedUse] = []
        self.lone: list[LoneUse] = []
        self.reads_compared = self.calls_compared = 0
        self._alignment = alignment
        self._is_partial = new.exit_code != 0 or any(
            old.was_cut_short or len(old.jobs) != len(new.jobs) for old in olds
        )
        self._crowded = {alignment.passage(place, False) for old in olds for place in old.crowded}
        self._crowded |= {alignment.passage(place, True) for place in new.crowded}
        before = [self._by_passage(old, is_new=False) for old in olds]
        after = self._by_passage(new, is_new=True)
        for passage in {**before[0], **after}:
            self._compare_passage(passage, [run.get(passage, {}) for run in before], after.get(passage, {}))

    def _by_passage(self, run: TracedRun, is_new: bool) -> dict[Passage, Uses]:
        table: dict[Passage, Uses] = {}
        for use in filter(_can_be_compared, run.uses):
            if passage := self._alignment.passage(use.place, is_new):
                path = use.path if use.kind == "call" else neutral_path(use.path, use.kind in _ON_A_KEY)
                table.setdefault(passage, {}).setdefault(UseKey(use.kind, path), []).append(use)
        return table

    def _compare_passage(self, passage: Passage, olds: list[Uses], new: Uses) -> None:
        shared = olds[0].keys() & new.keys()
        olds, new = [_pooled(run, shared) for run in olds], _pooled(new, shared)
        is_partial = self._is_partial or passage in self._crowded
        for key in olds[0]:
            if key in new:
                self._compare_key(passage, [run[key] for run in olds if key in run], new[key], is_partial)
        if any(run.keys() != olds[0].keys() for run in olds):
            return  # what is used here varies by itself
        lost = [uses[0] for key, uses in olds[0].items() if key not in new and _must_recur(uses[0], passage)]
        gained = [uses[0] for key, uses in new.items() if key not in olds[0] and _is_news(uses[0], passage)]
        is_replaced = bool(lost and gained) and passage not in self._crowded
        if is_replaced or not is_partial:
            self.lone += [LoneUse(use, passage, False, is_replaced) for use in lost]
            self.lone += [LoneUse(use, passage, True, is_replaced) for use in gained]

    def _compare_key(
        self, passage: Passage, olds: list[list[ConfigUse]], new: list[ConfigUse], is_partial: bool
    ) -> None:
        first = olds[0][0]
        own = [use for use in new if use.reader != "helper"]
        if not own and (first.reader != "project" or first.kind != "get"):
            return  # a helper takes configs apart in ways of its own
        new = own or new
        if first.kind == "call":
            self.calls_compared += len(olds[0])
        else:
            self.reads_compared += sum(not _is_step(use) for use in olds[0])
        if first.kind == "pickle" and plain_path(first.path) == () != plain_path(new[0].path):
            return  # it no longer takes the whole config along
        before = [[self._value(use, passage) for use in run] for run in olds]
        after = [self._value(use, passage) for use in new]
        tolerance = Tolerance(
            old_interpolations=first.kind in ("dump", "pickle", "call"),
            new_interpolations=first.kind == "call",  # if that matters, the target's own reads show it
            added_target=passage.is_edited or first.kind != "call",
        )
        distinct = [list(dict.fromkeys(run)) for run in before]
        mismatches = OldValues(distinct, tolerance).compare(list(dict.fromkeys(after)), is_partial)
        if not mismatches and not is_partial:
            counts = [_jobs_per_value(uses, values) for uses, values in zip(olds, before, strict=True)]
            mismatches = list(_moved_between_jobs(counts, _jobs_per_value(new, after), tolerance))
        mismatches = [each for each in mismatches if not _is_respelled_setting(first, each)]
        if mismatches:
            use = next((use for use in olds[0] if use.value == mismatches[0][1]), first)
            if use.kind == "pickle":
                use = use._replace(path=new[0].path)  # it may take more along than it did
            self.changed.append(ChangedUse(use, mismatches))

    def _value(self, use: ConfigUse, passage: Passage) -> Value:
        """What the program can tell of the result."""
        value = use.value
        if isinstance(value, Raised) and value.is_attribute_error:
            # A missing key used to read as None, and `getattr(cfg, "key", None)` still gives that.
            words = self._alignment.words(passage)
            if use.reader != "project" or ("getattr" in words and ", None )" in " ".join(words)):
                return Scalar.of(None)
        if use.kind in _ON_ALL_KEYS and isinstance(value, SequenceValue):
            keys = [text_of(item) or "" for item in value.items]
            if use.kind == "lookup" or use.reader != "project" or passage.is_edited:
                if use.reader != "project" or use.kind == "lookup":
                    keys = [] if any(key in TARGET_KEYS for key in keys) else keys
                keys = sorted(key for key in keys if not is_added_key(key) and key != "_target_")
            elif use.kind == "keys" or not plain_path(use.path):
                keys.sort()  # the order counts in a loop over a section, such as a list of steps by name
            return Scalar.of(keys)  # one value, so that a difference shows both lists whole
        return value


def _is_hydras(use: ConfigUse) -> bool:
    return use.kind != "call" and plain_path(use.path)[:1] == ("hydra",)


def _can_be_compared(use: ConfigUse) -> bool:
    return not _is_hydras(use) or (
        use.kind == "get" and ".".join(plain_path(use.path)[1:3]) in _LASTING_SETTINGS
    )


def _is_respelled_setting(use: ConfigUse, mismatch: Mismatch) -> bool:
    """Hydra's settings hold overrides and the names of options, in their new spelling."""
    old, new = text_of(mismatch[1]), text_of(mismatch[2])
    return (
        _is_hydras(use) and old is not None and new is not None and override_words(old) == override_words(new)
    )


def _is_step(use: ConfigUse) -> bool:
    """A step on the way to a value, such as `cfg.net` in `cfg.net.width`."""
    return isinstance(use.value, Opaque) and use.value.is_node


def _pooled(uses: Uses, shared: set[UseKey]) -> Uses:
    """A node can have another path on the other side, as an alias or a copy. Then the last key must do."""
    pooled: Uses = {}
    for key, each in uses.items():
        if key not in shared and key.kind != "call":
            key = UseKey(key.kind, ("*", *key.path[-1:]) if key.kind in _ON_A_KEY else ("*",))
        pooled.setdefault(key, []).extend(each)
    return pooled


def _is_the_programs_own(use: ConfigUse) -> bool:
    """A library may be of another release on the other side, and read other things."""
    return use.reader == "project" and not _is_step(use) and not _is_hydras(use)


def _must_recur(use: ConfigUse, passage: Passage) -> bool:
    return _is_the_programs_own(use) and (not passage.is_edited or use.kind in ("get", "call"))


def _is_news(use: ConfigUse, passage: Passage) -> bool:
    return _is_the_programs_own(use) and (not passage.is_edited or use.kind == "call")


def _jobs_per_value(uses: list[ConfigUse], values: list[Value]) -> Counter[Value]:
    return Counter(value for use, value in zip(uses, values, strict=True) if use.in_job)


def _moved_between_jobs(
    olds: list[Counter[Value]], new: Counter[Value], tolerance: Tolerance
) -> Iterator[Mismatch]:
    """Both sides have the same values, but one job now has the value of another."""
    if new.keys() == olds[0].keys() and all(old == olds[0] for old in olds):
        for lost, gained in zip(olds[0] - new, new - olds[0], strict=False):
            yield from tolerance.mismatches(lost, gained)
