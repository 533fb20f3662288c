"""How the app was started, and which program it is."""

import inspect
import os
import sys
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from cfgkit.runs.directory.names import split_override

_TAKE_A_VALUE = ("-cn", "-cp", "-cd", "--config-name", "--config-path", "--config-dir")


class Origin(NamedTuple):
    """A sweep's workers get this from the process that launched them."""

    command: list[str]
    program: list[str]  # the command without its overrides and `--multirun`
    hydra_overrides: list[str]
    script: str  # the file that Python was told to run
    task: str
    source: str  # the file of the task function


def origin_here(
    task: Any, overrides: list[str], hydra_overrides: list[str], aliases: Collection[str]
) -> Origin:
    command = [sys.executable, *sys.orig_argv[1:]]
    first = max(len(command) - len(sys.argv), 0) + 1  # a `-m` before this point is Python's
    dropped = {*overrides, *hydra_overrides, "-m", "--multirun"}
    program = command[:first]
    for word in command[first:]:
        # Hydra has replaced each alias in the overrides by what it stands for.
        is_alias = split_override(word)[0] in aliases and program[-1] not in _TAKE_A_VALUE
        if word not in dropped and not is_alias:
            program.append(word)
    function, script = _innermost(task), _script()
    name = f"{getattr(function, '__module__', '')}.{getattr(function, '__qualname__', '')}"
    source = getattr(getattr(function, "__code__", None), "co_filename", "")
    # A function inside a function is most often a decorator's, which did not use `functools.wraps`.
    if not os.path.isfile(source) or ("<locals>" in name and script.endswith(".py")):
        source = script
    return Origin(command, program, hydra_overrides, script, name, os.path.realpath(source))


def _innermost(task: Any) -> Any:
    task = inspect.unwrap(task)
    return _innermost(task.func) if isinstance(task, partial) else task


def _script() -> str:
    # First `argv`, since under a profiler `__main__` is the profiler.
    if os.path.isfile(sys.argv[0]):
        return os.path.realpath(sys.argv[0])
    return os.path.realpath(getattr(sys.modules["__main__"], "__file__", None) or sys.argv[0])
