"""Dataclasses, made from the description that cfgkit read out of the project's source."""

from __future__ import annotations

import dataclasses
import enum
import functools
import pathlib
import typing
from collections.abc import Iterator
from typing import Any

_SIMPLE = {"int": int, "float": float, "str": str, "bool": bool, "bytes": bytes, "Path": pathlib.Path}


def stored_nodes(description: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """The path, package and node of each."""
    classes: list[Any] = []
    for each in description["classes"]:
        if "members" in each:
            classes.append(enum.Enum(each["name"], each["members"]))
            continue
        fields = [
            (name, _type(kind, classes), _field(value, classes)) for name, kind, value in each["fields"]
        ]
        bases = tuple(classes[index] for index in each["bases"])
        classes.append(
            dataclasses.make_dataclass(each["name"], fields, bases=bases, frozen=each["is_frozen"])
        )
    for path, package, node in description["stores"]:
        yield path, package, _value(node, classes)


def _type(kind: Any, classes: list[Any]) -> Any:
    if isinstance(kind, int):
        return classes[kind]
    if isinstance(kind, list):
        inner = tuple(_type(each, classes) for each in kind[1:])
        return getattr(typing, kind[0])[inner if len(inner) > 1 else inner[0]]
    return {"None": None, "...": ..., **_SIMPLE}.get(kind, Any)


def _field(value: Any, classes: list[Any]) -> Any:
    if value[0] == "value":
        return dataclasses.field(default=value[1])
    return dataclasses.field(default_factory=functools.partial(_value, value, classes))


def _value(value: Any, classes: list[Any]) -> Any:
    form, content = value[:2]
    if form == "new":
        return classes[content](**{name: _value(each, classes) for name, each in value[2]})
    if form == "member":
        return classes[content][value[2]]
    if form == "dict":
        return {key: _value(each, classes) for key, each in content}
    if form in ("list", "tuple"):
        items = [_value(each, classes) for each in content]
        return items if form == "list" else tuple(items)
    return pathlib.Path(content) if form == "path" else content
