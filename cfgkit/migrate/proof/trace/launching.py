"""Run one command in a fresh copy of the project, with the tracer in each Python that it starts."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from cfgkit.legacy.settings import VARIABLE
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.proof.trace.copies import ProjectCopy
from cfgkit.migrate.proof.trace.recording import TracedRun

_SITECUSTOMIZE = """\
import sys

if sys.version_info >= (3, 7):
    from _cfgkit_tracer import startup

    startup.start()
"""
# Scripts often set PYTHONPATH afresh, which would drop the tracer.
_PYTHON = """\
#!/bin/sh
export PYTHONPATH={tracer}"${{PYTHONPATH:+:$PYTHONPATH}}"
exec {python} "$@"
"""
_OUTPUT_BYTES = 64 * 1024


class TracedShell:
    def __init__(self, scratch: Path, root: Path, linked: Sequence[Path], limit: float | None) -> None:
        self.copy = ProjectCopy(root, scratch / "copy" / (root.name or "project"), linked)
        self._tracer, self._run_files, self._limit = scratch / "tracer", scratch / "run", limit
        source = Path(__file__).with_name("tracer")
        shutil.copytree(source, self._tracer / "_cfgkit_tracer", ignore=shutil.ignore_patterns("__pycache__"))
        (self._tracer / "sitecustomize.py").write_text(_SITECUSTOMIZE)

    def run(self, command: str, python: str, changes: Sequence[FileChange] | None) -> TracedRun:
        """`changes` is None for the original."""
        self.copy.renew(changes)
        self._prepare(python, changes)
        files = self._run_files
        with open(files / "stdout", "wb") as stdout, open(files / "stderr", "wb") as stderr:
            process = subprocess.Popen(
                [shutil.which("bash") or "sh", "-c", self._in_copy(command)],
                cwd=self.copy.path,
                env=self._environment(python, is_new=changes is not None),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        try:
            exit_code = process.wait(self._limit)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            self._kill_all(process)
        output = _end_of(files / "stderr").strip() or _end_of(files / "stdout").strip()
        return TracedRun(files / "log", exit_code, output)

    def _prepare(self, python: str, changes: Sequence[FileChange] | None) -> None:
        files, root = self._run_files, self.copy.root
        shutil.rmtree(files, ignore_errors=True)
        (files / "groups").mkdir(parents=True)
        (files / "bin").mkdir()
        (files / "log").touch()
        for name in ("python", "python3"):
            script = _PYTHON.format(tracer=shlex.quote(str(self._tracer)), python=shlex.quote(python))
            (files / "bin" / name).write_bytes(os.fsencode(script))
            (files / "bin" / name).chmod(0o755)
        added = [os.path.realpath(change.new_path) for change in changes or () if change.old is None]
        settings = {
            "root": str(root),
            "copy": str(self.copy.path),
            "linked": [str(path) for path in self.copy.linked],
            "added": [os.path.relpath(path, root) for path in added],
            "is_new": changes is not None,
            "log": str(files / "log"),
            "groups": str(files / "groups"),
        }
        (self._tracer / "settings.json").write_text(json.dumps(settings))

    def _in_copy(self, text: str) -> str:
        return os.fsdecode(self.copy.redirect(os.fsencode(text)))

    def _environment(self, python: str, is_new: bool) -> dict[str, str]:
        variables = {name: self._in_copy(value) for name, value in os.environ.items()}
        if is_new:
            variables.pop(VARIABLE, None)
        first_on_path = [str(self._run_files / "bin"), os.path.dirname(python)]
        variables["PATH"] = os.pathsep.join([*first_on_path, variables.get("PATH", os.defpath)])
        variables["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(self._tracer), variables.get("PYTHONPATH")])
        )
        variables.setdefault("PYTHONWARNINGS", "ignore")  # they would bury the error that a report quotes
        variables["PWD"] = str(self.copy.path)
        variables["GIT_OPTIONAL_LOCKS"] = "0"  # else `git status` writes to a linked .git
        return variables

    def _kill_all(self, process: "subprocess.Popen[bytes]") -> None:
        _kill_group(process.pid)
        process.wait()
        for marker in (self._run_files / "groups").iterdir():
            if _is_held(marker):
                _kill_group(int(marker.name))


def _kill_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # it has ended by itself
        os.killpg(group, signal.SIGKILL)


def _is_held(marker: Path) -> bool:
    """Each traced process locks its group's marker. Without a lock, the number may be a stranger's."""
    import fcntl  # Windows has none, and the rest of `migrate` works there

    with open(marker, "rb") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _end_of(file: Path) -> str:
    with open(file, "rb") as stream:
        if file.stat().st_size > _OUTPUT_BYTES:
            stream.seek(-_OUTPUT_BYTES, os.SEEK_END)
            stream.readline()  # half a line could hold half a secret
        return stream.read().decode(errors="replace")
