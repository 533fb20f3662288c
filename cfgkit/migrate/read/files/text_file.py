"""One file of a project, as text to search and edit, and as the bytes that it was saved with."""

import codecs
import io
import tokenize
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.newlines import with_newlines_of, with_plain_newlines
from cfgkit.migrate.read.files.notebook import Language, Notebook
from cfgkit.syntax.edits import Edit, Span, apply_edits

_BOM = "\ufeff"
# Windows PowerShell writes `pip freeze > requirements.txt` in UTF-16, and pip reads that.
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class TextFile:
    def __init__(self, path: Path, kind: Kind, raw: bytes) -> None:
        self.path, self.kind, self.raw = path, kind, raw
        # In a script or a document, a stray byte of another encoding is carried along as it is.
        self._errors = "strict" if kind is Kind.PYTHON else "surrogateescape"
        self.notebook: Notebook | None = None
        try:
            self.encoding = _encoding_of(raw, kind)
            saved = raw.decode(self.encoding, self._errors)
        except (SyntaxError, UnicodeError, LookupError) as error:
            line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
            problem = f"cannot be read as text ({error})"
            raise CfgkitError(problem, "save it as UTF-8", file=path, line=line) from None
        self._bom = _BOM if saved.startswith(_BOM) else ""
        self._saved = saved.removeprefix(_BOM)
        if kind is Kind.NOTEBOOK:
            try:
                self.notebook = Notebook(self._saved)
            except (ValueError, RecursionError) as error:
                problem = f"cannot be read as a notebook ({error})"
                raise CfgkitError(problem, "open it in Jupyter and save it again", file=path) from None

    @cached_property
    def text(self) -> str:
        """With `\\n` line ends. For a notebook, its cells one after the other."""
        return self.notebook.text if self.notebook else with_plain_newlines(self._saved)

    @property
    def python(self) -> str | None:
        """`text` with blanks for whatever is not Python, so that positions in the two agree."""
        if self.notebook:
            return self.notebook.python
        return self.text if self.kind is Kind.PYTHON else None

    @property
    def unread_cells(self) -> list[Span]:
        """The spans of `text` that are meant as Python, but are blank in `python`."""
        return self.notebook.spans(Language.UNREAD_PYTHON) if self.notebook else []

    def edited(self, edits: Iterable[Edit]) -> bytes:
        text = apply_edits(self.text, edits)
        if text == self.text:
            return self.raw
        saved = self.notebook.with_text(text) if self.notebook else with_newlines_of(self._saved, text)
        if saved is None:
            raise CfgkitError("an edit does not fit into one cell", "migrate it by hand", file=self.path)
        try:
            return (self._bom + saved).encode(self.encoding, self._errors)
        except UnicodeError:
            problem = f"the new text cannot be written in {self.encoding}"
            raise CfgkitError(problem, "save the file as UTF-8", file=self.path) from None

    def line_in_file(self, line_of_text: int) -> int:
        lines = self.notebook.file_lines if self.notebook else []
        return lines[min(line_of_text, len(lines)) - 1] if lines else line_of_text

    def line_at(self, position: int) -> int:
        """The line of the file that holds this position of `text`."""
        return self.line_in_file(self.text.count("\n", 0, position) + 1)

    def finding(self, position: int, problem: str, remedy: str, key: str = "") -> Finding:
        return Finding(str(self.path), self.line_at(position), key, "", problem, remedy)


def _encoding_of(raw: bytes, kind: Kind) -> str:
    if kind is Kind.PYTHON:
        return tokenize.detect_encoding(io.BytesIO(raw).readline)[0].removesuffix("-sig")
    return _UTF_16.get(raw[:2], "utf-8")


def read_source(path: Path, kind: Kind) -> TextFile:
    try:
        raw = path.read_bytes()
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise CfgkitError(problem, "check the path and its permissions", file=path) from None
    return TextFile(path, kind, raw)
