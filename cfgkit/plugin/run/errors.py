"""What goes wrong while a run is set up ends the app with one line."""

from collections.abc import Iterator
from contextlib import contextmanager

from cfgkit.errors import CfgkitError
from cfgkit.plugin.stopping import Stop


@contextmanager
def stopping_on_error() -> Iterator[None]:
    """For hooks, and for resolvers, whose exceptions Hydra would show as a traceback."""
    try:
        yield
    except CfgkitError as error:
        raise Stop(error) from None
    except OSError as error:
        problem = f"cannot set up the run directory ({error})"
        raise Stop(f"{problem}; check hydra.callbacks.run.root") from None
