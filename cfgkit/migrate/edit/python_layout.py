"""What edits to Python must not leave behind: a misaligned or overlong line."""

import io
import re
import tokenize
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple


class _Bracket(NamedTuple):
    start: tuple[int, int]  # line from 1, and column
    end: tuple[int, int]
    commas: list[tuple[int, int]]


def tidied(old: str, new: str, longest: int | None) -> str:
    """`longest` is the project's limit on lines, if it has one."""
    text = _realigned(old, new)
    return _with_short_lines(old, text, longest) if longest else text


def _tokens(text: str) -> list[tokenize.TokenInfo]:
    return list(tokenize.generate_tokens(io.StringIO(text).readline))


def _brackets(tokens: list[tokenize.TokenInfo]) -> Iterator[_Bracket]:
    opened: list[_Bracket] = []
    in_text = 0  # from Python 3.12 on, an f-string has tokens inside it
    for token in tokens:
        in_text += {"FSTRING_START": 1, "FSTRING_END": -1}.get(tokenize.tok_name[token.type], 0)
        if token.type != tokenize.OP or in_text:
            continue
        if token.string in "([{":
            opened.append(_Bracket(token.start, token.start, []))
        elif token.string in ")]}":
            yield opened.pop()._replace(end=token.start)
        elif token.string == "," and opened:
            opened[-1].commas.append(token.end)


def _may_leave_a_bracket_open(line: str) -> bool:
    """Spares most files their tokens, which are slow to get."""
    code = re.sub(r"""'[^']*'|"[^"]*"|#.*""", "", line)
    depths = list(accumulate(((each in "([{") - (each in ")]}") for each in code), initial=0))
    return depths[-1] > min(depths)


def _realigned(old: str, new: str) -> str:
    """A line that stood under the first argument of a call stays there."""
    before, lines = old.split("\n"), new.split("\n")
    changed = set(lines) - set(before)
    if not any(map(_may_leave_a_bracket_open, changed)):
        return new
    tokens = _tokens(new)
    starts = {token.start[0] for token in tokens if not token.line[: token.start[1]].strip()}
    brackets = [b for b in _brackets(tokens) if b.end[0] > b.start[0] and lines[b.start[0] - 1] in changed]
    if not brackets:  # comparing the lines of a long file is slow
        return new
    for action, first, last, start, end in SequenceMatcher(None, before, lines, autojunk=False).get_opcodes():
        for number in range(start + 1, end + 1) if action == "replace" else ():
            for bracket in (each for each in brackets if each.start[0] == number):
                rest, below = lines[number - 1][bracket.start[1] :], lines[number]
                margin = len(below) - len(below.lstrip(" "))
                was_aligned = any(each[margin - 1 : margin + 1] == rest[:2] for each in before[first:last])
                if len(rest.strip()) > 1 and margin and was_aligned:
                    shift = bracket.start[1] + 1 - margin
                    for later in starts.intersection(range(number + 1, bracket.end[0] + 1)):
                        if lines[later - 1].startswith(" " * (margin - 1)):
                            lines[later - 1] = " " * shift + lines[later - 1][max(-shift, 0) :]
                    break
    return "\n".join(lines)


def _with_short_lines(old: str, new: str, longest: int) -> str:
    if any(len(line) > longest and "noqa" not in line and " " in line.strip() for line in old.split("\n")):
        return new  # the limit is not kept in this file
    lines, known = new.split("\n"), set(old.split("\n"))
    if all(len(line) <= longest or line in known for line in lines):
        return new
    brackets = list(_brackets(_tokens(new)))
    for number, line in enumerate(lines, 1):
        own = [each for each in brackets if each.start[0] == each.end[0] == number]
        if len(line) <= longest or line in known:
            continue
        if imported := re.fullmatch(r"(from \S+ import )([\w, ]+)", line):
            names = "".join(f"    {name},\n" for name in imported[2].split(", "))
            lines[number - 1] = f"{imported[1]}(\n{names})"
        if not own:
            continue
        widest = max(own, key=lambda each: each.end[1] - each.start[1])
        margin, (start, end) = re.sub(r"\S.*", "", line), (widest.start[1] + 1, widest.end[1])
        inner = [line[start:end]]
        if len(margin) + 4 + end - start > longest and widest.commas:
            cuts = [start, *(column for _, column in widest.commas), end]
            inner = [
                f"{part.strip().rstrip(',')},"
                for part in map(line.__getitem__, map(slice, cuts, cuts[1:]))
                if part.strip()
            ]
        lines[number - 1] = "\n".join(
            [line[:start], *(f"{margin}    {part}" for part in inner), margin + line[end:]]
        )
    return "\n".join(lines)
