"""Which nodes of a torchrun launch have worked in a run, so that any of them can find it after a restart."""

import contextlib
import json
import time
from collections.abc import Iterable
from pathlib import Path

from cfgkit.runs.process.ranks import Torchrun
from cfgkit.runs.process.tickets import launches_folder, process_start
from cfgkit.runs.record.records import write_json

_NODES = ".nodes"  # in a run's directory: an empty file for each agent other than rank 0's
_LONGEST_WAIT = 60


def note_part(directory: Path, agent: str) -> None:
    with contextlib.suppress(OSError):
        (directory / _NODES).mkdir(exist_ok=True)
        (directory / _NODES / agent).touch()


def took_part(directory: Path, agents: Iterable[str]) -> bool:
    return any((directory / _NODES / agent).exists() for agent in agents)


def greeting_file(root: Path, torchrun: Torchrun) -> Path:
    return launches_folder(root) / f"node-{torchrun.meeting}-{torchrun.agent}"


def greet(root: Path, torchrun: Torchrun) -> None:
    """Say that this node is waiting for rank 0. It is said again and again, so an old greeting shows."""
    with contextlib.suppress(OSError):
        launches_folder(root).mkdir(parents=True, exist_ok=True)
        write_json(greeting_file(root, torchrun), time.time())


def other_agents(root: Path, torchrun: Torchrun, timeout: float) -> set[str]:
    """The agents of the nodes that are waiting for this rank 0."""
    since, deadline = process_start(), time.monotonic() + min(timeout, _LONGEST_WAIT)
    agents: set[str] = set()
    while len(agents) < torchrun.nodes - 1 and time.monotonic() < deadline:
        time.sleep(0.05)
        for file in launches_folder(root).glob(f"node-{torchrun.meeting}-*"):
            with contextlib.suppress(OSError, ValueError, TypeError):
                if json.loads(file.read_bytes()) >= since:
                    agents.add(file.name.rpartition("-")[2])
    return agents
