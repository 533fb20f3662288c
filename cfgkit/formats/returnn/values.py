"""The types of RETURNN's text values."""

import re
from typing import Any

from cfgkit.formats.reading.literals import python_literal
from cfgkit.formats.reading.trees import Branch, Leaf, origin_of, plain

# Not `007`, whose zeros may be part of a name.
_INTEGER = re.compile(r"[+-]?(?:0|[1-9]\d{0,99})", re.ASCII)
_FLOAT = re.compile(
    r"[+-]?(?:(?:\d+\.\d*|\.\d+)(?:e[+-]?\d{1,3})?|\d+e(?:[+-]\d{1,3}|\d{1,2}))", re.ASCII | re.IGNORECASE
)
_BOOLEANS = {**dict.fromkeys(("true", "yes", "on"), True), **dict.fromkeys(("false", "no", "off"), False)}


def split_items(text: str) -> list[str]:
    return [text] if text.startswith(",") else text.split(",")


def natural(text: str) -> Any:
    word = text.strip()
    if _INTEGER.fullmatch(word):
        return int(word)
    return float(word) if _FLOAT.fullmatch(word) else _BOOLEANS.get(word.lower(), text)


def value_over(earlier: Branch | Leaf | None, key: str, text: str, here: Leaf) -> Leaf:
    """What a text line or a `++key` sets. Over a JSON or Python value, the original ran `eval`."""
    if earlier is None or not origin_of(earlier).typed:
        items = list(map(natural, split_items(text)))
        return here._replace(value=items if len(items) > 1 else items[0])
    if isinstance(plain(earlier), str):
        return here._replace(value=text, typed=True)
    try:
        value = _BOOLEANS[text.lower()] if text.lower() in _BOOLEANS else python_literal(text)
    except ValueError:
        raise here.error(f"RETURNN would run {text!r} as Python", "write the value out", key) from None
    return here._replace(value=value, typed=True)
