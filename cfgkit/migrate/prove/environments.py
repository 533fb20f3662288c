"""Build an environment with one release of Hydra, and keep it in the user's cache."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.hydras_plugins import HydraPlugin
from cfgkit.migrate.prove.cache import cache_folder
from cfgkit.releases import NEWEST, Release, line_after

_BY_HAND = "or build that environment yourself, and pass its Python to --verify"


def built_interpreter(
    release: Release,
    exact: str | None,
    plugins: Collection[HydraPlugin],
    announce: Callable[[str], None] = lambda _: None,
) -> str:
    """A Python with this Hydra and these plugins. `exact` is the project's pin, such as 1.0.6."""
    facts = release.facts
    wanted = [f"hydra-core=={exact or f'{release}.*'}", *facts.also_needs]
    if facts.first:  # a requirement must name a pre-release
        wanted = [
            f"hydra-core>={facts.first},<{line_after(str(release))}",
            f"omegaconf>={facts.first_omegaconf}",
        ]
    wanted += sorted(plugin.requirement(release) for plugin in plugins if not plugin.is_heavy)
    wanted += sorted(need for plugin in plugins for need in plugin.old_needs if release < NEWEST)
    bare = sorted(plugin.requirement(release) for plugin in plugins if plugin.is_heavy)
    bare += facts.malformed
    digest = hashlib.sha256(" ".join(wanted + bare).encode()).hexdigest()[:12]
    pointer = cache_folder() / "environments" / f"hydra-{release}-{digest}.txt"
    try:
        if python := _finished(pointer):
            return python
        announce(f"Installing Hydra {release} for the proof. It is kept in {pointer.parent}.")
        return _build(release, wanted, bare, pointer)
    except OSError as error:
        problem = f"cannot hold the environment for Hydra {release} ({error.strerror or error})"
        raise CfgkitError(problem, "set XDG_CACHE_HOME to a folder with room", file=pointer.parent) from None


def _python_in(environment: Path) -> str:
    return str(environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))


def _finished(pointer: Path) -> str | None:
    """The pointer names the environment, and is written last. Its Python may have been uninstalled since."""
    if not pointer.exists():
        return None
    python = _python_in(pointer.with_name(pointer.read_text()))
    return python if os.path.exists(python) else None


def _build(release: Release, requirements: list[str], bare: list[str], pointer: Path) -> str:
    """`bare` come without their dependencies. Each attempt has its own folder, so two can run at once."""
    pointer.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{pointer.stem}-", dir=pointer.parent))
    python = _python_in(folder)
    try:
        versions = tuple(release.facts.pythons.split())
        remedy = f"install Python {versions[0]}, {_BY_HAND}"
        base = _installed_python(versions) or versions[0]  # given a number, uv downloads it
        _uv(
            folder,
            ["venv", "--python", base, str(folder)],
            f"cannot get a Python for Hydra {release}",
            remedy,
        )
        problem, remedy = f"cannot install {', '.join(requirements)}", f"check the network, {_BY_HAND}"
        install = ["pip", "install", "--compile-bytecode", "--python", python]
        _uv(folder, [*install, *_leaving_out(bare, folder), *requirements], problem, remedy)
        if bare:
            _uv(folder, [*install, "--no-deps", *bare], f"cannot install {', '.join(bare)}", remedy)
        if error := _error_of(python, "import hydra"):
            raise CfgkitError(
                f"Hydra {release} does not start in its new environment: {error}", f"try again, {_BY_HAND}"
            )
        if other := _finished(pointer):
            shutil.rmtree(folder, ignore_errors=True)
            return other
        (folder / "name.txt").write_text(folder.name)
        os.replace(folder / "name.txt", pointer)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return python


def _leaving_out(requirements: list[str], folder: Path) -> list[str]:
    """The options that keep uv from looking at these packages, whoever depends on them."""
    if not requirements:
        return []
    lines = [f"{requirement}; sys_platform == 'never'\n" for requirement in requirements]
    (folder / "left-out.txt").write_text("".join(lines))
    return ["--override", f"{folder.name}/left-out.txt"]  # relative, since uv splits this path at spaces


def _installed_python(versions: tuple[str, ...]) -> str | None:
    for version in versions:
        check = f"import sys; assert '%d.%d' % sys.version_info[:2] == '{version}'"
        for python in _candidates(version):
            if not _error_of(python, check):  # pyenv's shims are on PATH even where they do not work
                return python
    return None


def _candidates(version: str) -> Iterator[str]:
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True))
    yield from filter(None, [shutil.which(f"python{version}")])
    find = [_uv_program(), "python", "find", "--no-project", "--system", "--no-python-downloads", version]
    yield from subprocess.run(find, capture_output=True, text=True).stdout.splitlines()[:1]


def _error_of(python: str, code: str) -> str | None:
    with contextlib.suppress(OSError):
        done = subprocess.run([python, "-I", "-c", code], capture_output=True, text=True, errors="replace")
        return (done.stderr.strip().splitlines() or ["it failed"])[-1] if done.returncode else None
    return "its Python is gone"


def _uv_program() -> str:
    try:
        from uv import find_uv_bin

        return find_uv_bin()
    except (ImportError, FileNotFoundError):
        raise CfgkitError("the proof needs uv", f"run `pip install uv`, {_BY_HAND}") from None


def _uv(folder: Path, arguments: list[str], problem: str, remedy: str) -> None:
    # Away from the project, whose own settings for uv may pin today's Hydra.
    command = [_uv_program(), "--quiet", "--color", "never", *arguments]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = re.sub(r"//[^/\s]+@", "//", " ".join(done.stderr.split()))  # an index's password
        raise CfgkitError(f"{problem}: {reason[:400]}", remedy)
