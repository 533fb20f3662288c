"""Edits work on text with `\\n` line ends. This takes other line ends out, and puts them back."""

import re
from collections import Counter
from difflib import SequenceMatcher

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SAVED_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n?|\n")


def lines_of(text: str) -> list[str]:
    """With their ends. `str.splitlines` would also split at a form feed, which ends no line of code."""
    return _LINE.findall(text)


def saved_lines_of(text: str) -> list[str]:
    """As `lines_of`, for text with any line ends."""
    return _SAVED_LINE.findall(text)


def with_plain_newlines(saved: str) -> str:
    return saved.replace("\r\n", "\n").replace("\r", "\n")


def with_newlines_of(saved: str, new: str) -> str:
    """A line that `saved` has too keeps its line end. The others get the most common one."""
    if "\r" not in saved:
        return new
    ends = Counter(_LINE_END.findall(saved))
    lines = lines_of(new)
    restored = [line.replace("\n", max(ends, key=ends.__getitem__)) for line in lines]
    if len(ends) > 1:
        saved_lines = saved_lines_of(saved)
        matcher = SequenceMatcher(None, lines_of(with_plain_newlines(saved)), lines, autojunk=False)
        for old, start, count in matcher.get_matching_blocks():
            restored[start : start + count] = saved_lines[old : old + count]
    return "".join(restored)
