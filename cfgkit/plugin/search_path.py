"""The search-path plugin. Hydra runs it for every app, so it does next to nothing unless asked."""

from hydra.core.config_search_path import ConfigSearchPath
from hydra.plugins.search_path_plugin import SearchPathPlugin

from cfgkit.plugin.resolvers import register_resolvers


class CfgkitSearchPath(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        register_resolvers()
        search_path.append("cfgkit", "pkg://cfgkit.conf")
