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
from cfgkit.migrate.prove.cache import users_caches
from cfgkit.migrate.prove.trace.confinement import check_enforceable, confinement, is_unconfined
from cfgkit.migrate.prove.trace.copies import ProjectCopy
from cfgkit.migrate.prove.trace.link_trees import link_tree
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.prove.trace.recording import TracedRun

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
_REFUSAL = """\
#!/bin/sh
echo "cfgkit: $(basename "$0") would start a real job, which --run cannot confine" >&2
exit 1
"""
_SCHEDULERS = ("sbatch", "srun", "qsub", "bsub")
# Libraries keep these in the home directory, unless they are told otherwise.
_OWN_FOLDERS = (
    *("TMPDIR", "MPLCONFIGDIR", "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "CUDA_CACHE_PATH"),
    *("NUMBA_CACHE_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"),
)
_DOWNLOADS = {"HF_HOME": "huggingface", "TORCH_HOME": "torch"}  # worth reading, and written to as well


class TracedShell:
    def __init__(self, scratch: Path, root: Path, linked: Sequence[Path], options: RunOptions) -> None:
        self.copy = ProjectCopy(root, scratch / "copy" / (root.name or "project"), linked, options)
        self._tracer, self._run_files, self._own = scratch / "tracer", scratch / "run", scratch / "own"
        self._options, self._is_confined = options, not is_unconfined(options.writable)
        if self._is_confined:
            check_enforceable(root)
        source = Path(__file__).with_name("tracer")
        shutil.copytree(source, self._tracer / "_cfgkit_tracer", ignore=shutil.ignore_patterns("__pycache__"))
        (self._tracer / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        self._folders = self._make_own_folders() if self._is_confined else {}

    def _make_own_folders(self) -> dict[str, str]:
        folders = {name: self._own / name.lower() for name in (*_OWN_FOLDERS, "XDG_CACHE_HOME")}
        for folder in folders.values():
            folder.mkdir(parents=True)
        for name, usual in _DOWNLOADS.items():
            real = Path(os.path.realpath(os.environ.get(name) or users_caches() / usual))
            folders[name] = folders["XDG_CACHE_HOME"] / usual
            if real.is_dir():
                link_tree(real, folders[name], self._options.writable)
        return {name: str(folder) for name, folder in folders.items()}

    def run(self, command: str, python: str, changes: Sequence[FileChange] | None, log: Path) -> TracedRun:
        """`changes` is None for the original. What the command prints is kept as `log`, with two suffixes."""
        self.copy.renew(changes)
        self._prepare(python, changes)
        files, printed = self._run_files, [log.with_name(log.name + suffix) for suffix in (".out", ".err")]
        writable = [self.copy.path.parent, files, self._own, *self._options.writable]
        with (
            open(files / "stdout", "wb") as stdout,
            open(files / "stderr", "wb") as stderr,
            confinement(writable) if self._is_confined else contextlib.nullcontext() as restrict,
        ):
            process = subprocess.Popen(
                [shutil.which("bash") or "sh", "-c", self._in_copy(command)],
                cwd=self.copy.path,
                env=self._environment(python, is_new=changes is not None),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=restrict,
            )
        try:
            exit_code = process.wait(self._options.limit)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            self._kill_all(process)
        for name, kept in zip(("stdout", "stderr"), printed, strict=True):
            shutil.copyfile(files / name, kept)
        output = _end_of(files / "stderr").strip() or _end_of(files / "stdout").strip()
        return TracedRun(files / "log", exit_code, output, self._matching_lines(printed))

    def _matching_lines(self, files: list[Path]) -> list[str]:
        pattern, found = self._options.compared, []
        for file in files if pattern else ():
            with open(file, errors="replace") as lines:
                found += [line.strip() for line in lines if pattern and pattern.search(line)]
        return found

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
        for name in _SCHEDULERS if self._is_confined else ():
            (files / "bin" / name).write_text(_REFUSAL)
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
        # Bytecode that is kept outside the copy would outlive it, and could run in place of the new code.
        variables.pop("PYTHONPYCACHEPREFIX", None)
        variables |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1", **self._folders}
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
