"""How OmegaConf's releases pickled their nodes, and how Python pickles the values that a config can hold."""

import struct
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from cfgkit.formats.checkpoints.stand_ins import StandIn, attributes, class_name
from cfgkit.releases import Release
from cfgkit.syntax.resolving import literal_text

DICT_CONFIG = "omegaconf.dictconfig.DictConfig"
TUPLE_CONFIG = "omegaconf.tupleconfig.TupleConfig"
_CONTAINERS = (DICT_CONFIG, TUPLE_CONFIG, "omegaconf.listconfig.ListConfig")
_NAMESPACES = ("argparse.Namespace", "types.SimpleNamespace", "jsonargparse._namespace.Namespace")
_DICTS = ("collections.OrderedDict", "collections.defaultdict")
_NUMPY_FORMATS = {
    "f2": "e",
    "f4": "f",
    "f8": "d",
    "b1": "?",
    "i1": "b",
    "i2": "h",
    "i4": "i",
    "i8": "q",
    "u1": "B",
    "u2": "H",
    "u4": "I",
    "u8": "Q",
}


def is_config(value: Any) -> bool:
    return isinstance(value, StandIn) and class_name(value) in _CONTAINERS


def is_dict_config(value: Any) -> bool:
    return is_config(value) and isinstance(content_of(value), dict)


def is_namespace(value: Any) -> bool:
    return isinstance(value, StandIn) and class_name(value) in _NAMESPACES


def is_value_node(value: Any) -> bool:
    name = class_name(value) if isinstance(value, StandIn) else ""
    return name.startswith("omegaconf.nodes.") or name == "omegaconf.base.UnionNode"


def release_of(config: StandIn) -> Release:
    """OmegaConf 1.4 came with Hydra 0.11, and 2.0 with Hydra 1.0. From 2.1 on, the pickles look alike."""
    if "_metadata" not in attributes(config):
        return Release.V0_11
    return Release.V1_1 if "flags_root" in metadata_of(config) else Release.V1_0


def metadata_of(node: StandIn) -> dict[Any, Any]:
    """OmegaConf 1.4 had the flags in the node itself."""
    state = attributes(node)
    return attributes(state["_metadata"]) if "_metadata" in state else state


def content_of(node: StandIn) -> Any:
    """A container's children, or a node's value. A typed section may also be None, `???` or `${…}`."""
    state = attributes(node)
    for name in ("_content", "_val", "content", "val"):
        if name in state:
            return state[name]
    raise ValueError(f"a {class_name(node)} has no content")


def children_of(node: StandIn) -> list[Any]:
    content = content_of(node)
    if isinstance(content, dict):
        return list(content.values())
    return content if isinstance(content, list) else [content]


def nodes_in(config: Any) -> Iterator[StandIn]:
    waiting, seen = [config], set()
    while waiting:
        node = waiting.pop()
        if id(node) not in seen and (is_config(node) or is_value_node(node)):
            seen.add(id(node))
            waiting += children_of(node)
            yield node


def holds(parent: StandIn, node: StandIn) -> bool:
    """False for a copy of a section, which knows its parent although the parent has the original."""
    return any(
        child is node or (is_value_node(child) and content_of(child) is node) for child in children_of(parent)
    )


def parent_of(node: StandIn) -> StandIn | None:
    state = attributes(node)
    parent = state.get("_parent", state.get("parent"))
    if is_value_node(parent):  # a union stands between a node and its container
        parent = attributes(parent).get("_parent")
    return parent if is_config(parent) else None


def flags_of(node: StandIn) -> dict[str, bool]:
    flags = metadata_of(node).get("flags") or {}
    return {name: on for name, on in flags.items() if isinstance(name, str) and isinstance(on, bool)}


def resolver_cache_of(root: StandIn) -> Any:
    metadata = metadata_of(root)
    return metadata.get("resolver_cache", metadata.get("_resolver_cache"))


def entries_of(value: Any) -> list[tuple[Any, Any]] | None:
    """The keys and values of a dict, a subclass of dict or a Namespace. None for anything else."""
    if isinstance(value, dict):
        return list(value.items())
    if is_namespace(value):
        return list(attributes(value).items())
    if not isinstance(value, StandIn):
        return None
    if class_name(value) == _DICTS[0] and value.args:  # as Python 2 wrote it
        return [(key, each) for key, each in value.args[0]]
    if value.qualified_name == "_reconstructor" and isinstance(value.args[-1], dict):  # protocols 0 and 1
        return list(value.args[-1].items())
    return value.assigned if value.assigned or class_name(value) in _DICTS else None


def known_value(value: Any) -> Any:
    """The bytes, path, number or text that a stand-in stands for. Anything else comes back as it is."""
    if not isinstance(value, StandIn):
        return value
    name, args = class_name(value), value.args
    if name == "_codecs.encode" and args[1:] == ("latin1",):
        return args[0].encode("latin1")
    if name == "builtins.bytes" and not args:
        return b""
    if name.startswith("pathlib.") and name.endswith("Path"):
        return Path((PureWindowsPath if "Windows" in name else PurePosixPath)(*args).as_posix())
    if name == "omegaconf._missing._EscapedMissing":  # the text ???, which only OmegaConf 2.4 can hold
        return literal_text(args[0]) or value
    if name in ("numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar"):
        kind, raw = args[0], known_value(args[1])
        if kind.args[0] in _NUMPY_FORMATS and isinstance(raw, bytes):
            byte_order = ">" if kind.state[1] == ">" else "<"
            return struct.unpack(byte_order + _NUMPY_FORMATS[kind.args[0]], raw)[0]
    return value
