"""The search-path plugin. Hydra runs it for every app, so it does next to nothing unless asked."""

import os

from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.plugins.search_path_plugin import SearchPathPlugin

from cfgkit.plugin.legacy_source import FRONT_PROVIDER
from cfgkit.plugin.resolvers import register_resolvers
from cfgkit.plugin.search_entries import folder_of


class CfgkitSearchPath(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        register_resolvers()
        for element in [each for each in search_path.get_path() if each.provider == "main"]:
            folder = folder_of(element.path)
            if folder and (
                os.environ.get("CFGKIT_LEGACY") or os.path.isfile(os.path.join(folder, ".cfgkit.yaml"))
            ):
                element.path = f"legacy://{folder}"
                search_path.prepend(FRONT_PROVIDER, element.path, SearchPathQuery(provider="hydra"))
        search_path.append("cfgkit", "pkg://cfgkit.conf")
