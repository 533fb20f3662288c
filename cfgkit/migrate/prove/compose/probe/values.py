"""Read a composed config as plain data, with what `instantiate` would pass to each constructor."""

from __future__ import annotations

import json
from typing import Any

import hydra.utils
import omegaconf

RELEASE = tuple(int(part) for part in hydra.__version__.split(".")[:2])
CALL, MISSING, ERROR = "<call>", "<missing>", "<error>"
# These start the text that stands for a resolver's result, and for a variable that is not set.
FROM_CODE, FROM_ENVIRONMENT = "result-of-", "env-"
_RECORDER = __name__ + ".Recorder"
_DEEPEST = 30  # a node may refer to its own ancestor
_calls: dict[str, Any] = {}


class Recorder:
    """`instantiate` is given this in place of the user's class."""

    def __init__(*args: Any, **kwargs: Any) -> None:
        args[0].arguments = dict(kwargs, **{f"#{index}": arg for index, arg in enumerate(args[1:])})


class ValueReader:
    def __init__(self, with_calls: bool) -> None:
        self._with_calls = with_calls

    def read(self, node: Any, key: Any, depth: int = 0) -> Any:
        try:
            value = node[key]
        except omegaconf.MissingMandatoryValue:
            return MISSING
        except Exception:
            return ERROR
        if depth > _DEEPEST:
            return ERROR
        if type(value).__name__ in ("ListConfig", "TupleConfig"):
            return [self.read(value, index, depth + 1) for index in range(len(value))]
        if not isinstance(value, omegaconf.DictConfig):
            return value if value is None or isinstance(value, (bool, int, float, str)) else repr(value)
        mapping: dict[str, Any] = {}
        for name in list(value.keys()):  # `1` and `'1'` are two keys
            mapping[f"'{name!s}'" if str(name) in mapping else str(name)] = self.read(value, name, depth + 1)
        call = self._call(mapping) if self._with_calls else None
        return dict(mapping, **{CALL: call}) if call else mapping

    def _call(self, mapping: dict[str, Any]) -> dict[str, Any] | None:
        spellings = ("_target_",) if RELEASE >= (1, 1) else ("_target_", "target", "cls", "class")
        keys = [key for key in spellings if isinstance(mapping.get(key), str)]
        if not keys:
            return None
        key = next((each for each in keys if "." in mapping[each]), keys[0])
        node = {name: _disarmed(value) for name, value in mapping.items() if name not in (key, "_partial_")}
        if RELEASE < (1, 1) and node.get("params", {}) is None:
            node["params"] = {}
        is_0_11 = RELEASE < (1, 0) and ("params" in node or key != "_target_")
        node["class" if is_0_11 else "_target_"] = _RECORDER
        text = json.dumps(node)
        if text not in _calls:
            _calls[text] = self._arguments(node)
        return {"key": key, "arguments": _calls[text]}

    def _arguments(self, node: dict[str, Any]) -> dict[str, Any] | None:
        try:
            arguments = hydra.utils.instantiate(omegaconf.OmegaConf.create(node)).arguments
        except Exception:
            return None
        return {name: self._kind(value) for name, value in arguments.items()}

    def _kind(self, value: Any) -> Any:
        if isinstance(value, Recorder):
            return "a built object"
        if hasattr(value, "keys"):
            items = [value[key] for key in value]
        elif isinstance(value, (list, omegaconf.ListConfig)):
            items = list(value)
        else:
            return value
        return "a built object" if "a built object" in map(self._kind, items) else "a config"


def _disarmed(value: Any) -> Any:
    if isinstance(value, dict):
        safe = {key: _disarmed(item) for key, item in value.items() if key not in (CALL, "_partial_")}
        return dict(safe, _target_=_RECORDER) if "_target_" in safe else safe
    if isinstance(value, list):
        return [_disarmed(item) for item in value]
    return value.replace("${", "$ {").replace("???", "? ? ?") if isinstance(value, str) else value
