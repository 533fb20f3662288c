"""`--run-compare`: the printed lines that match, apart from what varies between the old runs."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

_CLOCK = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[:-]\d\d[:-]\d\d([.,]\d+)?")
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|\bnan\b|\binf\b))")


class LineComparison(NamedTuple):
    compared: int  # lines with something that does not vary
    difference: tuple[str | None, str | None] | None = None  # the first line that differs, before and after


def compare_lines(olds: Sequence[Sequence[str]], new: Sequence[str], is_cut: bool) -> LineComparison:
    """With `is_cut`, a time limit ended some run, which then printed less."""
    runs = [[_CLOCK.sub("TIME", line) for line in lines] for lines in (*olds, new)]
    if is_cut:
        runs = [lines[: min(map(len, runs))] for lines in runs]
    *before, after = runs
    is_shuffled = any(lines != before[0] for lines in before) and len({tuple(sorted(b)) for b in before}) == 1
    if is_shuffled or (sorted(after) == sorted(before[0]) and len(set(map(tuple, before))) == 1):
        *before, after = map(sorted, runs)  # jobs that run at once print in any order
    if len(set(map(len, before))) > 1:
        return LineComparison(0)
    compared = 0
    for olds_here, line in zip_longest(zip(*before, strict=True), after):
        if olds_here is None or line is None:
            return LineComparison(compared + 1, (olds_here[0] if olds_here else None, line))
        first, *others = (_NUMBER.split(each) for each in olds_here)
        if any(len(each) != len(first) for each in others):
            continue
        steady = [index for index, part in enumerate(first) if all(each[index] == part for each in others)]
        parts = _NUMBER.split(line)
        if len(parts) != len(first) or any(parts[index] != first[index] for index in steady):
            return LineComparison(compared + 1, (olds_here[0], line))
        compared += len(steady) == len(first) or any(_is_a_measure(first[i]) for i in steady if i % 2)
    return LineComparison(compared)


def _is_a_measure(number: str) -> bool:
    """If only the step's number stays the same, the line says nothing about the loss."""
    return not number.lstrip("+-").isdecimal()
