"""Where each cell's source stands in a notebook's JSON, so that it alone can be replaced."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from cfgkit.migrate.read.files.newlines import lines_of
from cfgkit.syntax.edits import Edit, Span

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


class StoredCell(NamedTuple):
    cell_type: str
    strings: list[Span]  # the JSON strings that make up its source, as a rule one for each line
    is_list: bool


def stored_cells(document: str) -> list[StoredCell]:
    """Raises ValueError for text that is no notebook."""
    cells: list[StoredCell] = []
    fields: dict[str, Span] = {}

    def skip(start: int) -> int:
        return _DECODER.raw_decode(document, start)[1]

    def read_field(name: str, start: int) -> int:
        fields[name] = Span(start, skip(start))
        return fields[name].end

    def read_cell(_: str, start: int) -> int:
        fields.clear()
        end = _read_members(document, start, read_field)
        if "source" in fields and "cell_type" in fields:
            strings = [Span(*string.span()) for string in _STRING.finditer(document, *fields["source"])]
            cell_type = json.loads(document[slice(*fields["cell_type"])])
            cells.append(StoredCell(cell_type, strings, document[fields["source"].start] == "["))
        return end

    def read_top(name: str, start: int) -> int:
        if name == "worksheets":
            raise ValueError("its format is older than version 4")
        return _read_members(document, start, read_cell) if name == "cells" else skip(start)

    if document.strip():
        _read_members(document, _after_gap(document, 0), read_top)
    return cells


def _read_members(document: str, start: int, read: Callable[[str, int], int]) -> int:
    """Pass the name and start of each member of an object or array to `read`, which returns its end."""
    closer = {"{": "}", "[": "]"}.get(document[start : start + 1])
    if closer is None:
        raise json.JSONDecodeError("Expecting an object or an array", document, start)
    position = _after_gap(document, start + 1)
    while not document.startswith(closer, position):
        name = ""
        if closer == "}":
            name, position = _DECODER.raw_decode(document, position)
        position = _after_gap(document, read(str(name), _after_gap(document, position)))
    return position + 1


def _after_gap(document: str, position: int) -> int:
    gap = _GAP.match(document, position)
    return gap.end() if gap else position


def source_strings(document: str, cell: StoredCell) -> list[str]:
    return [json.loads(document[start:end]) for start, end in cell.strings]


def replace_source(document: str, cell: StoredCell, source: str) -> Edit:
    """Lines that stay keep their escapes, and the list keeps its layout."""
    first, last = cell.strings[0], cell.strings[-1]
    old = [document[start:end] for start, end in cell.strings]
    spelled = dict(zip(source_strings(document, cell), old, strict=True))
    only_ascii = document.isascii()
    new = [
        spelled.get(line) or json.dumps(line, ensure_ascii=only_ascii)
        for line in (lines_of(source) if cell.is_list else [source])
    ]
    if len(old) > 1:
        separator = document[first.end : cell.strings[1].start]
    else:
        separator = "," + document[document.rfind("[", 0, first.start) + 1 : first.start]
    return Edit(first.start, last.end, separator.join(new))
