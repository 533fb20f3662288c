"""The commands that Python code starts: in a string, or as a list of arguments."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from cfgkit.migrate.edit.override_texts import text_of
from cfgkit.migrate.read.python.module import Expression, Module, literal_text
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.scripts.launch_yaml import Script
from cfgkit.migrate.read.scripts.splitting import split_commands
from cfgkit.migrate.read.scripts.words import COMPUTED, Form, Host, Word, snippet_at
from cfgkit.syntax.edits import Span

_OPENING = re.compile(r"""[A-Za-z]*["']""")
# The interpreter is often computed, as `{sys.executable}` is.
_INTERPRETER = re.compile(r"\{[^{}]*\}|%s|\$computed")
_NAMES_A_PROGRAM = re.compile(r"\.py\b|(?:^|\s)-m(?:\s|$)")


def python_scripts(module: Module, program: Program) -> Iterator[Script]:
    index = module.index
    for text in (*index.of_type(ast.Constant), *index.of_type(ast.JoinedStr)):
        written = text_of(text) or ""
        if (
            " " in written
            and _NAMES_A_PROGRAM.search(written)
            and not isinstance(module.parent(text), ast.JoinedStr | ast.Expr)
        ):
            yield from _in_string(module, text)
    for listed in (*index.of_type(ast.List), *index.of_type(ast.Tuple)):
        items = [each for each in ast.iter_child_nodes(listed) if isinstance(each, ast.expr)]
        if items[1:] and any(_NAMES_A_PROGRAM.search(literal_text(each) or "") for each in ast.walk(listed)):
            yield [_started([_word(module, item, program) for item in items])]


def _in_string(module: Module, node: ast.expr) -> Iterator[Script]:
    """A long string is read with the docstrings. The pieces of a short one may stand on several lines."""
    start, end = module.span(node)
    opening = _OPENING.match(module.text, start)
    if opening and module.text[end - 3 : end] not in ("'" * 3, '"' * 3):
        snippet = snippet_at(module.text, Span(opening.end(), end - 1), Host.PYTHON_STRING)
        joined = snippet.blanking(r"""(?<= )["']\s*\\?\n\s*f?["']|["']\s*\\?\n\s*f?["'](?= )""")
        yield list(map(_started, split_commands(joined)))


def _started(words: list[Word]) -> list[Word]:
    return (
        [words[0]._replace(value="python"), *words[1:]] if _INTERPRETER.fullmatch(words[0].value) else words
    )


def _word(module: Module, node: ast.expr, program: Program) -> Word:
    start, end = module.span(node)
    opening = _OPENING.match(module.text, start)
    known = program.constants.only(Expression(module, node)).value
    value = (opening and text_of(node)) or (str(known) if isinstance(known, str | Path) else COMPUTED)
    return Word(opening.end() if opening else start, end, value, form=Form.PYTHON_ITEM)
