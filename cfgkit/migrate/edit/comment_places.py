"""The lines of a file above which a `#` comment can stand without changing what the file means."""

import ast
import io
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

import yaml

from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.newlines import lines_of
from cfgkit.migrate.read.files.notebook import Language
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.documents import shell_fences
from cfgkit.migrate.read.scripts.splitting import command_starts
from cfgkit.syntax.edits import Span
from cfgkit.syntax.files import YAML_SUFFIXES
from cfgkit.syntax.python_code import parse_quietly

# These count only at the very top of a file.
_SHEBANG_OR_CODING = re.compile(r"(?:.*\n)?[ \t\f]*#.*?coding[:=].*|#!.*")
_HYDRA_HEADER = re.compile(r"(?:\s*#[ \t]*@.*)+")
_DOCKER_DIRECTIVES = re.compile(r"(?:[ \t]*#[ \t]*\w+[ \t]*=.*\n)+")

_MAKE_DEFINE = re.compile(r"(?m)^[ \t]*(?:(?:export|override) +)*(define|endef)\b")
# Docker goes on with a continued line after comments and blank lines.
_DOCKER_CONTINUATION = r"[\\`][ \t]*\n(?:[ \t]*(?:#.*)?\n)*."
_DOCKER_HEREDOC = r"(?ms)<<-?['\"]?(\w+).*?(?:^\t*\1$|\Z)"
_TOML_LONG_STRING = r"""(?s)("{3}|'{3}).*?(?:\1|\Z)"""


class Lines:
    """A file's text by lines, which count from 1."""

    def __init__(self, source: TextFile) -> None:
        self.source = source
        self._lines = lines_of(source.text)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self.numbers = range(1, len(self._lines) + 1)

    def __getitem__(self, number: int) -> str:
        return self._lines[number - 1] if number in self.numbers else ""

    def start(self, number: int) -> int:
        return self._starts[number - 1]

    def at(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def starting_inside(self, spans: Iterable[tuple[int, int]]) -> set[int]:
        return {n for start, end in spans for n in range(self.at(start) + 1, self.at(end - 1) + 1)}

    def of(self, span: Span) -> range:
        return range(self.at(span.start), self.at(span.end - 1) + 1)


def is_yaml(source: TextFile) -> bool:
    return source.path.suffix in YAML_SUFFIXES


def comment_places(lines: Lines) -> list[int]:
    """In order. One past the last line stands for the end of a file that has nothing but a header."""
    source = lines.source
    headers = [_SHEBANG_OR_CODING, _HYDRA_HEADER] if is_yaml(source) else [_SHEBANG_OR_CODING]
    if source.kind is Kind.DOCKER:
        headers.append(_DOCKER_DIRECTIVES)
    ends = [header.end() for pattern in headers if (header := pattern.match(source.text))]
    last_of_header = lines.at(max(ends) - 1) if ends and not source.notebook else 0
    starts = _free_lines(lines)
    places = [n for n in sorted(starts) if n > last_of_header and lines[n].strip()]
    if not places and starts and not source.notebook and not lines[len(lines.numbers)].endswith("\\\n"):
        return [len(lines.numbers) + 1]
    return [n for n in places if not lines[n - 1].rstrip().endswith("\\")]


def statement_around(lines: Lines, number: int) -> range:
    """The lines of the Python statement, the command or the YAML scalar that this line is part of."""
    inner = {n for n in lines.numbers if lines[n - 1].rstrip().endswith("\\")}
    if lines.source.python is not None:
        inner |= _python_lines(lines.source.python)[1]
    elif lines.source.kind not in (Kind.MARKDOWN, Kind.RST) and (free := _free_lines(lines)):
        inner |= set(lines.numbers) - free
    first = last = number
    while first in inner:
        first -= 1
    while last + 1 in inner:
        last += 1
    return range(first, last + 1)


def _free_lines(lines: Lines) -> set[int]:
    source, every = lines.source, set(lines.numbers)
    if source.notebook:
        python = {n for span in source.notebook.spans(Language.PYTHON) for n in lines.of(span)}
        in_strings = _python_lines(source.notebook.python)[0]
        return (python - in_strings) | _shell_lines(lines, source.notebook.spans(Language.SHELL))
    if source.kind is Kind.PYTHON:
        return every - _python_lines(source.text)[0]
    if source.kind is Kind.SHELL:
        return _shell_lines(lines, [Span(0, len(source.text))])
    if source.kind is Kind.MARKDOWN:
        return _shell_lines(lines, shell_fences(source.text))
    if source.kind in (Kind.RST, Kind.LOCK, Kind.WINDOWS):
        return set()
    if is_yaml(source):
        try:
            return every - lines.starting_inside(_yaml_scalars(source.text))
        except (yaml.YAMLError, UnicodeError):
            return set()
    if source.kind is Kind.MAKE:
        return every - lines.starting_inside(_make_definitions(source.text))
    patterns = [_DOCKER_CONTINUATION, _DOCKER_HEREDOC] if source.kind is Kind.DOCKER else [_TOML_LONG_STRING]
    spans = [match.span() for pattern in patterns for match in re.finditer(pattern, source.text)]
    return every - lines.starting_inside(spans)


def _make_definitions(text: str) -> Iterator[Span]:
    starts = []
    for keyword in _MAKE_DEFINE.finditer(text):
        if keyword[1] == "define":
            starts.append(keyword.start())
        elif starts:
            yield Span(starts.pop(), keyword.end())


def _shell_lines(lines: Lines, scripts: list[Span]) -> set[int]:
    text = lines.source.text
    return {
        lines.at(start + offset)
        for start, end in scripts
        for offset in command_starts(text[start:end])
        if start + offset < end
    }


def _yaml_scalars(text: str) -> Iterator[Span]:
    for token in yaml.scan(text, yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
            yield Span(token.start_mark.index, token.end_mark.index)


def _python_lines(code: str) -> tuple[set[int], set[int]]:
    """The lines that start inside a string, and those that start inside a statement."""
    in_strings: set[int] = set()
    in_statements: set[int] = set()
    open_strings: list[int] = []
    first = None
    try:
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            name, (start, _), (end, _) = tokenize.tok_name[token.type], token.start, token.end
            if name.endswith("STRING_START"):  # since Python 3.12, an f-string is many tokens
                open_strings.append(start)
            elif name == "STRING" or name.endswith("STRING_END"):
                in_strings.update(range((start if name == "STRING" else open_strings.pop()) + 1, end + 1))
            if name == "NEWLINE":
                in_statements.update(range((first or end) + 1, end + 1))
                first = None
            elif first is None and name not in ("NL", "COMMENT", "INDENT", "DEDENT"):
                first = start
    except (tokenize.TokenError, SyntaxError):
        pass  # `meaning` keeps comments out of code that does not parse
    return in_strings, in_statements


def meaning(source: TextFile) -> object:
    """What a comment must not change. Raises ValueError for a file that does not parse."""
    try:
        if source.python is not None:
            cells = [cell.language for cell in source.notebook.cells] if source.notebook else []
            return ast.dump(parse_quietly(source.python)), source.encoding, cells
        if is_yaml(source):
            header = _HYDRA_HEADER.match(source.text)
            return list(map(repr, yaml.parse(source.text, yaml.CBaseLoader))), header and header[0]
    except (SyntaxError, RecursionError, yaml.YAMLError) as error:
        raise ValueError(f"{source.path} does not parse") from error
    return None
