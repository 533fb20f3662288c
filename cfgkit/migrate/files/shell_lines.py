"""Which line ends of a shell script stand between commands, and which inside something."""

import re
from collections.abc import Iterator

_HEREDOC = r"""(?<!<)<<-?[ \t]*(?P<end>'[^'\n]+'|"[^"\n]+"|\\?[^\s;&|<>()'"]+)"""
_IN_CODE = re.compile(
    rf"""(?<![^\s;&|(])\#.* | \\[\s\S] | \$'(?:\\[\s\S]|[^'\\])*'? | '[^']*'? | <<< | {_HEREDOC}
       | \$?\(\( | \$\{{ | [()"`\n]""",
    re.VERBOSE,
)
_INSIDE = {
    '"': re.compile(r'\\[\s\S]|\$\(\(?|\$\{|["`]'),
    "`": re.compile(r"\\[\s\S]|`"),
    "}": re.compile(r"""\\[\s\S]|\$\(\(?|\$\{|["`}]"""),
    "))": re.compile(r"\)\)|[()]"),
}
_CLOSERS = {'"': '"', "`": "`", "${": "}", "(": ")", "$(": ")", "((": "))", "$((": "))"}


def command_starts(script: str) -> Iterator[int]:
    """The positions of the lines that are not in quotes, brackets, a here-document or a continued line."""
    yield 0
    position = 0
    awaited: list[str] = []  # the closing quotes and brackets, innermost last
    heredocs: list[str] = []
    while token := _INSIDE.get(awaited[-1] if awaited else "", _IN_CODE).search(script, position):
        position = token.end()
        if awaited and token[0] == awaited[-1]:
            awaited.pop()
        elif token[0] in _CLOSERS:
            awaited.append(_CLOSERS[token[0]])
        elif token.lastgroup == "end":
            heredocs.append(token["end"].strip("'\"\\"))
        elif token[0] == "\n":
            while heredocs:
                end = re.compile(rf"(?m)^\t*{re.escape(heredocs.pop(0))}\n").search(script, position)
                if end is None:
                    return
                position = end.end()
            if not awaited:
                yield position
