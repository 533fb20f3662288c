"""The words of a command line, and the escapes of the file formats that hold command lines."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from cfgkit.syntax.edits import Span


class Host(Enum):
    """What reads the text before the shell does."""

    NOTHING = auto()
    MAKE = auto()
    YAML_PLAIN = auto()
    YAML_SINGLE_QUOTED = auto()
    DOUBLE_QUOTED = auto()  # in YAML or JSON
    INLINE_CODE = auto()
    PYTHON = auto()  # a docstring or a comment
    PYTHON_STRING = auto()
    WINDOWS = auto()
    IPYTHON = auto()  # a `!` line
    OUTER_SHELL = auto()  # as in bash -c "..."


class Form(Enum):
    SHELL_WORD = auto()
    # The others are whole YAML or JSON scalars, which no shell reads.
    FLOW_ITEM = auto()
    BLOCK_ITEM = auto()
    SCALAR = auto()
    PYTHON_ITEM = auto()  # the inside of a string in an argument list
    SWEEP_KEY = auto()  # its value is the key and SWEPT


SWEPT = "=<value>"
COMPUTED = "$computed"  # a part that Python works out; spelled as a variable, which all readers know


class Word(NamedTuple):
    start: int
    end: int
    value: str  # without its quotes; variables are not expanded
    host: Host = Host.NOTHING
    form: Form = Form.SHELL_WORD


class Snippet(NamedTuple):
    """Shell text as the shell gets it."""

    text: str
    positions: Sequence[int]  # in the file's text, of each character and of the end
    host: Host

    def part(self, start: int, end: int, host: Host) -> "Snippet":
        return Snippet(self.text[start:end], self.positions[start : end + 1], host)

    def blanking(self, pattern: str) -> "Snippet":
        return self._replace(text=re.sub(pattern, lambda match: " " * len(match[0]), self.text))


# In each of these pairs, the second character is the one that is meant.
_ESCAPES = {
    Host.MAKE: re.compile(r"\$\$"),
    Host.YAML_SINGLE_QUOTED: re.compile("''"),
    Host.DOUBLE_QUOTED: re.compile(r'\\["\\/]'),
    Host.PYTHON: re.compile(r"\\\\"),
}


def snippet_at(text: str, span: Span, host: Host = Host.NOTHING) -> Snippet:
    escapes = list(_ESCAPES[host].finditer(text, *span)) if host in _ESCAPES else []
    if not escapes:
        return Snippet(text[span.start : span.end], range(span.start, span.end + 1), host)
    seconds = {escape.start() + 1 for escape in escapes}
    positions = [position for position in range(span.start, span.end + 1) if position not in seconds]
    return Snippet(_ESCAPES[host].sub(lambda pair: pair[0][1], text[span.start : span.end]), positions, host)


def escape_for(host: Host, shell_text: str) -> str | None:
    """None where the host has no sure way to write it."""
    unwritable = {
        Host.MAKE: r"#",
        Host.YAML_PLAIN: r":(\s|$)|\s#|[,\[\]{}]",
        Host.INLINE_CODE: r"[`|]",
        Host.PYTHON: r"[\\{}]|'''|\"\"\"",
        Host.PYTHON_STRING: r"""[\\{}'"%]""",
        Host.WINDOWS: r"[^\w.+/=@-]",
        Host.IPYTHON: r"[${}]",
        Host.OUTER_SHELL: r"""["'$`\\]""",
    }
    if not shell_text.isprintable() or (host in unwritable and re.search(unwritable[host], shell_text)):
        return None
    if host is Host.MAKE:
        return shell_text.replace("$", "$$")
    if host is Host.YAML_SINGLE_QUOTED:
        return shell_text.replace("'", "''")
    if host is Host.DOUBLE_QUOTED:
        return shell_text.replace("\\", "\\\\").replace('"', '\\"')
    return shell_text
