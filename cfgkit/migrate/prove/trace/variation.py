"""Compare the values that one use gave, leaving out what varies from one old run to the next."""

from collections.abc import Sequence
from itertools import takewhile

from cfgkit.migrate.prove.trace.respelling import Tolerance, override_words
from cfgkit.migrate.prove.trace.values import Mismatch, Scalar, Value, text_of
from cfgkit.syntax.yaml_nodes import KeyPath

_MOST_CANDIDATES = 30


class OldValues:
    """The values of one use in each of the old runs. Their order does not count, as jobs may run at once."""

    def __init__(self, runs: Sequence[Sequence[Value]], tolerance: Tolerance) -> None:
        self._runs, self._tolerance = runs, tolerance
        self._variants: dict[KeyPath, list[Value]] = {}
        variants: dict[KeyPath, list[Value]] = {}
        for run in runs[1:]:
            for mismatches in self._unmatched(runs[0], run, are_new=False):
                for path, first, other in mismatches:
                    variants.setdefault(path, []).extend((first, other))
        self._variants = variants

    def compare(self, new: Sequence[Value], is_partial: bool) -> list[Mismatch]:
        """How the first value without a match differs. In a partial run, one side may have got further."""
        first = self._runs[0]
        stable = [value for value in first if self._variants or all(value in run for run in self._runs)]
        lost = self._unmatched(stable, new, are_new=False)
        gained = self._unmatched(new, [value for run in self._runs for value in run], are_new=True)
        if is_partial and not (lost and gained):
            return []
        return next(iter(lost + gained), [])

    def _unmatched(
        self, values: Sequence[Value], others: Sequence[Value], are_new: bool
    ) -> list[list[Mismatch]]:
        """For each value that is not among the others, how it differs from the nearest of them."""
        own, known = set(values), set(others)
        spare = [other for other in others if other not in own]
        shared = [other for other in others if other in own]
        found = []
        for index, value in enumerate(value for value in values if value not in known):
            tries = []
            for other in (spare[index:] + spare[:index] + shared)[:_MOST_CANDIDATES]:
                tries.append(self._mismatches(other, value) if are_new else self._mismatches(value, other))
                if not tries[-1]:
                    break
            if tries and tries[-1]:
                found.append(min(tries, key=len))
        return found

    def _mismatches(self, old: Value, new: Value) -> list[Mismatch]:
        return [each for each in self._tolerance.mismatches(old, new) if not self._varies_so(*each)]

    def _varies_so(self, path: KeyPath, old: Value, new: Value) -> bool:
        variants = self._variants.get(path)
        if not variants:
            return False
        if len({_form(each) for each in (old, *variants)}) > 1:
            return True
        if _form(old) != _form(new):
            return False
        if text_of(old) is None:
            return True
        # Of a path with a time in it, the folders before the time must stay.
        levels = zip(*map(_folders, (old, *variants)), strict=False)
        fixed = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
        return list(map(override_words, _folders(new)[: len(fixed)])) == list(map(override_words, fixed))


def _folders(path: Value) -> list[str]:
    return (text_of(path) or "").split("/")[:-1]


def _form(value: Value) -> type:
    return type(value.value) if isinstance(value, Scalar) else type(value)
