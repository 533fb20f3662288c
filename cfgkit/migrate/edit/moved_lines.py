"""Where a file's lines stand once it has been edited."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from cfgkit.migrate.edit.todo_text import MARK


def lines_after(old: bytes, new: bytes, lines: Iterable[int]) -> Iterator[int]:
    """The line of `new` that each of these lines of `old` has become. That is never a TODO comment."""
    before = old.splitlines()
    numbered = [(n, line) for n, line in enumerate(new.splitlines(), 1) if MARK.encode() not in line]
    after = [line for _, line in numbered]
    changes = SequenceMatcher(None, before, after).get_opcodes() if old != new else []
    for line in lines:
        index = max(0, min(line, len(before)) - 1)
        for action, first, last, new_first, new_last in changes:
            if first <= index < last and after:
                found = new_first + index - first
                if action != "equal" and last - first != new_last - new_first:
                    found = _most_alike(before[index], after, range(new_first, new_last))
                index = numbered[min(found, len(after) - 1)][0] - 1
                break
        yield index + 1


def _most_alike(line: bytes, others: list[bytes], among: range) -> int:
    return max(
        among, key=lambda index: SequenceMatcher(None, line, others[index]).ratio(), default=among.start
    )
