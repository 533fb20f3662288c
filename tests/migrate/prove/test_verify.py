"""Against the real old releases. CFGKIT_OLD_HYDRAS names a folder with one environment for each."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cfgkit.legacy.model import reshaping
from cfgkit.migrate.edit import plan
from cfgkit.migrate.edit.config_changes import plan_configs
from tests.legacy.trees import Generator
from tests.migrate.prove.interpreters import stock_python
from tests.migrate.tools import APP, CONFIG, command, main_app, snapshot

EXAMPLE = Path(__file__).parents[3] / "examples" / "hydra_0_11"
TREES = {
    "0.11.3": {name.removeprefix("conf/"): text for name, text in CONFIG.items() if "conf/" in name},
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


def verify(capsys, project, release, *flags, dialect=None):
    dialect = dialect or "hydra-" + release.rpartition(".")[0]
    return command(capsys, project.root, "--from", dialect, "--verify", stock_python(release), *flags)[:2]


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


@pytest.mark.parametrize("release", ["1.0.7", "1.1.2"])
@pytest.mark.parametrize("listing", ["\n  - hydra/job_logging: disabled", " [hydra/job_logging: disabled]"])
def test_a_list_of_hydras_own_groups_keeps_its_files_values_under_an_append(
    project, capsys, release, listing
):
    project.write({"config.yaml": f"defaults:{listing}\nseed: 1\n", "db/a.yaml": "# @package db\nport: 1\n"})
    code, output = verify(capsys, project, release, "--write")
    assert code == 0 and "2 of 2 compositions identical" in output


def test_a_second_migration_from_the_same_release_changes_nothing(project, capsys):
    project.write({"config.yaml": "defaults:\n  - db: a\n", "db/a.yaml": "port: 1\n", "other.yaml": "a: 1\n"})
    verify(capsys, project, "0.11.3", "--write")
    before = snapshot(project.root)
    assert verify(capsys, project, "0.11.3", "--write")[0] == 0 and snapshot(project.root) == before
    project.write({"config.yaml": project.read("config.yaml").replace("db: a", "db: gone")})
    assert "did not compose before either" in verify(capsys, project, "0.11.3")[1]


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
    before = launch(stock_python("0.11.3"))
    project.cfgkit("migrate", "--verify", stock_python("0.11.3"), "--write")
    assert "curious won" in before and launch(sys.executable) == before
    assert not any("cfgkit" in project.read(name) for name in ("train.py", "conf/config.yaml"))


MODERN = {
    "app.py": main_app("'conf', 'config', version_base='1.1'"),
    "conf/config.yaml": "defaults:\n  - db: sql/c\n  - _self_\nlr: 1\nbroken: ${nowhere}\n",
    "conf/db/a.yaml": "# @package _group_\nport: 1\n",
    "conf/db/sql/c.yaml": "port: 2\n",
    "run.sh": "python app.py db=a lr=3 +seed=$SEED\n",
}


def test_hydra_1_3_with_the_apps_mode_and_command_lines(project, capsys):
    flags = ["--verify", stock_python("1.3"), "--verify-with", "db=sql/c db.port=9", "--format", "json"]
    report = json.loads(command(capsys, project.write(MODERN).root, *flags)[1])
    counts = {"compared": 5, "identical": 5, "never_composed": 0, "unreadable": 5}
    assert report["verified"].items() > counts.items()
    assert "2 of them from command lines" in " ".join(report["checked"]) and report["findings"] == []


def test_options_on_the_search_path_are_composed_too(project, capsys):
    config = "defaults:\n  - db: a\nhydra:\n  searchpath: [file://shared]\n"
    files = {
        "app.py": MODERN["app.py"],
        "conf/config.yaml": config,
        "shared/db/a.yaml": "a: 1\n",
        "shared/db/b.yaml": "a: 2\n",
    }
    assert (
        "3 of 3 compositions identical"
        in command(capsys, project.write(files).root, "--verify", stock_python("1.3"))[1]
    )


def test_nothing_compared_is_no_proof(project, capsys):
    project.write({**MODERN, "run.sh": ""})
    for name in ("a", "sql/c"):
        (project.root / f"conf/db/{name}.yaml").write_text("defaults: [gone]\n")
    before = snapshot(project.root)
    code, _, errors = command(capsys, project.root, "--verify", stock_python("1.3"), "--write")
    assert (
        code == 2 and "compared nothing" in errors and "gone" in errors and snapshot(project.root) == before
    )


def test_a_command_line_that_never_worked_is_refused(project, capsys):
    flags = ["--verify", stock_python("1.3"), "--verify-with", "typo=1"]
    code, _, errors = command(capsys, project.write(MODERN).root, *flags)
    assert code == 2 and "`typo=1` did not compose" in errors


@pytest.mark.parametrize(
    ("old", "new", "difference", "verifies"),
    [(b"port: 1", b"port: 7", "db.port: was 1, is 7", True), (b"- _self_", b"- gone", "now fails", True), (b"- _self_", b"- gone", "composed before, and now fails", False)],
)  # fmt: skip
def test_a_faulty_rule_is_caught(project, capsys, monkeypatch, old, new, difference, verifies):
    def faulty(*arguments):
        planned = plan_configs(*arguments)
        return planned._replace(
            changes=[each._replace(new=each.new.replace(old, new)) for each in planned.changes]
        )

    monkeypatch.setattr(plan, "plan_configs", faulty)
    before = snapshot(project.write(MODERN).root)
    code, output, _ = command(capsys, project.root, "--write", *["--verify", stock_python("1.3")] * verifies)
    assert code == 2 and difference in output and "5 of 5" not in output and snapshot(project.root) == before
    assert not re.search(r"(\d+) of \1 compositions", output)


def test_one_interpreter_verifies_the_apps_of_its_release(project, capsys):
    old = {f"old/{name}": text for name, text in {**CONFIG, "app.py": APP}.items()}
    output = command(capsys, project.write({**MODERN, **old}).root, "--verify", stock_python("0.11.3"))[1]
    assert "3 of 3 compositions identical" in output and re.search(
        r"another Hydra release: .*project/conf\n", output
    )


def test_what_proved_nothing_is_named(project, capsys):
    files = {
        "app.py": main_app("'conf', 'config', '1.3'"),
        "conf/config.yaml": "defaults: [db: a, _self_]\nout: ${nowhere}\n",
        "conf/db/a.yaml": "a: 1\n",
        "conf/db/b.yaml": "defaults: [gone]\n",
    }
    output = command(capsys, project.write(files).root, "--verify", stock_python("1.3"))[1]
    assert "1 composition that failed on the old Hydra too, such as:\n    `config db=b`: " in output
    assert "2 values that could not be read on the old Hydra either: out\n" in output


STORED = """
import hydra
from dataclasses import dataclass, field
from typing import Any, List
from hydra.core.config_store import ConfigStore
@dataclass
class Config:
    raw: Any = field(default_factory=lambda: [1, 2])
    sizes: List[%s] = "${raw}"
ConfigStore.instance().store(name="config", node=Config)
@hydra.main(config_path=None, config_name="config")
def main(cfg): pass
"""


@pytest.mark.parametrize(
    ("kind", "said"),
    [("int", "2 of 2 compositions identical"), ("str", "app.py:9: compose: sizes.0: was 1")],
)
def test_a_primary_config_that_is_in_no_file(project, capsys, kind, said):
    project.write({"app.py": STORED % kind, "run.sh": "python app.py 'raw=[3]'\n"})
    assert said in verify(capsys, project, "1.1.2", "--write")[1]
    assert ("chdir" in project.read("app.py")) == (kind == "int")


def test_a_difference_in_a_stored_primary_can_be_accepted(project, capsys):
    project.write({"app.py": (STORED % "str").replace("node=Config)", "node=Config)  # cfgkit: ignore")})
    assert verify(capsys, project, "1.1.2", "--write")[0] == 0
    assert "chdir" in project.read("app.py")
