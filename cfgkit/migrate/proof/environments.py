"""Build an environment with an old Hydra for `--verify auto`, and keep it in the user's cache."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from packaging.utils import InvalidName, canonicalize_name
from packaging.version import InvalidVersion, Version

from cfgkit.errors import CfgkitError
from cfgkit.releases import Release

# The Pythons that each release works on, the best first. Hydra 1.0 and 1.1 cannot be imported on 3.11.
_OLD_PYTHONS = ("3.8", "3.9", "3.10", "3.7")
_PYTHONS = {
    Release.V0_11: (*_OLD_PYTHONS, "3.11"),
    Release.V1_0: _OLD_PYTHONS,
    Release.V1_1: _OLD_PYTHONS,
    Release.V1_2: ("3.10", "3.9", "3.8", "3.11", "3.7"),
    Release.V1_3: ("3.11", "3.10", "3.12", "3.13", "3.9", "3.8"),
    Release.V1_4: ("3.11", "3.12", "3.13", "3.10"),
}
# Hydra's own plugins are numbered after it, but often do not say which Hydra they need.
_OWN_PLUGIN = re.compile(r"hydra-(colorlog|(joblib|submitit|ray|rq)-launcher|(ax|nevergrad|optuna)-sweeper)")
_PLUGIN_VERSIONS = {
    Release.V0_11: "<1.0.0a0",
    Release.V1_0: "<1.1.0a0",
    Release.V1_1: "<1.2.0a0",
    Release.V1_2: "<1.3.0a0",
    Release.V1_3: "<1.4.0a0",
    Release.V1_4: ">=1.4.0a0",
}
# These had reached 1.1 before Hydra did.
_AHEAD_OF_1_0 = re.compile(r"hydra-((joblib|submitit)-launcher|(ax|nevergrad)-sweeper)")
_BY_HAND = "or build that environment yourself, and pass its Python to --verify"


def old_interpreter(release: Release, exact: str | None, plugins: Collection[str]) -> str:
    """A Python with this Hydra and these plugins. `exact` is the project's pin, such as 1.0.6."""
    requirements = _requirements(release, exact, plugins)
    digest = hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:12]
    pointer = _cache() / f"hydra-{release}-{digest}.txt"
    try:
        return _finished(pointer) or _build(release, requirements, pointer)
    except OSError as error:
        problem = f"cannot hold the environment for Hydra {release} ({error.strerror or error})"
        raise CfgkitError(problem, "set XDG_CACHE_HOME to a folder with room", file=pointer.parent) from None


def _requirements(release: Release, exact: str | None, plugins: Collection[str]) -> list[str]:
    try:
        names = sorted({canonicalize_name(name, validate=True) for name in plugins})
        version = str(Version(exact)) if exact else f"{release}.*"
    except (InvalidName, InvalidVersion) as error:
        raise CfgkitError(
            f"cannot build an environment for Hydra {release}: {error}", f"mend that pin, {_BY_HAND}"
        ) from None
    wanted = [f"hydra-core=={version}"]
    if release <= Release.V1_0:
        wanted.append("setuptools<80")  # for pkg_resources, which these import without asking for it
    if release in (Release.V1_2, Release.V1_3):
        wanted.append("omegaconf<2.4")  # Hydra 1.2 would take 2.4, which reads some configs differently
    return wanted + [name + _plugin_versions(name, release) for name in names]


def _plugin_versions(name: str, release: Release) -> str:
    if release == Release.V1_0 and _AHEAD_OF_1_0.fullmatch(name):
        return "<1.1.5a0"
    return _PLUGIN_VERSIONS[release] if _OWN_PLUGIN.fullmatch(name) else ""


def _cache() -> Path:
    configured = os.environ.get("XDG_CACHE_HOME", "")
    return (
        (Path(configured) if os.path.isabs(configured) else Path.home() / ".cache")
        / "cfgkit"
        / "environments"
    )


def _python_in(environment: Path) -> str:
    return str(environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))


def _finished(pointer: Path) -> str | None:
    """The pointer names the environment, and is written last. Its Python may have been uninstalled since."""
    if not pointer.exists():
        return None
    python = _python_in(pointer.with_name(pointer.read_text()))
    return None if _error_of(python, "import hydra") else python


def _build(release: Release, requirements: list[str], pointer: Path) -> str:
    """Each attempt has a folder of its own, so that two at once cannot disturb each other."""
    pointer.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{pointer.stem}-", dir=pointer.parent))
    python = _python_in(folder)
    try:
        versions = _PYTHONS[release]
        remedy = f"install Python {versions[0]}, {_BY_HAND}"
        base = _installed_python(versions) or versions[0]  # given a number, uv downloads it
        _uv(
            folder,
            ["venv", "--python", base, str(folder)],
            f"cannot get a Python for Hydra {release}",
            remedy,
        )
        problem, remedy = f"cannot install {', '.join(requirements)}", f"check the network, {_BY_HAND}"
        _uv(
            folder,
            ["pip", "install", "--compile-bytecode", "--python", python, *requirements],
            problem,
            remedy,
        )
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
        raise CfgkitError("--verify auto needs uv", f"run `pip install uv`, {_BY_HAND}") from None


def _uv(folder: Path, arguments: list[str], problem: str, remedy: str) -> None:
    # Away from the project, whose own settings for uv may pin today's Hydra.
    command = [_uv_program(), "--quiet", "--color", "never", *arguments]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = re.sub(r"//[^/\s]+@", "//", " ".join(done.stderr.split()))  # an index's password
        raise CfgkitError(f"{problem}: {reason[:400]}", remedy)
