"""JSON, with or without comments, and the lines of its keys."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from cfgkit import limits
from cfgkit.errors import CfgkitError
from cfgkit.formats.trees import Tree, grow
from cfgkit.syntax.yaml_nodes import KeyPath

# Each alternative matches even if it is never closed, so that a scan stays linear.
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|//[^\n]*|/\*.*?(?:\*/|\Z)|[{}\[\],:]', re.DOTALL)


def has_comments(text: str) -> bool:
    return any(token[0][0] == "/" for token in TOKEN.finditer(text))


def read_json(text: str, file: Path, *, comments: bool) -> Tree:
    return tree_of(parse_json(text, file, comments=comments), text, file)


def tree_of(data: Any, text: str, file: Path) -> Tree:
    offsets = cache(partial(_key_offsets, text))
    return grow(data, file, lambda path: text.count("\n", 0, offsets().get(path, 0)) + 1)


def parse_json(text: str, file: Path, *, comments: bool) -> Any:
    _check_limits(text, file)
    try:
        if comments and has_comments(text):
            import json5

            return json.loads(json.dumps(json5.loads(text)))  # json5 leaves surrogate pairs apart
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.match(r"<string>:(\d+) (.*)", str(error))
        line, reason = (int(place[1]), place[2]) if place else (getattr(error, "lineno", None), error)
        problem = f"invalid JSON ({getattr(error, 'msg', reason)})"
        raise CfgkitError(problem, "correct the syntax", file=file, line=line) from None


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
            try:
                path[-1] = json.loads(last[0])
            except ValueError:
                continue  # JSON5 has more escapes; such a key gets no line
            offsets[tuple(path)] = last.start()
    return offsets
