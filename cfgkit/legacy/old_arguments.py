"""Resolver arguments as OmegaConf read them before 2.1: always text, split at bare commas."""

import re
from collections.abc import Iterator

from cfgkit.legacy.rule import Change
from cfgkit.syntax.yaml_nodes import Node

_ARGUMENT = re.compile(r"(?:^|(?<=,)) *((?:\\[ ,]|[^,])*?) *(?=,|$)")
_REJECTED = re.compile(r"^$|[^\x00-\x7f]|\\[\\:]|\\$")
_TYPED = re.compile(r"(?i)true|false|null|[+-]?(inf|nan|(\d[\d_]*\.?[\d_]*|\.\d+)(e[+-]?\d+)?)")


def split(arguments: str) -> list[re.Match[str]]:
    found, end = [], -1
    for match in _ARGUMENT.finditer(arguments):
        if match.start() > end:
            found.append(match)
            end = match.end()
    return found


def survives_typing(argument: str) -> bool:
    """Whether today's grammar makes it a number that prints as it was written."""
    if re.fullmatch(r"0|-?[1-9]\d*", argument):
        return True
    return bool(re.fullmatch(r"-?\d+\.\d+", argument)) and str(float(argument)) == argument


def quote(node: Node, offset: int, arguments: str) -> Iterator[Change]:
    """Quote each argument that today's grammar rejects, or reads as other text."""
    for match in split(arguments):
        argument = match[1]
        if _REJECTED.search(argument) or (_TYPED.fullmatch(argument) and not survives_typing(argument)):
            text = re.sub(r"\\([ ,])", r"\1", argument)
            text = re.sub(r"\\+$", lambda backslashes: backslashes[0] * 2, text)
            yield Change(node, offset + match.start(1), offset + match.end(1), f"'{text}'")
