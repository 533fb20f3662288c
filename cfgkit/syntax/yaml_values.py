"""Values as YAML text: spelling a new one, and changing a scalar in the style that it has."""

import json
import re
from collections.abc import Sequence

from cfgkit.syntax.edits import Edit, apply_edits
from cfgkit.syntax.yaml_nodes import ALIAS, MAPPING, SEQUENCE, Entry, Node

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\n\s*)*)*")
_FLOW_SAFE = re.compile(r"(?:[\w.+/~]|-(?=\w))(?:[\w.+/-]|:(?=\w))*")
# By a scalar's quote: what cannot be written into it as it is.
_NEEDS_ESCAPE = {'"': re.compile(r'["\\]'), "": re.compile(r": | #")}
_UNPRINTABLE = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def quoted(value: str) -> str:
    return _UNPRINTABLE.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(value, ensure_ascii=False))


def scalar_text(value: str) -> str:
    return value if _FLOW_SAFE.fullmatch(value) else quoted(value)


def flow_text(node: Node) -> str:
    """The node's value on one line, with its aliases written out."""
    node = node.target
    tag = f"!<{node.tag}> " if node.tag else ""
    if node.kind is MAPPING:
        return tag + "{" + ", ".join(entry_text(entry) for entry in node.merged().values()) + "}"
    if node.kind is SEQUENCE:
        return tag + "[" + ", ".join(map(flow_text, node.children)) + "]"
    if node.data is None:
        return "null"
    plain = not node.style and (_FLOW_SAFE.fullmatch(node.data) or re.fullmatch(r"-\.\w+", node.data))
    return tag + (node.data if plain else quoted(node.data))


def entry_text(entry: Entry) -> str:
    return f"{flow_text(entry.key)}: {flow_text(entry.value)}"


def content_start(text: str, node: Node) -> int:
    """Behind the node's anchor and tag."""
    properties = _PROPERTIES.match(text, node.start, node.end) if node.anchor or node.tag else None
    return properties.end() if properties else node.start


def change_scalar(text: str, node: Node, changes: Sequence[tuple[int, int, str]]) -> list[Edit]:
    """Replace spans of the scalar's value in place. Where its style cannot hold that, quote it anew."""
    start, value = content_start(text, node), node.data
    if len(changes) > 1:
        _changed(value, changes)  # it raises if they overlap
    offset = text.find(value, start + bool(node.style), node.end)
    unsafe = _NEEDS_ESCAPE.get(node.style)
    edits = []
    for index, (first, last, new) in enumerate(changes):
        old, position = value[first:last], offset + first
        if offset < 0:  # the value is folded over lines, or has escapes
            found = [match.start() for match in re.finditer(re.escape(old), text[start : node.end])]
            position = (
                start + found[value.count(old, 0, first)] if old and len(found) == value.count(old) else -1
            )
        if position < 0 or node.kind is ALIAS or (unsafe and unsafe.search(new)):
            ending = "\n" if node.style in ("|", ">") else ""
            return [Edit(start, node.end, quoted(_changed(value, changes)) + ending)]
        new = new.replace("'", "''") if node.style == "'" else new
        owner = position + len(changes) - index - 1
        edits.append(Edit(position, position + len(old), new, owner=owner, leads=last == 0))
    return edits


def _changed(value: str, changes: Sequence[tuple[int, int, str]]) -> str:
    return apply_edits(value, (Edit(*change, owner=-index) for index, change in enumerate(changes)))
