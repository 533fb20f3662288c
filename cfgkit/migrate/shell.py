"""Commands and their words in shell text, with positions. Nothing is expanded."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.syntax.edits import Edit, Span

_TOKEN = re.compile(
    r"""(?P<gap>(?:[ \t\r]|\\\r?\n)+|\#.*)
      | (?P<word>(?:'[^'\n]*'|"(?:\\.|\\\n|[^"\\])*"|\$\([^()\n]*\)|\\[^\r\n]|[^\s;&|()<>`\\]
                   |(?<==)(?:<[^<>\n]*>|`[^`\n]*`))+)  # a value may be a <placeholder> or a `command`
      | (?P<end>.|\n)""",
    re.VERBOSE,
)
_QUOTING = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""", re.DOTALL)
_FENCE = re.compile(
    r"(?ms)^[ \t>]*(?P<fence>`{3,}|~{3,})(?P<language>[^\n`]*)\n(?P<code>.*?)(?:^[ \t>]*(?P=fence)|\Z)"
)
_INDENTED = re.compile(r"(?m)(?<=\n\n)(?:(?: {4}|\t).*\n?)+")
_SHELLS = (
    "",
    "sh",
    "bash",
    "zsh",
    "shell",
    "console",
    "shell-session",
    "shell script",
    "commandline",
    "text",
)


class Word(NamedTuple):
    start: int
    end: int
    value: str  # without its quotes


def code_blocks(markdown: str) -> list[Span]:
    fences = list(_FENCE.finditer(markdown))
    # People label shell lines `python` too. Python code has no words that look like a command.
    spans = [Span(*f.span("code")) for f in fences if f["language"].strip().lower() in (*_SHELLS, "python")]
    indented = (Span(*block.span()) for block in _INDENTED.finditer(markdown))
    return spans + [
        span for span in indented if not any(f.start() < span.end and span.start < f.end() for f in fences)
    ]


def commands(text: str, span: Span) -> Iterator[list[Word]]:
    words: list[Word] = []
    for token in _TOKEN.finditer(text, *span):
        if token["word"]:
            words.append(Word(*token.span(), _QUOTING.sub(lambda part: part[part.lastindex or 0], token[0])))
        elif token["end"] and words:
            yield words
            words = []
    if words:
        yield words


def respell(text: str, word: Word, new: str) -> list[Edit] | None:
    """Change the word in place, so that its quoting stays. None where quotes split the part that changes."""
    raw = text[word.start : word.end]
    shared = next((n for n in range(len(new), -1, -1) if word.value.endswith(new[len(new) - n :])), 0)
    before, after = word.value[: len(word.value) - shared], new[: len(new) - shared]
    offset = int(raw[0] in "'\"")
    if not raw.startswith(before, offset):
        return None
    escape = "\\" * (after.startswith("~") and not offset)  # the shell would look for a home folder
    return [Edit(word.start + offset, word.start + offset + len(before), escape + after)]
