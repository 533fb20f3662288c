"""Replacements of spans in a text. A replacement can carry other spans along, edits and all."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple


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


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """An edit inside a span that another replaces counts only where that span is carried along."""
    ordered = sorted(edits, key=lambda e: (e.start, e.end > e.start, -e.end, e.leads, -_owner(e)))
    starts = [edit.start for edit in ordered]
    carried = {
        piece for e in ordered if not isinstance(e.new, str) for piece in e.new if isinstance(piece, Span)
    }

    def render(span: Span, whole: bool = False) -> str:
        pieces, position, moved_away = [], span.start, Span(0, 0)
        for edit in ordered[bisect_left(starts, span.start) : bisect_left(starts, span.end + 1)]:
            place, owner = edit[:2], _owner(edit)
            removes_a_carried_span = place in carried and not edit.new
            if not whole and (edit.end > span.end or not span.start <= owner < span.end):
                continue
            if edit.start < position or (not whole and place == span and removes_a_carried_span):
                continue
            if edit.start == edit.end and moved_away.start <= owner < moved_away.end:
                continue
            pieces.append(text[position : edit.start])
            pieces += [edit.new] if isinstance(edit.new, str) else map(render_piece, edit.new)
            position = edit.end
            if removes_a_carried_span:
                moved_away = Span(*place)
        return "".join(pieces) + text[position : span.end]

    def render_piece(piece: Piece) -> str:
        if isinstance(piece, Margin):
            return " " * len(render(Span(line_start(text, piece.position), piece.position)))
        return render(piece) if isinstance(piece, Span) else piece

    return render(Span(0, len(text)), whole=True)


def _owner(edit: Edit) -> int:
    return edit.start if edit.owner is None else edit.owner


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Where the next line starts."""
    return text.find("\n", position) + 1 or len(text)
