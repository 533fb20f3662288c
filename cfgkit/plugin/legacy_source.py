"""`legacy://`, as Hydra sees it. The work, and its imports, wait in `legacy_folder`."""

import builtins
import os
from typing import TYPE_CHECKING

from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource

if TYPE_CHECKING:
    from cfgkit.plugin.legacy_folder import ServedFolder

# A second source for the app's folder stands right before Hydra's own. It answers only for `.yml` names, on
# which Hydra 1.4's sources raise.
FRONT_PROVIDER = "cfgkit-front"


class LegacySource(ConfigSource):
    def __init__(self, provider: str, path: str) -> None:
        from cfgkit.plugin.legacy_folder import request

        super().__init__(provider, path)
        self.path = os.path.abspath(self.path)
        self._request = request(self.path) if self.available() else None

    @staticmethod
    def scheme() -> str:
        return "legacy"

    def _folder(self, config_path: str) -> "ServedFolder | None":
        from cfgkit.plugin.legacy_folder import served

        if self._request is None or (self.provider == FRONT_PROVIDER and not config_path.endswith(".yml")):
            return None
        return served(self._request)

    def available(self) -> bool:
        return os.path.isdir(self.path)

    def is_group(self, config_path: str) -> bool:
        folder = self._folder(config_path)
        return folder is not None and folder.is_group(config_path)

    def is_config(self, config_path: str) -> bool:
        folder = self._folder(config_path)
        return folder is not None and folder.is_config(config_path)

    def load_config(self, config_path: str) -> ConfigResult:
        folder = self._folder(config_path)
        assert folder is not None, "Hydra loads only what is_config() has accepted"
        config, package = folder.load(config_path, is_main=self.provider in ("main", FRONT_PROVIDER))
        return ConfigResult(self.provider, self.full_path(), config, {"package": package})

    def list(self, config_path: str, results_filter: ObjectType | None) -> builtins.list[str]:
        folder = self._folder(config_path)
        if folder is None:
            return []
        groups = folder.groups(config_path) if results_filter != ObjectType.CONFIG else []
        options = folder.options(config_path) if results_filter != ObjectType.GROUP else []
        return sorted({*groups, *options})
