"""Where Hydra looks for plugins. Hydra 1.3 runs this file twice, so the classes live in `cfgkit`."""

from cfgkit.plugin.legacy_source import LegacySource
from cfgkit.plugin.search_path import CfgkitSearchPath

__all__ = ["CfgkitSearchPath", "LegacySource"]
