"""A notebook as one text, and the way back from that text to its cells."""

import re
import zlib
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cfgkit.migrate.read.files.magics import as_python, blank
from cfgkit.migrate.read.files.newlines import with_newlines_of, with_plain_newlines
from cfgkit.migrate.read.files.notebook_json import StoredCell, replace_source, source_strings, stored_cells
from cfgkit.syntax.edits import Span, apply_edits

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)\n?")


class Language(Enum):
    PYTHON = auto()
    UNREAD_PYTHON = auto()  # it does not parse, or %%writefile or %%python makes it a program of its own
    SHELL = auto()
    MARKDOWN = auto()
    OTHER = auto()


class Cell(NamedTuple):
    stored: StoredCell
    language: Language
    head: str  # a `%%magic` line. It is left out of the text, so that nothing is inserted above it.
    body: str
    python: str


class Notebook:
    """The Python cells come first in `text`, so that an import at its top goes into the first of them."""

    def __init__(self, document: str) -> None:
        self._document = document
        cells = [self._read(stored) for stored in stored_cells(document) if stored.strings]
        self.cells = sorted(cells, key=lambda cell: cell.language is not Language.PYTHON)
        bodies = "".join(cell.body for cell in cells).encode(errors="replace")
        self._divider = f"# end of cell {zlib.crc32(bodies):08x}\n"  # a line that no cell has
        self.text = "".join(f"{cell.body}\n{self._divider}" for cell in self.cells)
        self.python = "".join(f"{cell.python}\n{self._divider}" for cell in self.cells)

    def _read(self, stored: StoredCell) -> Cell:
        source = with_plain_newlines("".join(source_strings(self._document, stored)))
        if stored.cell_type != "code":
            language = Language.MARKDOWN if stored.cell_type == "markdown" else Language.OTHER
            return Cell(stored, language, "", source, blank(source))
        head, language = "", Language.PYTHON
        if magic := _CELL_MAGIC.match(source):
            head, language = magic[0], _language_of(magic[1], magic[2].strip())
        body = source[len(head) :]
        python = as_python(body) if language is Language.PYTHON else blank(body)
        if python is None:
            return Cell(stored, Language.UNREAD_PYTHON, head, body, blank(body))
        return Cell(stored, language, head, body, python)

    def spans(self, *languages: Language) -> list[Span]:
        """Where the cells in these languages stand in `text`."""
        spans, start = [], 0
        for cell in self.cells:
            end = start + len(cell.body) + 1
            if cell.language in languages:
                spans.append(Span(start, end))
            start = end + len(self._divider)
        return spans

    @cached_property
    def file_lines(self) -> list[int]:
        """For each line of `text`, the line of the JSON file that holds it."""
        line_at, line, position = {}, 1, 0
        for start in sorted(string.start for cell in self.cells for string in cell.stored.strings):
            line += self._document.count("\n", position, start)
            line_at[start], position = line, start
        result = []
        for cell in self.cells:
            places = [line_at[string.start] for string in cell.stored.strings]
            lines = [places[0]]
            for index, string in enumerate(source_strings(self._document, cell.stored)):
                lines += [places[index]] * with_plain_newlines(string).count("\n")
                if string.endswith("\n") and index + 1 < len(places):
                    lines[-1] = places[index + 1]
            result += [*lines[cell.head.count("\n") :], lines[-1]]
        return result

    def with_text(self, text: str) -> str | None:
        """The JSON for an edited `text`. None if an edit has reached across the end of a cell."""
        *bodies, rest = text.split(self._divider)
        if rest or len(bodies) != len(self.cells):
            return None
        edits = []
        for cell, body in zip(self.cells, bodies, strict=True):
            if body != cell.body + "\n":
                saved = "".join(source_strings(self._document, cell.stored))
                source = with_newlines_of(saved, cell.head + body.removesuffix("\n"))
                edits.append(replace_source(self._document, cell.stored, source))
        return apply_edits(self._document, edits)


def _language_of(magic: str, arguments: str) -> Language:
    writes_a_file = magic in ("writefile", "file")
    if magic in ("time", "timeit", "capture", "prun", "wandb"):
        return Language.PYTHON
    if magic in ("bash", "sh", "shell", "system") or (magic == "script" and arguments.endswith("sh")):
        return Language.SHELL
    if writes_a_file and arguments.endswith(".sh"):
        return Language.SHELL
    if magic.startswith("python") or (writes_a_file and arguments.endswith(".py")):
        return Language.UNREAD_PYTHON
    return Language.OTHER
