"""Against the real old releases. CFGKIT_OLD_HYDRAS names a folder with one environment for each."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cfgkit.legacy.model import reshaping
from tests.legacy.trees import Generator
from tests.migrate.tools import CONFIG, command, snapshot

EXAMPLE = Path(__file__).parents[2] / "examples" / "hydra_0_11"
TREES = {
    "0.11.3": {name.removeprefix("conf/"): text for name, text in CONFIG.items()},
    "1.0.7": {
        "config.yaml": "defaults:\n  - db: ???\n  - pair: ${defaults.0.db}_x\n    optional: true\nport: ${env:NO_PORT,80}\n",
        "db/a.yaml": "# @package _group_\nname: a\ntarget: lib.Db\nparams:\n  pool:\n    _target_: lib.Pool\n",
        "db/b.yaml": "# @package _group_\n_target_: lib.Db\nuser: ${env:DB_USER}${own:1e3}\n",
        "pair/a_x.yaml": "port: ${db.name}\n",
    },
    "1.1.2": {
        "config.yaml": "defaults:\n  - hydra/job_logging: disabled\n  - db: a\n  - _self_\nhome: ${env:HOME}\n",
        "db/a.yaml": "# @package _group_\n_target_: lib.Db\nparams:\n  pool:\n    _target_: lib.Pool\n",
        "db/b.yaml": "user: b\n",
    },
}


def old_python(release):
    python = Path(os.environ.get("CFGKIT_OLD_HYDRAS", "nowhere"), release, "bin", "python")
    if not python.exists():
        pytest.skip(f"no interpreter with Hydra {release}: set CFGKIT_OLD_HYDRAS, as .ci/run does")
    return python


def verify(capsys, project, release, *flags, dialect=None):
    dialect = dialect or "hydra-" + release.rpartition(".")[0]
    return command(capsys, project.root, "--from", dialect, "--verify", old_python(release), *flags)[:2]


@pytest.mark.parametrize(("release", "count"), [("0.11.3", 3), ("1.0.7", 3), ("1.1.2", 3)])
def test_a_right_conversion_is_proved_and_written(project, capsys, release, count):
    _, output = verify(capsys, project.write(TREES[release]), release, "--write")
    assert f"{count} of {count} compositions identical" in output
    assert "chdir: true" in project.read("config.yaml")


@pytest.mark.parametrize(
    ("release", "flags", "dialect", "difference"),
    [
        ("0.11.3", ["--skip", "packages"], None, "bonus: is gone"),
        ("0.11.3", ["--skip", "objects"], None, "opt: was an object"),
        ("1.0.7", ["--skip", "chdir"], None, "chdir: was True, is False"),
        ("1.1.2", [], "hydra-1.0", "0 of 3 compositions identical"),
    ],
)
def test_a_wrong_conversion_stops_the_write(project, capsys, release, flags, dialect, difference):
    before = snapshot(project.write(TREES[release]).root)
    code, output = verify(capsys, project, release, "--write", *flags, dialect=dialect)
    assert code == 2 and difference in output
    assert snapshot(project.root) == before


def test_equal_values_with_other_arguments_are_caught(project, capsys, monkeypatch):
    monkeypatch.setattr(reshaping.Model, "needs_recursive", lambda *_: False)
    _, output = verify(capsys, project.write(TREES["0.11.3"]), "0.11.3")
    assert "agent: its constructor got a config as `inner`, and would get a built object" in output


def test_no_object_is_built(project, capsys):
    project.write({"config.yaml": f"m:\n  class: os.mkdir\n  params:\n    path: {project.root}/built\n"})
    assert "1 of 1 compositions identical" in verify(capsys, project, "0.11.3")[1]
    assert not (project.root / "built").exists()


@pytest.mark.parametrize("seed", range(2))
def test_generated_trees_on_the_real_release(project, capsys, seed):
    project.write({name: text.encode() for name, text in Generator(seed).tree().items()})
    assert "2 of 2 compositions identical" in verify(capsys, project, "1.0.7")[1]


def test_the_example_prints_the_same_before_and_after(project):
    def launch(python):
        environment = {**os.environ, "PYTHON": str(python)}
        return subprocess.run(
            [project.root / "launch.sh"], env=environment, capture_output=True, text=True, check=True
        ).stdout

    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True)
    before = launch(old_python("0.11.3"))
    project.cfgkit("migrate", "--verify", old_python("0.11.3"), "--write")
    assert "curious won" in before and launch(sys.executable) == before
    assert not any("cfgkit" in project.read(name) for name in ("train.py", "conf/config.yaml"))
