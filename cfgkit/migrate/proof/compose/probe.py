"""Compose cases with whichever Hydra runs this script, from 0.11 on, and print one JSON line for each.

It runs outside cfgkit, on Python 3.7 and later. No class of the user's is imported: `instantiate` is
given `Recorder` in its place.
"""

from __future__ import annotations

import json
import os
import sys
import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable

CALL, MISSING, ERROR = "<call>", "<missing>", "<error>"
_DEEPEST = 30  # a node may refer to its own ancestor


class Recorder:
    def __init__(*args: Any, **kwargs: Any) -> None:
        args[0].arguments = dict(kwargs, **{f"#{index}": arg for index, arg in enumerate(args[1:])})


class Probe:
    def __init__(self, resolvers: list[str], stored: list[str]) -> None:
        import hydra
        import omegaconf

        self.hydra: Any = hydra
        self.omegaconf: Any = omegaconf
        self.release = tuple(int(part) for part in hydra.__version__.split(".")[:2])
        self.resolvers = resolvers
        self.started: tuple[str, str] | None = None
        # The project's code does not run, so its stored configs are empty.
        for path in stored if self.release >= (1, 0) else ():
            group, _, name = path.rpartition("/")
            store = import_module("hydra.core.config_store").ConfigStore.instance()
            store.store(group=group or None, name=name, node={})

    def start(self, folder: str, version_base: str) -> None:
        if self.started != (folder, version_base):
            self.started = folder, version_base
            self.compose = (
                self._start_0_11(folder) if self.release < (1, 0) else self._start(folder, version_base)
            )
            for name in self.resolvers:
                self._register(name)

    def _start_0_11(self, folder: str) -> Callable[[str, list[str]], Any]:
        # 0.11 has no public way to compose the `hydra` node, or from an absolute path.
        import_module("hydra.plugins.common.utils").JobRuntime().set("name", "app")
        search_path = import_module("hydra._internal.utils").create_config_search_path(folder)
        loader = import_module("hydra._internal.config_loader").ConfigLoader(
            search_path, default_strict=False
        )
        return lambda file, overrides: loader.load_configuration(
            file, [each.lstrip("+") for each in overrides]
        )

    def _start(self, folder: str, version_base: str) -> Callable[[str, list[str]], Any]:
        api = import_module("hydra.experimental" if self.release < (1, 1) else "hydra")
        options = {"version_base": version_base} if (1, 2) <= self.release <= (1, 3) else {}
        import_module("hydra.core.global_hydra").GlobalHydra.instance().clear()
        api.initialize_config_dir(config_dir=folder, job_name="app", **options)

        def compose(file: str, overrides: list[str]) -> Any:
            config = api.compose(file, overrides, return_hydra_config=True)
            import_module("hydra.core.hydra_config").HydraConfig.instance().set_config(config)
            return config

        return compose

    def _register(self, name: str) -> None:
        def echo(*arguments: Any) -> str:
            return "{}({})".format(name, ",".join(map(str, arguments)))

        api = self.omegaconf.OmegaConf
        if self.release >= (1, 1):
            api.register_new_resolver(name, echo, replace=True)
        else:
            getattr(self.omegaconf.DictConfig, "_resolvers", {}).pop(name, None)
            api.register_resolver(name, echo)

    def observe(self, file: str, overrides: list[str], values: bool) -> dict[str, Any]:
        try:
            config = self.compose(file, overrides)
        except Exception as error:
            message = (str(error) or repr(error.__cause__)).split("Config search path")[0]
            missing, key = (
                getattr(error, "missing_cfg_file", None),
                getattr(error.__cause__, "full_key", None),
            )
            return {"error": " ".join(message.split()), "missing": missing, "key": str(key)}
        if not values:
            return {}
        job = {str(key): self._read(config, key, 0) for key in list(config.keys()) if key != "hydra"}
        changes_directory = True if self.release < (1, 2) else config.hydra.job.chdir  # None: not set
        job["hydra"] = {
            "run": {"dir": self._read(config.hydra.run, "dir", 0)},
            "job": {"chdir": changes_directory},
        }
        return {"values": job}

    def _read(self, node: Any, key: Any, depth: int) -> Any:
        try:
            value = node[key]
        except self.omegaconf.MissingMandatoryValue:
            return MISSING
        except Exception:
            return ERROR
        if depth > _DEEPEST:
            return ERROR
        if isinstance(value, self.omegaconf.ListConfig):
            return [self._read(value, index, depth + 1) for index in range(len(value))]
        if isinstance(value, self.omegaconf.DictConfig):
            mapping = {str(name): self._read(value, name, depth + 1) for name in list(value.keys())}
            call = self._call(mapping)
            return dict(mapping, **{CALL: call}) if call else mapping
        return value if value is None or isinstance(value, (bool, int, float, str)) else repr(value)

    def _call(self, mapping: dict[str, Any]) -> dict[str, Any] | None:
        """What this release's own `instantiate` would pass to the constructor."""
        spellings = ("_target_",) if self.release >= (1, 1) else ("_target_", "target", "cls", "class")
        keys = [key for key in spellings if isinstance(mapping.get(key), str)]
        if not keys:
            return None
        key = next((each for each in keys if "." in mapping[each]), keys[0])
        node = {name: _disarmed(value) for name, value in mapping.items() if name not in (key, "_partial_")}
        if self.release < (1, 1) and node.get("params", {}) is None:
            node["params"] = {}
        is_0_11 = self.release < (1, 0) and ("params" in node or key != "_target_")
        node["class" if is_0_11 else "_target_"] = "__main__.Recorder"
        try:
            arguments = self.hydra.utils.instantiate(self.omegaconf.OmegaConf.create(node)).arguments
        except Exception:
            return {"key": key, "arguments": None}
        return {"key": key, "arguments": {name: self._kind(value) for name, value in arguments.items()}}

    def _kind(self, value: Any) -> Any:
        if isinstance(value, Recorder):
            return "a built object"
        if hasattr(value, "keys"):
            items = [value[key] for key in value]
        elif isinstance(value, (list, self.omegaconf.ListConfig)):
            items = list(value)
        else:
            return value
        return "a built object" if "a built object" in map(self._kind, items) else "a config"


def _disarmed(value: Any) -> Any:
    if isinstance(value, dict):
        safe = {key: _disarmed(item) for key, item in value.items() if key not in (CALL, "_partial_")}
        return dict(safe, _target_="__main__.Recorder") if "_target_" in safe else safe
    if isinstance(value, list):
        return [_disarmed(item) for item in value]
    return value.replace("${", "$ {").replace("???", "? ? ?") if isinstance(value, str) else value


def main() -> None:
    warnings.simplefilter("ignore")
    task = json.load(sys.stdin)
    results, sys.stdout = sys.stdout, sys.stderr  # Hydra's logging must not mix with the results
    for name in task["environment"]:
        os.environ.setdefault(name, "env-" + name)
    probe = Probe(task["resolvers"], task["stored"])
    for folder, version_base, file, overrides in task["cases"]:
        probe.start(folder, version_base)
        seen = probe.observe(file, overrides, task["values"])
        print(json.dumps(seen, default=repr), file=results, flush=True)


if __name__ == "__main__":
    main()
