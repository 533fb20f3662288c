"""Find the config in a saved object: the only one, or the one at a dotted key."""

from collections import deque
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.formats.checkpoints import layouts
from cfgkit.formats.checkpoints.stand_ins import StandIn, attributes, class_name
from cfgkit.plumbing import limits
from cfgkit.plumbing.wording import listed
from cfgkit.syntax.yaml_nodes import KeyPath

_HOLDERS = (dict, list, tuple, StandIn)


def only_config(saved: Any) -> Any:
    if layouts.is_namespace(saved):
        return saved
    found = _configs_in(saved)
    if len(found) == 1:
        return found[0][1]
    if found:
        problem = f"holds {len(found)} configs: {_listed([key for key, _ in found])}"
        raise CfgkitError(problem, "choose one with key= or --key")
    candidates = [key for key, value in _parts(saved) if _may_be_settings(value)]
    if candidates:
        remedy = f"read a plain dict or Namespace with key= or --key: {_listed(candidates)}"
    elif _may_be_settings(saved):
        remedy = 'read the whole dict with key="" or --key=""'
    else:
        remedy = "look for the run's .hydra/config.yaml"
    raise CfgkitError("holds no DictConfig", remedy)


def follow_key(saved: Any, key: str) -> tuple[Any, str]:
    """The object at `key`. If a config lies on the way: that config, and the rest of the key."""
    value, rest = saved, key
    while rest and not layouts.is_config(value):
        parts = dict(_parts(value))
        # A key may have dots of its own.
        fitting = [name for name in parts if rest == name or rest.startswith(f"{name}.")]
        if not fitting:
            reached = key.removesuffix(rest).removesuffix(".")
            holder = f"`{reached}`" if reached else "the file"
            raise CfgkitError("no such key", f"{holder} has {_listed(list(parts)) or 'no keys'}", key=key)
        name = max(fitting, key=len)
        value, rest = parts[name], rest[len(name) + 1 :]
    if not layouts.is_config(value) and layouts.entries_of(value) is None:
        problem = f"is of the type {class_name(value)}, not a config"
        raise CfgkitError(problem, "give the key of a config, a dict or a Namespace", key=key)
    return value, rest


def _configs_in(saved: Any) -> list[tuple[str, StandIn]]:
    """Each DictConfig once, by its shortest key. Sections count only where they were saved by themselves."""
    found: list[tuple[str, StandIn]] = []
    queue: deque[tuple[KeyPath, Any]] = deque([((), saved)])
    seen = {id(saved)}
    while queue:
        path, value = queue.popleft()
        if layouts.is_dict_config(value):
            found.append((".".join(path), value))
        if layouts.is_config(value):
            continue
        if len(path) > limits.NESTING:
            problem = f"passes the nesting limit of {limits.NESTING} levels"
            raise CfgkitError(problem, "say where the config is with key= or --key", key=path[0])
        for name, part in _parts(value):
            if isinstance(part, _HOLDERS) and id(part) not in seen:
                seen.add(id(part))
                queue.append(((*path, name), part))
    return found


def _parts(value: Any) -> list[tuple[str, Any]]:
    """Keys, indexes and attributes, each by the name that it has in a dotted key."""
    pairs: list[tuple[Any, Any]] = layouts.entries_of(value) or []
    if isinstance(value, list | tuple):
        pairs = list(enumerate(value))
    elif isinstance(value, StandIn) and not pairs and not is_tensor(value):
        pairs = list(attributes(value).items()) or list(enumerate(value.appended or value.args))
        if not pairs and value.state is not None:
            pairs = [("state", value.state)]
    return [
        (str(key) if isinstance(key, str | int | float) else class_name(key), part) for key, part in pairs
    ]


def is_tensor(value: Any) -> bool:
    return isinstance(value, StandIn) and value.module == "torch._utils"


def _may_be_settings(value: Any) -> bool:
    entries = layouts.entries_of(value)
    return bool(entries) and not all(is_tensor(each) for _, each in entries or ())


def _listed(keys: list[str]) -> str:
    return listed(keys, most=20)
