"""Where Markdown, reStructuredText and Python's docstrings and comments show command lines."""

import re
from collections.abc import Iterator

from cfgkit.migrate.edit.todo_text import MARK
from cfgkit.migrate.read.scripts.words import Host, Snippet, snippet_at
from cfgkit.syntax.edits import Span, line_start

_FENCE = re.compile(
    r"(?ms)^[ \t>]*(?:[-*+] +|\d+\. +)?(?P<fence>`{3,}|~{3,})(?P<language>[^\n`]*)\n"
    r"(?P<code>.*?)(?:^[ \t>]*(?P=fence)|(?P=fence)[ \t]*$|\Z)"
)
_INDENTED = re.compile(r"(?m)(?<=\n\n)(?:(?: {4}|\t).*\n?)+")
_INLINE = re.compile(r"(?<!`)(`{1,3})(?P<code>[^`\n]+)\1(?!`)")
_RST_BLOCK = re.compile(
    r"(?m)^(?P<indent> *)(?:\.\. +(?:code-block|code|sourcecode|prompt|parsed-literal) ?::(?P<language>.*)"
    r"|(?!\.\. )(?:\S.*)?::[ \t]*)\n(?P<code>(?:[ \t]*\n|(?P=indent)[ \t]+.*\n?)+)"
)
_SHELL_LANGUAGE = re.compile(r"|.*(sh\b|shell|console|command|cmd|term).*|text|txt|none|plain.*|train|eval")
_PROMPT = r"(?m)^[ \t]*(?:\([\w.-]+\) +(?=\$))?(?:>+[ \t]*|\$ +|% +|!(?=\w))+"
# A shell would end the command at such a line, but a reader takes the lines below as part of it.
_REMARK = r"(?<=\\\n)[ \t]*#.*\n"
_PYTHON_COMMAND = re.compile(
    r"""(?:python[\d.]*|torchrun)[ ]+(?:-\S+[ ]+(?:\d+[ ]+)?)*?(?:\S+\.py\b|-m[ ])
        (?:\\[ ]*\n|(?!\"\"\"|''')[^`\n])*""",
    re.VERBOSE,
)


def markdown_snippets(text: str, span: Span) -> Iterator[Snippet]:
    whole = snippet_at(text, span)
    position = 0
    for fence in _FENCE.finditer(whole.text):
        yield from _outside_fences(whole.part(position, fence.start(), Host.NOTHING))
        yield from _block(whole.part(*fence.span("code"), Host.NOTHING), fence["language"])
        position = fence.end()
    yield from _outside_fences(whole.part(position, len(whole.text), Host.NOTHING))


def shell_fences(markdown: str) -> list[Span]:
    """The code blocks that are labelled as shell scripts, and are not part of a quotation."""
    fences = (fence for fence in _FENCE.finditer(markdown) if not fence[0].lstrip().startswith(">"))
    return [Span(*f.span("code")) for f in fences if f["language"].strip() in ("sh", "bash", "zsh", "shell")]


def _outside_fences(prose: Snippet) -> Iterator[Snippet]:
    position = 0
    for block in _INDENTED.finditer(prose.text):
        if not _INLINE.search(block[0]):  # with inline code, it is a list item's text
            yield from _inline(prose.part(position, block.start(), Host.NOTHING))
            yield prose.part(*block.span(), Host.NOTHING).blanking(_PROMPT)
            position = block.end()
    yield from _inline(prose.part(position, len(prose.text), Host.NOTHING))


def rst_snippets(text: str) -> Iterator[Snippet]:
    whole = snippet_at(text, Span(0, len(text)))
    position = 0
    for block in _RST_BLOCK.finditer(text):
        yield from _inline(whole.part(position, block.start("code"), Host.NOTHING))
        yield from _block(whole.part(*block.span("code"), Host.NOTHING), block["language"] or "")
        position = block.end()
    yield from _inline(whole.part(position, len(text), Host.NOTHING))


def _inline(prose: Snippet) -> Iterator[Snippet]:
    for code in _INLINE.finditer(prose.text):
        yield prose.part(*code.span("code"), Host.INLINE_CODE).blanking(_PROMPT)


def _is_shell_language(label: str) -> bool:
    return bool(_SHELL_LANGUAGE.fullmatch(label.strip().lower()))


def _block(code: Snippet, language: str) -> Iterator[Snippet]:
    if _is_shell_language(language):
        yield code.blanking(_PROMPT).blanking(_REMARK)
    else:  # people label command lines `python` or `yaml` too
        yield from (code.part(*span, Host.NOTHING) for span in _python_commands(code.text))


def python_snippets(code: str) -> Iterator[Snippet]:
    """`python x.py` is no valid code, so with no quote before it, it is in a comment or a long string."""
    for span in _python_commands(code):
        is_comment = "#" in code[line_start(code, span.start) : span.start]
        yield snippet_at(code, span, Host.PYTHON).blanking(r"(?<=\n)[ \t]*#" if is_comment else _REMARK)


def _python_commands(text: str) -> Iterator[Span]:
    if "python" not in text and "torchrun" not in text:
        return
    for command in _PYTHON_COMMAND.finditer(text):
        before = text[line_start(text, command.start()) : command.start()]
        if MARK in before:  # cfgkit's own note, which may quote the old command
            continue
        if before.lstrip().startswith("#") or not re.search("['\"]", re.sub("'''|\"\"\"", "", before)):
            yield Span(*command.span())
