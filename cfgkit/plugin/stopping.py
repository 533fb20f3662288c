"""Stopping an app with a message, also from a launcher's worker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from cfgkit.errors import printable


class Stop(SystemExit):
    """Hydra turns a hook's exception into a warning and runs the job, but lets an exit through."""

    def __init__(self, *problems: object) -> None:
        super().__init__("\n".join(printable(f"cfgkit: {problem}") for problem in problems))

    def __reduce__(self) -> tuple[Any, ...]:
        # Hydra 1.4 attaches the job's result, which holds this exit in turn. Pickling that takes minutes.
        return SystemExit, self.args


def stop_as_done(kind: str, directory: Path, changes: Sequence[str] = ()) -> NoReturn:
    """For `resume=auto`, when nothing is left to do. `kind` is "run" or "sweep"."""
    print(printable(f"cfgkit: this {kind} has already completed, in {directory}"))
    for line in changes:
        print(printable(f"  Changed since then: {line}"))
    print(f"  Set hydra.callbacks.run.resume to latest to go on with it, or to null for a new {kind}.")
    raise SystemExit(0)
