"""Each release's own loader, on the copy of a config folder."""

from __future__ import annotations

import json
import os
import re
import sys
import warnings
from importlib import import_module
from typing import Any

import hydra
import omegaconf

from . import schemas
from .values import FROM_CODE, RELEASE

_MOST_STAND_INS = 12


class Composer:
    def __init__(self, resolvers: list[str]) -> None:
        self._resolvers = resolvers
        self._packages: set[str] = set()  # the empty ones in the copy, for `pkg://`
        self._started: object = None
        self._stores: dict[str, Any] = {}
        self._stand_ins: dict[tuple[str, str], list[str]] = {}
        self._import_path = list(sys.path)
        self.request: dict[str, Any] = {}
        self.lost_sources: list[str] = []  # the entries of the search path that Hydra did not find
        import_module("hydra._internal.utils").create_config_search_path(None)  # loads the plugins
        self._hydras_own = _copied(_store().repo) if RELEASE >= (1, 0) else {}

    def prepare(self, request: dict[str, Any]) -> None:
        self.request = request
        place = [request[name] for name in ("folder", "appended", "import_roots", "version_base")]
        if self._started != place:
            self._started = None
            self._start(*place)
            self._started = place
        if RELEASE >= (1, 0):
            self._fill_store(request["stored"])
            for path in request["stand_ins"]:
                _store_nothing(path)

    def _start(self, folder: str, appended: list[str], import_roots: list[str], version_base: str) -> None:
        for name in list(sys.modules):
            if name.partition(".")[0] in self._packages:
                del sys.modules[name]
        self._packages = {name for root in import_roots for name in os.listdir(root)} - set(sys.modules)
        sys.path[:] = import_roots + self._import_path
        search_path = import_module("hydra._internal.utils").create_config_search_path(folder)
        entries = search_path.config_search_path
        entries[:] = [entry for entry in entries if entry.provider != "cfgkit"]
        last = [entries.pop()] if RELEASE >= (1, 0) else []  # the ConfigStore stays last
        for other in appended:
            search_path.append("command-line", other if RELEASE < (1, 0) else "file://" + other)
        entries += last
        if RELEASE < (1, 0):
            import_module("hydra.plugins.common.utils").JobRuntime().set("name", "app")
            loader = import_module("hydra._internal.config_loader").ConfigLoader
            self.loader = loader(search_path, default_strict=False)
        else:
            if (1, 2) <= RELEASE <= (1, 3):
                import_module("hydra.version").setbase(version_base)
            import_module("hydra.core.global_hydra").GlobalHydra.instance().clear()
            create = import_module("hydra._internal.hydra").Hydra.create_main_hydra2
            self.hydra = create("app", search_path, *([None] if RELEASE < (1, 1) else []))
            self.loader = self.hydra.config_loader
        for name in self._resolvers:
            _register(name)

    def _fill_store(self, file: str) -> None:
        if file not in self._stores:
            _store().repo = _copied(self._hydras_own)
            with open(file, encoding="utf-8") as stream:
                for path, package, node in schemas.stored_nodes(json.load(stream)):
                    group, _, name = path.rpartition("/")
                    try:
                        _store().store(group=group or None, name=name, node=node, package=package)
                    except Exception:  # the rebuilt class is not quite the real one
                        _store_nothing(path)
            self._stores[file] = _store().repo
        _store().repo = _copied(self._stores[file])

    def compose(self, overrides: list[str], is_sweep: bool = False) -> Any:
        file = self.request["file"]
        if RELEASE < (1, 0):
            return self.loader.load_configuration(file, [each.lstrip("+") for each in overrides])
        mode = hydra.types.RunMode.MULTIRUN if is_sweep else hydra.types.RunMode.RUN
        options: Any = {"activate_config_repository": True} if RELEASE >= (1, 4) else {}
        with warnings.catch_warnings(record=True) as said:
            warnings.filterwarnings("always", ".*is not available")
            config = self.hydra.compose_config(file, overrides, run_mode=mode, **options)
        self.lost_sources = re.findall(r"path=(\S+) is not available", " ".join(str(w.message) for w in said))
        return config

    def compose_as_typed(self, overrides: list[str]) -> tuple[Any, bool]:
        """The config, and whether Hydra starts a sweep with it."""
        if self.request["is_sweep"]:
            return self.compose(overrides, True), True
        try:
            config = self.compose(overrides)
        except Exception:
            if not self._is_set_to_sweep(overrides):
                raise
            return self.compose(overrides, True), True
        if RELEASE < (1, 2) or "MULTIRUN" not in str(config.hydra.mode):
            return config, False
        if not self._is_set_to_sweep(overrides):
            raise ValueError("hydra.mode is set outside the primary config")
        return config, True

    def _is_set_to_sweep(self, overrides: list[str]) -> bool:
        if RELEASE < (1, 2) or not self.request["sets_mode"]:
            return False
        file = self.request["file"]
        parsed = [self.loader.parse_overrides(file, overrides)] if RELEASE >= (1, 4) else []
        return "MULTIRUN" in str(self.hydra.get_mode(file, overrides, *parsed))

    def make_do(self, overrides: list[str]) -> tuple[Any, bool, dict[str, Any]]:
        """Stands in for what only the project's code stores: options are empty, and keys are added."""
        stand_ins = self._stand_ins.setdefault((self.request["folder"], self.request["stored"]), [])
        for path in stand_ins:
            _store_nothing(path)
        added: list[int] = []
        for _ in range(_MOST_STAND_INS):
            try:
                return (*self.compose_as_typed(overrides), {"stand_ins": stand_ins, "added": added})
            except Exception as error:
                missing = getattr(error, "missing_cfg_file", None)
                if missing and missing not in stand_ins and missing != self.request["file"]:
                    stand_ins.append(missing)
                    _store_nothing(missing)
                    continue
                absent = self._absent(overrides, str(error))
                if not absent:
                    raise
                added += absent
                for index in absent:
                    overrides[index] = "+" + overrides[index]
        raise ValueError("too much of this config comes from the code")

    def _absent(self, overrides: list[str], message: str) -> list[int]:
        keys = {i: each.partition("=")[0] for i, each in enumerate(overrides) if each[0] not in "+~"}
        named = [index for index, key in keys.items() if f"Could not override '{key}'" in message]
        if not named or "defaults list" in message or "default list" in message:
            return named
        # All at once, as each try takes a whole composition.
        values = {i: key for i, key in keys.items() if "/" not in key and not self.is_group(key)}
        config = self.compose([each for i, each in enumerate(overrides) if i not in values], True)
        data = omegaconf.OmegaConf.to_container(config)
        return [index for index, key in values.items() if not _has(data, key.split("."))] or named

    def is_group(self, key: str) -> bool:
        name = key.lstrip("+~").partition("@")[0]
        if RELEASE < (1, 0):
            return os.path.isdir(os.path.join(self.request["folder"], name))
        return "." not in name and name != "hydra" and bool(self.loader.get_group_options(name))


def _has(data: Any, path: list[str]) -> bool:
    if not path or isinstance(data, list) or (isinstance(data, str) and "${" in data):
        return True
    return isinstance(data, dict) and path[0] in data and _has(data[path[0]], path[1:])


def _store() -> Any:
    return import_module("hydra.core.config_store").ConfigStore.instance()


def _store_nothing(path: str) -> None:
    group, _, name = path.rpartition("/")
    package = group.replace("/", ".") or "_global_"  # spelled out, so that it is the same on each release
    _store().store(group=group or None, name=name, node={}, package=package)


def _copied(groups: dict[str, Any]) -> dict[str, Any]:
    return {name: _copied(each) if isinstance(each, dict) else each for name, each in groups.items()}


def _register(name: str) -> None:
    def echo(*arguments: Any) -> str:
        return "{}{}({})".format(FROM_CODE, name, ",".join(map(str, arguments)))

    api: Any = omegaconf.OmegaConf
    if RELEASE >= (1, 1):
        api.register_new_resolver(name, echo, replace=True)
    else:
        getattr(omegaconf.DictConfig, "_resolvers", {}).pop(name, None)
        api.register_resolver(name, echo)
