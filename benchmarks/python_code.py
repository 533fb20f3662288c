"""How fast `cfgkit migrate` reads Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import Work, child_seconds, ratio
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan


def against_django_upgrade(project: Path) -> float | None:
    """Both read every Python file of a copy of the project. None without django-upgrade."""
    if not find_spec("django_upgrade"):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(
            project, Path(scratch, "project"), symlinks=True, ignore=shutil.ignore_patterns(".git")
        )
        files = [str(path) for path in copy.rglob("*.py")]

        def tool(*arguments: str) -> Work:
            return lambda: subprocess.run([sys.executable, "-m", *arguments], cwd=copy, capture_output=True)

        theirs = tool("django_upgrade", "--target-version", "5.0", *files)
        return ratio(tool("cfgkit", "migrate", "--check"), theirs, 7, child_seconds)


def methods_of_one_name(root: Path, count: int) -> Work:
    """Each method hands the config to the method of that name on an object whose class is unknown."""
    method = (
        "class Part{0}:\n    def build(self, cfg, other):\n        other.build(cfg, cfg.net.params.width)\n"
    )
    app = 'import hydra\n@hydra.main("conf", "config")\ndef main(cfg):\n    Part0().build(cfg, None)\n'
    code = "".join(map(method.format, range(count))) + app
    inputs.write(root, {"app.py": code, "conf/config.yaml": "net: {target: a.B, params: {width: 1}}\n"})
    return lambda: Plan(Project(root, MigrateOptions(Settings("hydra-1.0"))))


def ring_of_functions(root: Path, count: int) -> Work:
    """Each reads a key that moves, and hands the config to the next. The last hands it to the first."""
    function = "def step{0}(cfg):\n    print(cfg.net.params.width)\n    step{1}(cfg)\n"
    code = "".join(function.format(index, (index + 1) % count) for index in range(count))
    app = 'import hydra\n@hydra.main("conf", "config")\ndef main(cfg):\n    step0(cfg)\n'
    inputs.write(root, {"app.py": code + app, "conf/config.yaml": "net: {target: a.B, params: {width: 1}}\n"})
    return lambda: Plan(Project(root, MigrateOptions(Settings("hydra-1.0"))))


def peak_megabytes(project: Path) -> float:
    command = [sys.executable, "-m", "cfgkit", "migrate", str(project), "--check"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1024
