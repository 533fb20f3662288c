"""The processes that compose, on as many cores as there are."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cfgkit.errors import CfgkitError
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.settings import VARIABLE
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.prove.compose.cases import Case
from cfgkit.migrate.prove.compose.mirror import Mirror, Side

Seen = dict[str, Any]  # the probe's answer, which has `error` if the case did not compose
Item = TypeVar("Item")
Answer = TypeVar("Answer")
_BUILT_IN = re.compile(r"env|hydra|hydra_override_dirname|oc\..*")
_CASES_PER_PROCESS = 6  # below this, starting Python again costs more than it saves
_MOST_PROCESSES = 8


class Leeway(NamedTuple):
    """What the old side needed in place of the project's code. The new side gets the same."""

    with_schemas: bool = True
    stand_ins: Sequence[str] = ()
    added: Sequence[int] = ()  # the overrides that take a `+`


class Bench:
    """A context manager."""

    def __init__(self, plan: Plan, track: Track) -> None:
        self._track, self._exits, self._lock = track, ExitStack(), threading.Lock()
        self._scratch = Path(
            self._exits.enter_context(tempfile.TemporaryDirectory(prefix="cfgkit-"))
        ).resolve()
        self.changes_configs = bool(plan.config_changes)
        self._mirror = cache(lambda side: Mirror(self._scratch, plan, side))
        self._idle: dict[tuple[str, Side], list[subprocess.Popen[bytes]]] = {}
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(__file__).with_name("probe"), self._scratch / "_cfgkit_probe", ignore=ignored)
        text = plan.project.config_text
        named = {"now", "python_version", *re.findall(r"\$\{\s*([\w.]+)\s*:", text)}
        self._task = {
            "resolvers": sorted(name for name in named if not _BUILT_IN.fullmatch(name)),
            "environment": sorted(set(re.findall(r"\$\{(?:oc\.)?env:\s*(\w+)\s*\}", text))),
        }

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def each(self, work: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        pool = ThreadPoolExecutor(min(cores, _MOST_PROCESSES, 1 + len(items) // _CASES_PER_PROCESS))
        try:
            answers = pool.map(work, items)
            return [answer for _, answer in zip(self._track([""] * len(items)), answers, strict=True)]
        finally:
            pool.shutdown(cancel_futures=True)

    def observe(
        self,
        python: str,
        side: Side,
        case: Case,
        leeway: Leeway = Leeway(),  # noqa: B008 (it is immutable)
        *,
        values: bool = True,
        saves: bool = False,
        is_lenient: bool = False,
    ) -> Seen:
        with self._lock:
            request = self._mirror(side).request(case, with_schemas=leeway.with_schemas)
            idle = self._idle.setdefault((python, side), [])
            process = idle.pop() if idle else self._start(python, side)
        for index in leeway.added:
            request["overrides"][index] = "+" + request["overrides"][index].removeprefix("+")
        request |= {"stand_ins": leeway.stand_ins, "values": values, "saves": saves, "is_lenient": is_lenient}
        assert process.stdout
        _send(process, request)
        if not (line := process.stdout.readline()):
            said = (self._scratch / "errors").read_text(errors="replace").strip().splitlines()
            problem = f"cannot run Hydra ({said[-1] if said else 'no output'})"
            raise CfgkitError(problem, "pass a Python that has the project's Hydra", file=python)
        idle.append(process)
        seen: Seen = json.loads(line)
        return seen

    def _start(self, python: str, side: Side) -> "subprocess.Popen[bytes]":
        # With the project on the path, Hydra would import its plugins.
        variables = {
            name: value for name, value in os.environ.items() if name not in (VARIABLE, "PYTHONPATH")
        }
        # The rule `node-limit` reports a file that needs this, and the rest can still be compared.
        variables |= {"OMEGACONF_MAX_YAML_EXPANDED_NODES": "none", "TMPDIR": str(self._scratch)}
        with open(self._scratch / "errors", "ab") as errors:
            process = subprocess.Popen(
                [python, "-B", "-m", "_cfgkit_probe"],
                cwd=self._scratch,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        self._exits.callback(_stop, process)
        _send(process, {**self._task, "root": str(self._mirror(side).root)})
        return process


def _send(process: "subprocess.Popen[bytes]", request: dict[str, Any]) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):  # the missing answer tells
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(BrokenPipeError):
        process.communicate()
