"""Split shell text into commands and words. Nothing is expanded."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.migrate.scripts.words import Host, Snippet, Word

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|\$\{\{.*?\}\}|\$\{[^{}\n]*\}"
# Documents write <your data> and [true|false].
_PLACEHOLDER = r"<[^\s<>(&](?:[^<>\n]*[^\s<>])?>|\[\w+(?:\|\w+)+\]"
_TOKEN = re.compile(
    rf"""(?P<gap>(?:[ \t]|\\[ \t]*\n)+|\#.*)
      | (?P<redirection>(?!{_PLACEHOLDER})(?:\d*|&)(?:>>|>\||<<[<-]?|[<>])&?)
      | (?P<word>(?: [\w./=,:+-]+ | '[^'\n]*' | "(?:\\[\s\S]|[^"\\])*" | {_SUBSTITUTION} | {_PLACEHOLDER}
                   | \\(?![ \t]*\n). | (?<==)`[^`\n]*` | (?<=\w)\([^()\n]*\) | [^\s;&|()<>`\\]
                   | \\\n(?=[^\s\\]) )+)
      | (?P<end>[\s\S])""",
    re.VERBOSE,
)
_EXPANSION = re.compile(rf"{_SUBSTITUTION}|\$(?:\w+|[@*#?!])|`[^`]*`")
_UNQUOTED_EXPANSION = re.compile(rf"{_EXPANSION.pattern}|{_PLACEHOLDER}")
_NEEDS_READING = re.compile(r"""['"\\]""")
_RUNS_PYTHON = re.compile(r"\b(?:python[\d.]*|torchrun)\s|\.py\s")
_INNER_COMMAND = re.compile(
    r"""(?:[\w-]+=)?(?:"?\$\((?P<substituted>.*)\)"?|"(?P<double>(?:[^"\\]|\\\n)*)"|'(?P<single>[^']*)')""",
    re.DOTALL,
)


class Letter(NamedTuple):
    """One character of a word's value."""

    text: str
    start: int  # in the word as it is written, with its backslash
    end: int
    quote: str  # the quote that is open here
    is_expanded: bool = False  # part of a variable or the like, which stands for other text


def letters_of(written: str) -> Iterator[Letter]:
    index, quote = 0, ""
    while index < len(written):
        character, following = written[index], written[index + 1 : index + 2]
        expansion = (_EXPANSION if quote else _UNQUOTED_EXPANSION).match(written, index)
        if character == quote:
            quote = ""
        elif not quote and character in "'\"" and character in written[index + 1 :]:
            quote = character
        elif quote != "'" and expansion:
            yield from (Letter(written[n], n, n + 1, quote, True) for n in range(*expansion.span()))
            index = expansion.end() - 1
        elif character == "\\" and following and (not quote or (quote == '"' and following in '$`"\\\n')):
            if following != "\n":
                yield Letter(following, index, index + 2, quote)
            index += 1
        else:
            yield Letter(character, index, index + 1, quote)
        index += 1


def split_commands(snippet: Snippet) -> Iterator[list[Word]]:
    """Without redirections. A command inside a word, as in bash -c "...", follows the outer one."""
    words: list[Word] = []
    inner: list[Snippet] = []
    is_redirected = False
    for token in _TOKEN.finditer(snippet.text + "\n"):
        if token.lastgroup == "redirection":
            is_redirected = True
        elif token.lastgroup == "word" and is_redirected:
            is_redirected = False
        elif token.lastgroup == "word":
            value = token[0]
            if _NEEDS_READING.search(value):
                value = "".join(letter.text for letter in letters_of(value))
            start, end = snippet.positions[token.start()], snippet.positions[token.end()]
            words.append(Word(start, end, value, snippet.host))
            if holds_a_command(value):
                inner += _inner_command(snippet, token)
        elif token.lastgroup == "end":
            if words:
                yield words
            for each in inner:
                yield from split_commands(each)
            words, inner, is_redirected = [], [], False


def holds_a_command(value: str) -> bool:
    return " " in value and bool(_RUNS_PYTHON.search(value))


def _inner_command(snippet: Snippet, token: re.Match[str]) -> list[Snippet]:
    match = _INNER_COMMAND.fullmatch(snippet.text, *token.span())
    if match is None or match.lastgroup is None:
        return []
    host = snippet.host if match.lastgroup == "substituted" else Host.OUTER_SHELL
    return [snippet.part(*match.span(match.lastgroup), host)]
