"""The data of a YAML text without its positions, in half the time."""

from typing import Any

import yaml
from yaml import ScalarEvent, events

from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.yaml_nodes import MERGE, NULLS


def parse_data(text: str, file: str) -> Any:
    """What `yaml_nodes.parse` gives as the root's `data`, or None for a file with no content."""
    if not any(sign in text for sign in ("*", "!", MERGE)):  # no alias, tag or merge key
        try:
            documents = _plain_documents(text)
        except yaml.YAMLError as error:
            raise yaml_nodes.yaml_error(error, file) from None
        if len(documents) == 1:
            return documents[0]
    root = yaml_nodes.parse(text, file)
    return root.data if root else None


def _plain_documents(text: str) -> list[Any]:
    items: list[Any] = []
    outer: list[list[Any]] = []
    event: Any
    for event in iter(yaml.CBaseLoader(text).get_event, None):
        kind = type(event)
        if kind is ScalarEvent:
            items.append(event.value if event.value not in NULLS or event.style else None)
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            outer.append(items)
            items = []
        elif kind is events.MappingEndEvent:
            outer[-1].append(dict(zip(map(str, items[::2]), items[1::2], strict=True)))
            items = outer.pop()
        elif kind is events.SequenceEndEvent:
            outer[-1].append(items)
            items = outer.pop()
    return items
