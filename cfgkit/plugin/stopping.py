"""Stopping an app with a message and exit code 1, also from a launcher's worker."""

from typing import Any

from cfgkit.errors import printable


class Stop(SystemExit):
    """Hydra turns a hook's exception into a warning and runs the job, but lets an exit through."""

    def __init__(self, *problems: object) -> None:
        super().__init__("\n".join(printable(f"cfgkit: {problem}") for problem in problems))

    def __reduce__(self) -> tuple[Any, ...]:
        # Hydra 1.4 attaches the job's result, which holds this exit in turn. Pickling that takes minutes.
        return SystemExit, self.args
