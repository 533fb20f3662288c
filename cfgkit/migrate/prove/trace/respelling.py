"""Hold an old value against a new one, allowing for the new spelling of objects, and for nothing else."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.migrate.prove.trace.tracer.nodes import ELSEWHERE
from cfgkit.migrate.prove.trace.values import (
    Absent,
    MappingValue,
    Mismatch,
    Opaque,
    SequenceValue,
    Undescribed,
    Value,
    text_of,
)
from cfgkit.syntax.yaml_nodes import KeyPath

TARGET_KEYS = ("_target_", "target", "cls", "class")
_SWITCHES = ("_recursive_", "_convert_")


def plain_path(path: KeyPath) -> KeyPath:
    return path[1:] if path[:1] == (ELSEWHERE,) else path


def neutral_path(path: KeyPath, ends_in_key: bool) -> KeyPath:
    """A path that is the same in both spellings. A last key that was asked for stays, even `params`."""
    parts = plain_path(path)
    folders, last = (parts[:-1], parts[-1:]) if ends_in_key else (parts, ())
    kept = (*(part for part in folders if part != "params"), *last)
    return tuple("_target_" if part in TARGET_KEYS else part.removesuffix("_meta") for part in kept)


def is_added_key(key: str) -> bool:
    return key in _SWITCHES or key.endswith("_meta")


def override_words(text: str) -> list[str]:
    """What stays when overrides are spelled anew: `+a.b=x_y` has the words of `a.params.b=x/y`."""
    return sorted(word for word in re.findall(r"[^\W_]+", text) if word not in ("params", "meta", "yaml"))


class Tolerance(NamedTuple):
    """Unresolved interpolations are spelled anew too, so their text says nothing."""

    old_interpolations: bool = False  # one matches whatever the new side has
    new_interpolations: bool = False  # one matches whatever the old side had
    added_target: bool = False  # rewritten code has the whole object where it had its `params`

    def mismatches(self, old: Value, new: Value, path: KeyPath = ()) -> Iterator[Mismatch]:
        if old == new or Undescribed() in (old, new) or self._excuses_interpolation(old, new):
            return
        if not (isinstance(old, MappingValue | SequenceValue | Opaque) and _same_type(old, new)):
            yield path, old, new
        elif isinstance(old, MappingValue) and isinstance(new, MappingValue):
            yield from self._mappings(old, new, path)
        elif isinstance(old, SequenceValue) and isinstance(new, SequenceValue):
            if len(old.items) != len(new.items):
                yield path, old, new
                return
            for index, (before, after) in enumerate(zip(old.items, new.items, strict=True)):
                yield from self.mismatches(before, after, (*path, str(index)))

    def _excuses_interpolation(self, old: Value, new: Value) -> bool:
        if Absent() in (old, new):
            return False
        return (self.old_interpolations and _is_interpolation(old)) or (
            self.new_interpolations and _is_interpolation(new)
        )

    def _mappings(self, old: MappingValue, new: MappingValue, path: KeyPath) -> Iterator[Mismatch]:
        before, after = dict(old.pairs), dict(new.pairs)
        if old.type_name == "arguments":  # the target gets exactly these, however they are spelled
            for key in {**before, **after}:
                yield from self.mismatches(before.get(key, Absent()), after.get(key, Absent()), (*path, key))
            return
        if not path and "hydra" in before and "hydra" in after:
            del before["hydra"], after["hydra"]  # each release has other settings
        target = next((key for key in TARGET_KEYS if key in before), None)
        if target and "_target_" in after and _is_converted(target, before, after):
            yield from self._objects(target, before, after, path)
            return
        if self.added_target and not path and not target:
            after.pop("_target_", None)
        yield from self._entries(before, after, path)

    def _entries(
        self, before: dict[str, Value], after: dict[str, Value], path: KeyPath
    ) -> Iterator[Mismatch]:
        for key, value in before.items():
            yield from self.mismatches(value, _with_moved_keys(key, before, after), (*path, key))
        for key in after:
            if key not in before and not is_added_key(key):
                yield (*path, key), Absent(), after[key]

    def _objects(
        self, target: str, before: dict[str, Value], after: dict[str, Value], path: KeyPath
    ) -> Iterator[Mismatch]:
        yield from self.mismatches(before.pop(target), after.pop("_target_"), (*path, target))
        params = before.pop("params", None)
        arguments = dict(params.pairs) if isinstance(params, MappingValue) else {}
        # The keys beside `params` stay, or move to a sibling, which is not always in sight.
        moved = after.pop(_MOVED, None)
        beside = dict(moved.pairs) if isinstance(moved, MappingValue) else {}
        for key, value in before.items():
            if key in beside:
                yield from self.mismatches(value, beside[key], (*path, key))
            elif key in after and key not in arguments:
                yield from self.mismatches(value, after.pop(key), (*path, key))
        if params is None or not _is_interpolation(params):
            yield from self._entries(arguments, after, path if params is None else (*path, "params"))


_MOVED = "<moved>_meta"


def _with_moved_keys(key: str, before: dict[str, Value], after: dict[str, Value]) -> Value:
    """The new value, with its `_meta` sibling put inside it."""
    new, sibling = after.get(key, Absent()), f"{key}_meta"
    if isinstance(new, MappingValue) and sibling in after and sibling not in before:
        return MappingValue(new.type_name, (*new.pairs, (_MOVED, after[sibling])))
    return new


def _is_converted(target: str, before: dict[str, Value], after: dict[str, Value]) -> bool:
    if target != "_target_":
        return True
    if "params" not in before:
        return False
    params = before["params"]
    return "params" not in after or (
        isinstance(params, MappingValue) and "params" in dict(params.pairs) and params != after["params"]
    )


def _is_interpolation(value: Value) -> bool:
    return "${" in (text_of(value) or "")


def _same_type(old: MappingValue | SequenceValue | Opaque, new: Value) -> bool:
    return type(old) is type(new) and old.type_name == getattr(new, "type_name", None)
