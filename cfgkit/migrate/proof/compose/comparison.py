"""Hold what the old release composed against what today's composes. It knows nothing of the rules."""

from collections.abc import Callable, Iterator
from typing import Any

from cfgkit.legacy.model.objects import is_import_path
from cfgkit.migrate.proof.compose.probe import CALL, ERROR, MISSING
from cfgkit.syntax.yaml_nodes import KeyPath


class Comparison:
    def __init__(self, is_left: Callable[[KeyPath], bool]) -> None:
        """`is_left` tells the nodes that stay unconverted on purpose, kept or reported."""
        self._is_left = is_left
        self.unreadable: list[str] = []  # the keys that raised before, which prove nothing

    def differences(self, old: Any, new: Any, path: KeyPath = (), meta: Any = None) -> Iterator[str]:
        name = ".".join(path)
        if old == ERROR or (old == MISSING and new == ERROR):
            self.unreadable.append(name)
            return
        if isinstance(old, dict) and isinstance(new, dict):
            yield from self._mappings(old, new, path, meta)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from self.differences(*pair, (*path, str(index)))
        elif repr(old) != repr(new):
            yield f"{name}: was {old!r:.70}, is {new!r:.70}"

    def _mappings(self, old: dict[str, Any], new: dict[str, Any], path: KeyPath, meta: Any) -> Iterator[str]:
        name, old_call, new_call = ".".join(path), old.get(CALL), new.get(CALL)
        old, new = _without_call(old), _without_call(new)
        inner: KeyPath = ()
        if (
            old_call
            and new_call
            and (old_call["key"] != "_target_" or ("params" in old and old.keys() != new.keys()))
        ):
            target, has_params = old.pop(old_call["key"]), "params" in old
            beside = {key: value for key, value in old.items() if key != "params"}
            passed = old_call["arguments"] is None or bool(old_call["arguments"].keys() & beside.keys())
            if has_params or not passed:
                params, inner = old.get("params"), ("params",)
                old = _without_call(params) if isinstance(params, dict) else {}
                if meta is not None:  # an alias inside an object has no sibling; its target is checked
                    yield from self.differences(beside, meta or {}, (*path[:-1], f"{path[-1]}_meta"))
            old = {"_target_": target, **old}
        elif (
            old_call
            and not new_call
            and "params" in old
            and is_import_path(old[old_call["key"]])
            and not self._is_left(path)
        ):
            yield f"{name}: was an object, and is now plain data"
        if old_call and new_call and old_call["arguments"] is not None and (inner or not self._is_left(path)):
            yield from self._arguments(old_call["arguments"], new_call["arguments"], name)
        for key in new.keys() - old.keys():
            is_meta = key.endswith("_meta") and isinstance(new[key], dict)
            if not is_meta and (key, new[key]) != ("_recursive_", False):
                yield f"{'.'.join((*path, key))}: is new"
        for key, value in old.items():
            if key in new:
                sibling = None if new_call else new.get(f"{key}_meta", False)
                yield from self.differences(value, new[key], (*path, *inner, key), sibling)
            elif value != ERROR:
                yield f"{'.'.join((*path, *inner, key))}: is gone"

    def _arguments(self, old: dict[str, Any], new: dict[str, Any] | None, name: str) -> Iterator[str]:
        if new is None:
            yield f"{name}: instantiate now fails on it"
        elif old.keys() != new.keys():
            yield f"{name}: its constructor got {sorted(old)}, and would get {sorted(new)}"
        else:
            for key in (
                key for key in old if old[key] != new[key] and "a built object" in (old[key], new[key])
            ):
                yield f"{name}: its constructor got {old[key]} as `{key}`, and would get {new[key]}"


def _without_call(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != CALL}
