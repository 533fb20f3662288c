"""Values as the tracer describes them."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import yaml

from cfgkit.syntax.yaml_nodes import KeyPath


@dataclass(frozen=True)
class Scalar:
    """Equal only to one of the same type: 1, 1.0 and True all differ, and NaN equals NaN."""

    value: Any = field(compare=False)
    spelling: str

    @classmethod
    def of(cls, value: Any) -> "Scalar":
        return cls(value, repr(value))


@dataclass(frozen=True)
class MappingValue:
    type_name: str
    pairs: tuple[tuple[str, "Value"], ...]


@dataclass(frozen=True)
class SequenceValue:
    type_name: str
    items: tuple["Value", ...]


@dataclass(frozen=True)
class Opaque:
    """An object of which only the type is compared."""

    type_name: str
    is_node: bool = False


@dataclass(frozen=True)
class Raised:
    type_name: str = field(compare=False)  # each OmegaConf has its own exceptions
    is_attribute_error: bool = field(compare=False)


@dataclass(frozen=True)
class Absent:
    """A key that one side does not have."""


@dataclass(frozen=True)
class Undescribed:
    """Too large to describe. It is taken to equal anything."""


Value: TypeAlias = Scalar | MappingValue | SequenceValue | Opaque | Raised | Absent | Undescribed
Mismatch: TypeAlias = tuple[KeyPath, Value, Value]  # where in the value, what it was, and what it is


def text_of(value: Value) -> str | None:
    return value.value if isinstance(value, Scalar) and isinstance(value.value, str) else None


def decode(logged: Any) -> Value:
    match logged:
        case ["mapping", type_name, pairs]:
            return MappingValue(type_name, tuple((key, decode(item)) for key, item in pairs))
        case ["sequence", type_name, list(items)]:
            return SequenceValue(type_name, tuple(map(decode, items)))
        case ["object" | "node" as form, type_name]:
            return Opaque(type_name, is_node=form == "node")
        case ["raises", type_name, is_attribute_error]:
            return Raised(type_name, is_attribute_error)
        case ["yaml", text]:
            return _from_data(yaml.load(text, _TaglessLoader))
        case list():
            return Undescribed()
    return Scalar.of(logged)


class _TaglessLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """OmegaConf writes paths and tuples with Python tags. Their parts are enough to compare them."""


def _construct_parts(loader: Any, _suffix: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    return loader.construct_mapping(node, deep=True) if isinstance(node, yaml.MappingNode) else node.value


_TaglessLoader.add_multi_constructor("tag:yaml.org,2002:python/", _construct_parts)


def _from_data(data: Any) -> Value:
    if isinstance(data, dict):
        return MappingValue("DictConfig", tuple((str(key), _from_data(item)) for key, item in data.items()))
    if isinstance(data, list):
        return SequenceValue("ListConfig", tuple(map(_from_data, data)))
    return Scalar.of(data)
