"""`cfgkit migrate`."""

from cfgkit.cli.migrate.command import run
from cfgkit.cli.migrate.options import configure

__all__ = ["configure", "run"]
