"""Turn a pickled config, dict or Namespace into plain data, and note its flags and types."""

from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

from cfgkit._compat.omegaconf_nodes import TYPED_NODES
from cfgkit.errors import CfgkitError
from cfgkit.formats.checkpoints import layouts
from cfgkit.formats.checkpoints.stand_ins import StandIn, attributes, class_name, is_stand_in_class
from cfgkit.plumbing import limits
from cfgkit.releases import Trait
from cfgkit.syntax.yaml_nodes import KeyPath

PLAIN_VALUES = (str, int, float, bytes, Path, Enum, type(None))
FindEnum = Callable[[str], type[Enum] | None]
_ANOTHER_PART = "choose another part of the file with key= or --key"


class SavedTree:
    """`data` has a stand-in wherever the value is an object, or a config inside a plain dict."""

    def __init__(self, root: Any, find_enum: FindEnum, swaps: Mapping[KeyPath, StandIn]) -> None:
        """`swaps` has sections to read in place of the root's own, or beside them."""
        self.flags: dict[KeyPath, dict[str, bool]] = {}
        self.types: dict[KeyPath, tuple[str, bool]] = {}  # a typed node's class, and whether None is allowed
        self.paths: dict[int, KeyPath] = {}  # where each section is, by the id of its stand-in
        self.named_enums: dict[str, KeyPath] = {}  # enums that became text, and the first place of each
        self.root, self._find_enum, self.swaps = root, find_enum, swaps
        self._in_config = layouts.is_config(root)
        # Only since OmegaConf 2.1 does a typed node convert what its interpolation gives.
        self._converts_results = self._in_config and layouts.release_of(root).has(Trait.TYPED_RESOLVERS)
        self._nodes = self._characters = 0
        self.data = self._read(root, (), allows_objects=not self._in_config)

    def _read(self, value: Any, path: KeyPath, allows_objects: bool) -> Any:
        value = self.swaps.get(path, value)
        self._count(value, path)
        while layouts.is_value_node(value):
            self._note_type(value, path)
            value = layouts.content_of(value)
            self._count(value, path)
        if layouts.is_config(value):
            if not self._in_config:
                return value
            self.paths[id(value)] = path
            if flags := layouts.flags_of(value):
                self.flags[path] = flags
                allows_objects = flags.get("allow_objects", allows_objects)
            is_tuple, value = class_name(value) == layouts.TUPLE_CONFIG, layouts.content_of(value)
            value = tuple(value) if is_tuple and isinstance(value, list) else value
        is_object = self._in_config and isinstance(value, StandIn)  # a config has turned its dicts into nodes
        if not is_object and (entries := layouts.entries_of(value)) is not None:
            data = {self._key(key, path): each for key, each in entries}
            for swap in self.swaps:
                if swap[:-1] == path and swap[-1] not in map(str, data):
                    data[swap[-1]] = None
            return {key: self._read(each, (*path, str(key)), allows_objects) for key, each in data.items()}
        if isinstance(value, list | tuple):
            items = [
                self._read(each, (*path, str(index)), allows_objects) for index, each in enumerate(value)
            ]
            return type(value)(items)
        return self._enum(layouts.known_value(value), path, allows_objects)

    def _key(self, saved: Any, path: KeyPath) -> Any:
        key = self._enum(layouts.known_value(saved), path, allows_objects=not self._in_config)
        if key is None or not isinstance(key, PLAIN_VALUES):
            problem = f"OmegaConf cannot hold a key of the type {class_name(key)}"
            raise CfgkitError(problem, _ANOTHER_PART, key=".".join(path) or None)
        return key

    def _count(self, value: Any, path: KeyPath) -> None:
        self._nodes += 1
        self._characters += len(value) if isinstance(value, str | bytes) else 0
        if len(path) > limits.NESTING:
            raise CfgkitError(limits.ENDLESS, _ANOTHER_PART, key=path[0])
        if self._nodes > limits.NODES:
            raise CfgkitError(f"the config expands past the limit of {limits.NODES:,} nodes", _ANOTHER_PART)
        if self._characters > limits.FILE_BYTES:
            problem = f"the config's text passes the size limit of {limits.FILE_BYTES // 2**20} MiB"
            raise CfgkitError(problem, _ANOTHER_PART)

    def _note_type(self, node: StandIn, path: KeyPath) -> None:
        name, value = class_name(node).rpartition(".")[2], layouts.content_of(node)
        is_interpolation = isinstance(value, str) and "${" in value
        if name in TYPED_NODES and (self._converts_results or not is_interpolation):
            self.types[path] = name, layouts.metadata_of(node).get("optional") is not False

    def _enum(self, value: Any, path: KeyPath, allows_objects: bool) -> Any:
        """An enum's member if its class may be built, else its name. Other values come back as they are."""
        if not isinstance(value, StandIn) or not value.was_called or value.state is not None:
            return value
        # Python pickles a member as `Color(1)`, and some releases of 3.11 as `getattr(Color, "RED")`.
        by_name = class_name(value) == "builtins.getattr" and is_stand_in_class(value.args[0])
        if not by_name and len(value.args) != 1:
            return value
        name, saved = class_name(value.args[0] if by_name else value), value.args[-1]
        if enum := self._find_enum(name):
            return enum[saved] if by_name else enum(saved)
        # Without `allow_objects`, an enum is the only class of the user's that a config can hold.
        if allows_objects and name not in self._enum_members:
            return value
        members = {} if by_name else self._enum_members.get(name, {})
        found = next((member for member, each in members.items() if each == saved), saved)
        if not isinstance(found, PLAIN_VALUES):
            return value
        self.named_enums.setdefault(name, path)
        return found

    @cached_property
    def _enum_members(self) -> dict[str, dict[Any, Any]]:
        """The names and values of each enum that some field of the config is declared as."""
        members = {}
        for node in layouts.nodes_in(self.root):
            if "enum_type" in (state := attributes(node)):
                members[class_name(state["enum_type"])] = state["fields"]
        return members
