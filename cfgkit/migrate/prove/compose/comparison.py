"""Hold what the old release composed against what today's composes. It knows nothing of the rules."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cfgkit.legacy.model.objects import is_import_path
from cfgkit.migrate.prove.compose.probe.values import CALL, ERROR, FROM_CODE, FROM_ENVIRONMENT, MISSING
from cfgkit.syntax.yaml_nodes import KeyPath


class Difference(NamedTuple):
    path: KeyPath
    problem: str

    def __str__(self) -> str:
        return f"{'.'.join(self.path)}: {self.problem}"


class Comparison:
    def __init__(
        self,
        is_left: Callable[[KeyPath], bool],
        shown: Callable[[KeyPath, Any], str] = lambda _, v: repr(v),
        is_object_elsewhere: Callable[[KeyPath], bool] = lambda _: False,
    ) -> None:
        """`is_left` tells the nodes that stay unconverted on purpose, kept or reported.

        `is_object_elsewhere` tells those that are reported as converted for another selection's class.
        """
        self._is_left, self._shown, self._is_object_elsewhere = is_left, shown, is_object_elsewhere
        self.reordered: list[KeyPath] = []  # the mappings whose keys come in another order
        self.unreadable: list[str] = []  # the keys that raised before, which prove nothing

    def differences(self, old: Any, new: Any, path: KeyPath = (), meta: Any = None) -> Iterator[Difference]:
        # A typed field may refuse the text that stands for a result, and take the result itself.
        is_made_up = isinstance(old, str) and old.startswith((FROM_CODE, FROM_ENVIRONMENT))
        if old == ERROR or (new == ERROR and (old == MISSING or is_made_up)):
            self.unreadable.append(".".join(path))
            return
        if isinstance(old, dict) and isinstance(new, dict):
            yield from self._mappings(old, new, path, meta)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from self.differences(*pair, (*path, str(index)))
        elif repr(old) != repr(new):
            yield Difference(path, f"was {self._shown(path, old)}, is {self._shown(path, new)}")

    def _mappings(
        self, old: dict[str, Any], new: dict[str, Any], path: KeyPath, meta: Any
    ) -> Iterator[Difference]:
        old_call, new_call = old.get(CALL), new.get(CALL)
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
            yield Difference(path, "was an object, and is now plain data")
        elif isinstance(old.get("params"), dict) and "params" not in new and self._is_object_elsewhere(path):
            params = _without_call(old.pop("params"))
            flattened = {key: new[key] for key in params if key in new}
            yield from self.differences(params, flattened, (*path, "params"))
            # A key that was in both places is compared with both of its old values.
            new = {key: new[key] for key in new if key in old or key not in params} | (meta or {})
        if old_call and new_call and old_call["arguments"] is not None and (inner or not self._is_left(path)):
            yield from self._arguments(old_call["arguments"], new_call["arguments"], path)
        for key in (key for key in new if key not in old):
            is_meta = key.endswith("_meta") and isinstance(new[key], dict)
            if not is_meta and (key, new[key]) != ("_recursive_", False):
                yield Difference((*path, key), "is new")
        if (
            "_target_" not in new
            and path[:1] != ("hydra",)
            and [k for k in old if k in new] != [k for k in new if k in old]
        ):
            self.reordered.append(path)
        for key, value in old.items():
            if key in new:
                sibling = None if new_call else new.get(f"{key}_meta", False)
                yield from self.differences(value, new[key], (*path, *inner, key), sibling)
            elif value != ERROR:
                yield Difference((*path, *inner, key), "is gone")

    def _arguments(
        self, old: dict[str, Any], new: dict[str, Any] | None, path: KeyPath
    ) -> Iterator[Difference]:
        if new is None:
            yield Difference(path, "instantiate now fails on it")
        elif old.keys() != new.keys():
            yield Difference(path, f"its constructor got {sorted(old)}, and would get {sorted(new)}")
        else:
            for key in (
                key for key in old if old[key] != new[key] and "a built object" in (old[key], new[key])
            ):
                yield Difference(path, f"its constructor got {old[key]} as `{key}`, and would get {new[key]}")


def _without_call(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != CALL}
