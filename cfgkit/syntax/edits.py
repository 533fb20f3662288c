"""Replacements of spans in a text. A replacement can carry other spans along, edits and all."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cfgkit.errors import CfgkitError


class OverlappingEdits(CfgkitError):
    """Two edits want the same text, so one of them would be lost."""

    def __init__(self, position: int) -> None:
        super().__init__("two edits overlap here, so the file is left as it is", "make this change by hand")
        self.position = position


class Span(NamedTuple):
    start: int
    end: int


class Margin(NamedTuple):
    """As many spaces as will stand left of `position`, once all edits are made."""

    position: int


class Dedented(NamedTuple):
    """A span with its edits made, in which each line loses the spaces between two columns."""

    span: Span
    left: int
    right: int


Piece = str | Span | Margin | Dedented


# The `owner` of an insertion that belongs to nothing in the text. It comes after the others at its place.
NO_OWNER = -1


class Edit(NamedTuple):
    start: int
    end: int
    new: str | tuple[Piece, ...] = ""
    # For an insertion: a position inside the thing that it belongs to. It travels with that thing,
    # and of two insertions at one place, that of the later (the inner) thing comes first.
    owner: int | None = None
    leads: bool = False  # it stands before its owner, and so behind what is appended to the thing above
    covers: bool = False  # it is meant to drop the edits inside it, as when lines are commented out


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """An edit may lie inside another that deletes it, `covers` it or carries it along.

    Any other overlap raises `OverlappingEdits`. An edit that is given twice counts once.
    """
    ordered = sorted(dict.fromkeys(edits), key=_order)
    if not ordered:
        return text
    starts = [edit.start for edit in ordered]
    carried = {span for edit in ordered if not isinstance(edit.new, str) for span in _spans_in(edit.new)}
    _refuse_overlaps(ordered, carried)
    lifted = {edit.start: Span(*edit[:2]) for edit in ordered if edit[:2] in carried and not edit.new}

    def render(span: Span, whole: bool = False) -> str:
        pieces, position, moved_away = [], span.start, Span(0, 0)
        for edit in ordered[bisect_left(starts, span.start) : bisect_left(starts, span.end + 1)]:
            start, end, new, _, _, _ = edit
            if start < position:
                continue
            if not whole and (end > span.end or not span.start <= _owner(edit) < span.end):
                continue
            if not whole and (start, end) == span and _lifts_out(edit, carried):
                continue
            if start == end and moved_away.start <= _owner(edit) < moved_away.end:
                continue
            if start == end and lifted.get(start, span) != span and start <= _owner(edit) < lifted[start].end:
                continue  # it moves with what starts here
            pieces.append(text[position:start])
            pieces.append(new if isinstance(new, str) else "".join(map(render_piece, new)))
            position = end
            if (start, end) in carried:
                moved_away = Span(start, end)
        return "".join(pieces) + text[position : span.end]

    def render_piece(piece: Piece) -> str:
        if isinstance(piece, Margin):
            return " " * len(render(Span(line_start(text, piece.position), piece.position)))
        if isinstance(piece, Dedented):
            return _dedent(render(piece.span), piece.left, piece.right)
        return render(piece) if isinstance(piece, Span) else piece

    return render(Span(0, len(text)), whole=True)


def _dedent(text: str, left: int, right: int) -> str:
    # A blank line loses fewer spaces too, or they could become a part of a `|` text.
    indentation = rf"\n {{{left}}}(?: {{{right - left}}}| +(?=\r?\n))"
    return re.sub(indentation, "\n" + " " * left, "\n" + text)[1:]


def _spans_in(pieces: tuple[Piece, ...]) -> Iterator[Span]:
    for piece in pieces:
        if isinstance(piece, Span):
            yield piece
        elif isinstance(piece, Dedented):
            yield piece.span


def _lifts_out(edit: Edit, carried: set[Span]) -> bool:
    """Whether it only removes a span that is written again, at its own place or at another."""
    span = Span(edit.start, edit.end)
    if isinstance(edit.new, str):
        return not edit.new and span in carried
    return span in _spans_in(edit.new)


def _order(edit: Edit) -> tuple[int, bool, int, bool, int]:
    """At one place, insertions come first, and a longer edit before those inside it."""
    start, end, _, owner, leads, _ = edit
    return start, end > start, -end, leads, -(start if owner is None else owner)


def _refuse_overlaps(ordered: list[Edit], carried: set[Span]) -> None:
    around: list[Edit] = []  # the edits that the current one starts in, outermost first
    for edit in ordered:
        while around and around[-1].end <= edit.start:
            around.pop()
        if around and not _may_nest(around[-1], edit, carried):
            raise OverlappingEdits(edit.start)
        around.append(edit)


def _may_nest(outer: Edit, inner: Edit, carried: set[Span]) -> bool:
    if inner.end > outer.end:
        return False
    if inner[:2] == outer[:2]:
        one_moves_it = inner[:2] in carried and not (inner.new and outer.new)
        return one_moves_it or inner.new == outer.new
    if outer.covers or not outer.new:
        return True
    return any(outer.start <= s.start <= inner.start and inner.end <= s.end <= outer.end for s in carried)


def _owner(edit: Edit) -> int:
    return edit.start if edit.owner is None else edit.owner


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Where the next line starts."""
    return text.find("\n", position) + 1 or len(text)
