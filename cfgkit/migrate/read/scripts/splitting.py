"""The one reader of shell text: its commands, their words, and where a line starts a command."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cfgkit.migrate.read.scripts.words import Host, Snippet, Word, snippet_at
from cfgkit.syntax.edits import Span

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|\$\{\{.*?\}\}|\$\{[^{}\n]*\}"
# Documents write <your data> and [true|false].
_PLACEHOLDER = r"<[^\s<>(&](?:[^<>\n]*[^\s<>])?>|\[\w+(?:\|\w+)+\]"
_BETWEEN_WORDS = re.compile(
    rf"""(?P<gap>(?:[ \t]|\\[ \t]*\n)+|\#.*)
      | (?P<heredoc><<-?[ \t]*(?P<mark>'[^'\n]+'|"[^"\n]+"|\\?[A-Za-z_][^\s;&|<>()'"]*))
      | (?P<redirection>(?!{_PLACEHOLDER})(?:\d*|&)(?:>>|>\||<<<?|[<>])&?)""",
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[ \t]*([\w./=,:+-]+)(?=[ \t\n])")
_PLAIN_PIECE = re.compile(
    rf"""[\w./=,:+-]+ | \$\{{\{{.*?\}}\}} | {_PLACEHOLDER}
       | \\(?![ \t]*\n). | (?<=\w)\([^()\n]*\) | \\\n(?=[^\s\\])""",
    re.VERBOSE,
)
_OPENER = re.compile(r"""\$[({']|["']|(?<==)[(`]""")
_CLOSERS = {'"': '"', "'": "'", "$'": "'", "`": "`", "${": "}", "$(": ")", "(": ")"}
_ESCAPE = r"\\[\s\S]"
_INSIDE = {
    "'": re.compile("'"),
    "$'": re.compile(rf"{_ESCAPE}|'"),
    "`": re.compile(rf"{_ESCAPE}|`"),
    '"': re.compile(rf'{_ESCAPE}|\$[({{]|["`]'),
    "${": re.compile(rf'{_ESCAPE}|\$[({{]|["`}}]'),
    **dict.fromkeys(("$(", "("), re.compile(rf"""{_ESCAPE}|(?<=\s)#.*|\$[({{']|["'`()]""")),
}
_EXPANSION = re.compile(rf"{_SUBSTITUTION}|\$(?:\w+|[@*#?!])|`[^`]*`")
_UNQUOTED_EXPANSION = re.compile(rf"{_EXPANSION.pattern}|{_PLACEHOLDER}")
_ARRAY, _ARRAY_USE = re.compile(r"(\w+)\+?=\("), re.compile(r"\$\{(\w+)\[[@*]\]\}")
_NEEDS_READING = re.compile(r"""['"\\]""")
_PLAINLY_QUOTED = re.compile(r'[\w./=,:+-]*"[^"\\]*"')
_RUNS_PYTHON = re.compile(r"\b(?:python[\d.]*|torchrun)\s|\.py\s")
_INNER_COMMAND = re.compile(
    r"""(?:[\w-]+\+?=)?(?:"?\$?\((?P<substituted>.*)\)"?|"(?P<double>(?:[^"\\]|\\\n)*)"|'(?P<single>[^']*)')""",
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


class _Token(NamedTuple):
    kind: str
    start: int
    end: int


def _closed_at(text: str, start: int, opener: str) -> int | None:
    """The end of the quote or bracket that opens at `start`."""
    awaited, position = [opener], start + len(opener)
    while awaited:
        found = _INSIDE[awaited[-1]].search(text, position)
        if found is None:
            return None
        position = found.end()
        if found[0] == _CLOSERS[awaited[-1]]:
            awaited.pop()
        elif found[0] in _CLOSERS:
            awaited.append(found[0])
    return position


def _end_of_word(text: str, position: int, *, is_script: bool) -> int:
    while position < len(text):
        if piece := _PLAIN_PIECE.match(text, position):
            position = piece.end()
            continue
        opener = _OPENER.match(text, position)
        end = _closed_at(text, position, opener[0]) if opener else None
        # In a document, a lone apostrophe is prose.
        if end and (is_script or text[position] != "'" or "\n" not in text[position:end]):
            position = end
        elif text[position].isspace() or text[position] in ";&|()<>`\\":
            break
        else:
            position += 1
    return position


def _tokens(text: str, *, is_script: bool) -> Iterator[_Token]:
    """A here-document's lines are of the kind `text`."""
    position, marks = 0, []
    while position < len(text):
        if word := _PLAIN_WORD.match(text, position):  # most are, and this is several times as fast
            position = word.end()
            yield _Token("word", word.start(1), position)
            continue
        between = _BETWEEN_WORDS.match(text, position)
        end = between.end() if between else _end_of_word(text, position, is_script=is_script)
        kind = str(between.lastgroup) if between else "word" if end > position else "end"
        end = max(end, position + 1)
        marks += [between["mark"].strip("'\"\\")] if between and kind == "heredoc" else []
        while marks and text[position] == "\n":
            last = re.compile(rf"(?m)^\t*{re.escape(marks.pop(0))}$").search(text, end)
            kind, end = "text", last.end() if last else len(text)
        yield _Token(kind, position, end)
        position = end


def command_starts(script: str) -> Iterator[int]:
    """The positions of the lines that are not in quotes, brackets, a here-document or a continued line."""
    yield 0
    depth, in_backticks = 0, False
    for kind, start, end in _tokens(script, is_script=True):
        written = script[start:end]
        if kind == "word" and re.search(r"""['"]""", written) and not _is_closed(written):
            return
        if kind == "end":
            depth, in_backticks = (
                max(depth + (written == "(") - (written == ")"), 0),
                in_backticks ^ (written == "`"),
            )
            if written == "\n" and not (depth or in_backticks):
                yield end


def _is_closed(word: str) -> bool:
    return "$" in word or not any(
        each.text in "'\"" and not each.quote and each.end == each.start + 1 for each in letters_of(word)
    )


def split_commands(snippet: Snippet, *, is_script: bool = False) -> Iterator[list[Word]]:
    """Without redirections. A command inside a word, as in bash -c "...", follows the outer one."""
    words: list[Word] = []
    inner: list[Snippet] = []
    is_redirected = False
    for kind, start, end in _tokens(snippet.text + "\n", is_script=is_script):
        if kind == "word" and not is_redirected:
            value = _value_of(snippet.text[start:end])
            words.append(Word(snippet.positions[start], snippet.positions[end], value, snippet.host))
            inner += _inner_command(snippet, start, end) if holds_a_command(value) else []
        elif kind in ("end", "text"):
            inner += (
                [snippet.part(start, min(end, len(snippet.text)), snippet.host)] if kind == "text" else []
            )
            yield from [words] if words else []
            for each in inner:
                yield from split_commands(each)
            words, inner = [], []
        is_redirected = kind == "redirection" or (is_redirected and kind == "gap")


def _value_of(written: str) -> str:
    if not _NEEDS_READING.search(written):
        return written
    if _PLAINLY_QUOTED.fullmatch(written):
        return written.replace('"', "")
    return "".join(letter.text for letter in letters_of(written))


@lru_cache(maxsize=1)  # a script's variables are looked up while its commands are read
def script_commands(text: str) -> list[list[Word]]:
    return list(split_commands(snippet_at(text, Span(0, len(text))), is_script=True))


def with_arrays(text: str, commands: list[list[Word]]) -> list[list[Word]]:
    """Each `"${ARGS[@]}"` becomes the words of its array. One that nothing uses is a command of its own."""
    arrays: dict[str, list[Word]] = {}
    unused, result = set(), []
    for command in commands:
        words = []
        for word in command:
            if (made := _ARRAY.match(text, word.start, word.end)) and not holds_a_command(word.value):
                inside = snippet_at(text, Span(made.end(), word.end - 1), word.host)
                arrays.setdefault(made[1], []).extend(
                    each for line in split_commands(inside) for each in line
                )
                unused.add(made[1])
            elif (used := _ARRAY_USE.fullmatch(word.value)) and used[1] in arrays:
                words += arrays[used[1]]
                unused.discard(used[1])
            else:
                words.append(word)
        result.append(words)
    return [*result, *(arrays[name] for name in sorted(unused))]


def holds_a_command(value: str) -> bool:
    return " " in value and bool(_RUNS_PYTHON.search(value))


def _inner_command(snippet: Snippet, start: int, end: int) -> list[Snippet]:
    match = _INNER_COMMAND.fullmatch(snippet.text, start, end)
    if match is None or match.lastgroup is None:
        return []
    host = snippet.host if match.lastgroup == "substituted" else Host.OUTER_SHELL
    return [snippet.part(*match.span(match.lastgroup), host)]
