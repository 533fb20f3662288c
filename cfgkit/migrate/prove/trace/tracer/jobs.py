"""Log each Hydra job: where it ran, what it left there, and how it ended."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

from . import frames, log, nodes


def _log_installation(hydra: Any) -> None:
    script = getattr(sys.modules["__main__"], "__file__", None)
    log.write("hydra", path=hydra.__file__, script=script and frames.project_file(script))
    log.write_environment()


def _mark_composed_configs(module: Any) -> None:
    compose = module.Hydra.compose_config

    @functools.wraps(compose)
    def compose_and_mark(*args: Any, **kwargs: Any) -> Any:
        config = compose(*args, **kwargs)
        nodes.mark(config)
        return config

    module.Hydra.compose_config = compose_and_mark


def _watch_jobs(module: Any) -> None:
    if not hasattr(module, "run_job"):
        return
    run = module.run_job

    @functools.wraps(run)
    def run_job(*args: Any, **kwargs: Any) -> Any:
        call = inspect.signature(run).bind(*args, **kwargs)
        call.arguments["task_function"] = _traced(call.arguments["task_function"], call.arguments["config"])
        return run(*call.args, **call.kwargs)

    module.run_job = run_job


def _traced(task: Callable[[Any], Any], whole_config: Any) -> Callable[[Any], Any]:
    @functools.wraps(task)
    def traced_task(config: Any) -> Any:
        nodes.mark(config)
        folder = _run_directory(whole_config)
        log.write("job", place=_definition(task), cwd=os.getcwd(), folder=folder)
        ending, error = "success", None
        try:
            with log.job():
                return task(config)
        except SystemExit as stop:
            if stop.code:
                ending = f"exit code {stop.code if isinstance(stop.code, int) else 1}"
            raise
        except BaseException as raised:
            ending, error = "an exception", f"{type(raised).__name__}: {raised}"
            raise
        finally:
            log.write_environment()
            log.write("ending", ending=ending, error=error, files=_files_in(folder))

    return traced_task


def _run_directory(config: Any) -> str:
    runtime = nodes.content(nodes.content(nodes.content(config)["hydra"])["runtime"])
    if "output_dir" in runtime:
        return os.path.realpath(str(nodes.describe(runtime["output_dir"])))
    return os.getcwd()  # before Hydra 1.2, a job always ran there


def _definition(task: Any) -> tuple[str, int]:
    function = inspect.unwrap(task)
    file = frames.project_file(getattr(function, "__globals__", {}).get("__file__", ""))
    return (file, function.__code__.co_firstlineno) if file else ("", 0)


def _files_in(folder: str) -> list[str]:
    """Not those further down, whose names are mostly a library's choice."""
    names = []
    for inner in ("", ".hydra"):
        if os.path.isdir(os.path.join(folder, inner)):
            names += [os.path.join(inner, name) for name in os.listdir(os.path.join(folder, inner))]
    return sorted(names)[:1000]


HOOKS: dict[str, Callable[[Any], None]] = {
    "hydra": _log_installation,
    "hydra._internal.hydra": _mark_composed_configs,
    "hydra.core.utils": _watch_jobs,
    "hydra.plugins.common.utils": _watch_jobs,  # Hydra 0.11
}
