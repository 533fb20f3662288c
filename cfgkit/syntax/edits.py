"""Replacements of spans in a text. A replacement can carry other spans along, edits and all."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    new: str | tuple[str | Span, ...] = ""
    # For an insertion: a position inside the thing that it belongs to. It travels with that thing,
    # and of two insertions at one place, that of the later (the inner) thing comes first.
    owner: int | None = None


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """An edit inside a span that another replaces counts only where that span is carried along."""
    ordered = sorted(edits, key=lambda e: (e.start, e.end > e.start, -e.end, -_owner(e)))
    starts = [edit.start for edit in ordered]

    def render(span: Span, carrier: frozenset[int]) -> str:
        pieces, position, replaced = [], span.start, Span(0, 0)
        for index in range(bisect_left(starts, span.start), bisect_left(starts, span.end + 1)):
            edit = ordered[index]
            inside = not carrier or (edit.end <= span.end and span.start <= _owner(edit) < span.end)
            if not inside or index in carrier or edit.start < position:
                continue
            if edit.start == edit.end and _is_swallowed(index, replaced):
                continue
            pieces.append(text[position : edit.start])
            for piece in (edit.new,) if isinstance(edit.new, str) else edit.new:
                if isinstance(piece, Span):
                    piece = render(piece, carrier | {index} | removers.get(piece, frozenset()))
                pieces.append(piece)
            position = edit.end
            if edit.end > edit.start:
                replaced = Span(edit.start, edit.end)
        return "".join(pieces) + text[position : span.end]

    def _is_swallowed(index: int, replaced: Span) -> bool:
        return replaced in removers and replaced.start <= _owner(ordered[index]) < replaced.end

    carried = {piece for edit in ordered if not isinstance(edit.new, str) for piece in edit.new}
    removers = {
        Span(edit.start, edit.end): frozenset({index})
        for index, edit in enumerate(ordered)
        if (edit.start, edit.end) in carried and not edit.new
    }
    return render(Span(0, len(text)), frozenset())


def _owner(edit: Edit) -> int:
    return edit.start if edit.owner is None else edit.owner


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Where the next line starts."""
    return text.find("\n", position) + 1 or len(text)
