"""JSON, with or without comments, and the lines of its keys."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.formats.reading.trees import Branch, grow
from cfgkit.plumbing import limits
from cfgkit.syntax.yaml_nodes import KeyPath

# Each alternative matches even if it is never closed, so that a scan stays linear.
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|//[^\n]*|/\*.*?(?:\*/|\Z)|[{}\[\],:]', re.DOTALL)


def has_comments(text: str) -> bool:
    return any(token[0][0] == "/" for token in TOKEN.finditer(text))


def read_json(text: str, file: Path, *, comments: bool) -> Branch:
    return tree_of(parse_json(text, file, comments=comments), text, file)


def tree_of(data: Any, text: str, file: Path) -> Branch:
    offsets = cache(partial(_key_offsets, text))
    return grow(data, file, lambda path: text.count("\n", 0, offsets().get(path, 0)) + 1)


def parse_json(text: str, file: Path, *, comments: bool) -> Any:
    _check_limits(text, file)
    try:
        return json.loads(_without_comments(text) if comments and has_comments(text) else text)
    except ValueError as error:
        problem, line = f"invalid JSON ({getattr(error, 'msg', error)})", getattr(error, "lineno", None)
        raise CfgkitError(problem, "correct the syntax", file=file, line=line) from None


def _without_comments(text: str) -> str:
    """Every line stays in its place. A JSON5 parser would accept more than RETURNN did."""
    from pygments.lexers.data import JsonLexer  # type: ignore[import-untyped, unused-ignore]
    from pygments.token import Comment  # type: ignore[import-untyped, unused-ignore]

    return "".join(
        " " + "\n" * part.count("\n") if kind in Comment else part
        for _, kind, part in JsonLexer().get_tokens_unprocessed(text)
    )


def _check_limits(text: str, file: Path) -> None:
    depth = count = 0
    for token in TOKEN.finditer(text):
        mark = token[0]
        depth += (mark in "{[") - (mark in "}]")
        count += mark in ",:{["
        if depth > limits.NESTING or count > limits.NODES:
            limit = (
                f"limit of {limits.NODES:,} nodes"
                if count > limits.NODES
                else f"nesting limit of {limits.NESTING} levels"
            )
            line = text.count("\n", 0, token.start()) + 1
            raise CfgkitError(f"passes the {limit}", "keep bulk data out of configs", file=file, line=line)


def _key_offsets(text: str) -> dict[KeyPath, int]:
    offsets, path = {}, []
    last = None
    for token in TOKEN.finditer(text):
        if token[0] in "{[":
            path.append("")
        elif token[0] in "}]":
            del path[-1:]
        elif token[0][0] == '"':
            last = token
        elif token[0] == ":" and last and path:
            path[-1] = json.loads(last[0])
            offsets[tuple(path)] = last.start()
    return offsets
