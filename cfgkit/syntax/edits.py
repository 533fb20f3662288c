"""Replacements of spans in a text. A replacement can carry other spans along, edits and all."""

from bisect import bisect_left
from collections.abc import Iterable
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


Piece = str | Span | Margin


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
    carried = {
        piece for e in ordered if not isinstance(e.new, str) for piece in e.new if isinstance(piece, Span)
    }
    _refuse_overlaps(ordered, carried)

    def render(span: Span, whole: bool = False) -> str:
        pieces, position, moved_away = [], span.start, Span(0, 0)
        for edit in ordered[bisect_left(starts, span.start) : bisect_left(starts, span.end + 1)]:
            start, end, new, _, _, _ = edit
            if start < position:
                continue
            moves_a_span = not new and (start, end) in carried
            if not whole and (end > span.end or not span.start <= _owner(edit) < span.end):
                continue
            if moves_a_span and not whole and (start, end) == span:
                continue
            if start == end and moved_away.start <= _owner(edit) < moved_away.end:
                continue
            pieces.append(text[position:start])
            pieces.append(new if isinstance(new, str) else "".join(map(render_piece, new)))
            position = end
            if moves_a_span:
                moved_away = Span(start, end)
        return "".join(pieces) + text[position : span.end]

    def render_piece(piece: Piece) -> str:
        if isinstance(piece, Margin):
            return " " * len(render(Span(line_start(text, piece.position), piece.position)))
        return render(piece) if isinstance(piece, Span) else piece

    return render(Span(0, len(text)), whole=True)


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
