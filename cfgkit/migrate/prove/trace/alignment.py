"""Which statement of the migrated code stands for which statement of the original.

Statements are matched, not lines: comments shift lines, and Python releases disagree about the line on which
a part of a long statement runs.
"""

import bisect
import contextlib
import difflib
import io
import os
import tokenize
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.prove.trace.recording import CodeLine

_LAYOUT = (tokenize.ENCODING, tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT)


class Statements:
    """A file's logical lines: simple statements, and the headers of compound ones."""

    def __init__(self, source: bytes) -> None:
        self.starts: list[int] = []
        self.words: list[tuple[str, ...]] = []
        pending: list[tokenize.TokenInfo] = []
        with contextlib.suppress(SyntaxError, tokenize.TokenError, UnicodeError):  # then it cannot run either
            for token in tokenize.tokenize(io.BytesIO(b"\n".join(source.splitlines()) + b"\n").readline):
                if token.type == tokenize.NEWLINE and pending:
                    self.starts.append(pending[0].start[0])
                    self.words.append(tuple(each.string for each in pending))
                    pending = []
                elif token.type not in _LAYOUT:
                    pending.append(token)

    def index_of(self, line: int) -> int:
        return max(bisect.bisect_right(self.starts, line) - 1, 0)


class Passage(NamedTuple):
    """One unchanged statement, or several edited ones in a row, by the place of the first in the original."""

    file: str
    line: int
    is_edited: bool


class _AlignedFile:
    def __init__(self, name: str, old: bytes, new: bytes) -> None:
        self.old, self.new = Statements(old), Statements(new)
        self.old_passages: dict[int, Passage] = {}
        self.new_passages: dict[int, Passage] = {}
        self.edited: set[int] = set()
        matcher = difflib.SequenceMatcher(None, self.old.words, self.new.words, autojunk=False)
        for verb, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if verb == "equal":
                for offset in range(old_end - old_start):
                    passage = Passage(name, self.old.starts[old_start + offset], is_edited=False)
                    self.old_passages[old_start + offset] = self.new_passages[new_start + offset] = passage
                continue
            self.edited.update(range(new_start, new_end))
            if verb == "replace":
                passage = Passage(name, self.old.starts[old_start], is_edited=True)
                self.old_passages.update(dict.fromkeys(range(old_start, old_end), passage))
                self.new_passages.update(dict.fromkeys(range(new_start, new_end), passage))


class Alignment:
    def __init__(self, root: Path, changes: Sequence[FileChange]) -> None:
        self._root = root
        self._changes = {
            os.path.relpath(os.path.realpath(change.path), root): change
            for change in changes
            if change.old is not None
        }
        self._files: dict[str, _AlignedFile | None] = {}

    def _file(self, name: str) -> _AlignedFile | None:
        if name not in self._files:
            change, path = self._changes.get(name), self._root / name
            if change:
                self._files[name] = _AlignedFile(name, change.old or b"", change.new)
            else:
                source = path.read_bytes() if path.is_file() else None
                self._files[name] = None if source is None else _AlignedFile(name, source, source)
        return self._files[name]

    def passage(self, place: CodeLine, is_new: bool) -> Passage | None:
        """None for a statement that the other side does not have."""
        name, line = place
        file = self._file(name)
        if file is None:
            return Passage(name, 0, is_edited=True)  # code that the command wrote or passed to Python itself
        if is_new:
            return file.new_passages.get(file.new.index_of(line))
        return file.old_passages.get(file.old.index_of(line))

    def words(self, passage: Passage, back: int = 0) -> tuple[str, ...]:
        """The tokens of the passage's first original statement, or of one before it."""
        file = self._file(passage.file)
        index = file.old.index_of(passage.line) - back if file else -1
        return file.old.words[index] if file and index >= 0 else ()

    def count_edited(self, lines_run: set[CodeLine]) -> tuple[int, int]:
        """How many statements the changes edit or add, and how many of those are among the new lines run."""
        edited = run = 0
        for name in self._changes:
            file = self._file(name) if name.endswith(".py") else None
            if file:
                edited += len(file.edited)
                run += len(
                    file.edited & {file.new.index_of(line) for each, line in lines_run if each == name}
                )
        return edited, run
