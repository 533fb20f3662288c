import json
import re

import pytest

from tests.migrate.tools import APP, CONFIG, command, snapshot


@pytest.fixture
def old(project, monkeypatch):
    monkeypatch.chdir(project.write({**CONFIG, "app.py": APP}).root)
    return project


def test_diff_then_findings_then_summary_and_nothing_written(old, capsys):
    old.write(
        {
            "conf/extra/[b]\x1b.yaml": "a: [\n",
            "py2.py": "print 1\n",
            "conf/extra/latin.yaml": b"a: 1\nb: \xe9\n",
        }
    )
    before = snapshot(old.root)
    code, output, _ = command(capsys)
    order = r"-    lr: 1\n.*\nconf/extra/\[b\]\\x1b.yaml:2: unreadable: invalid YAML.*latin.yaml:2: .*UTF-8.*py2.py:1.*3 findings"
    assert code == 1 and re.search(order, output, re.DOTALL) and "\x1b" not in output
    assert snapshot(old.root) == before


def test_check_write_and_a_second_run(old, capsys):
    code, output, _ = command(capsys, "--check")
    assert code == 1 and "would change conf/config.yaml" in output and "@@" not in output
    assert command(capsys, "--write")[0] == 0
    code, output, _ = command(capsys, "--check")
    assert code == 0 and "Already modern" in output


def test_json_only_and_skip(old, capsys):
    def rules(*flags):
        report = json.loads(command(capsys, "--format", "json", *flags)[1])
        assert report["from"] == "hydra-0.11" and not report["written"]
        return {rule for change in report["changes"] for rule in change["rules"]}

    assert rules("--only", "packages,chdir") == {"packages", "chdir"}
    assert rules("--only", "recursive") == {"objects", "meta-keys", "recursive"}
    assert rules("--only", "objects,chdir", "--skip", "chdir", "--keep", "agent") == {"objects"}


def test_a_project_root_as_config_folder(project, capsys):
    foreign = {
        "environment.yml": "name: x\ndependencies: [a]\n",
        "labels.yaml": "cat: 1\n",
        "docs/site.yml": "title: x\n",
        ".github/workflows/ci.yml": "on: push\njobs: {}\n",
        "outputs/1/.hydra/config.yaml": "m: {cls: a.B}\n",
    }
    files = {
        "app.py": APP.replace("conf/", ""),
        "config.yaml": "defaults:\n  - data: a\n",
        "data/a.yaml": "x: 1\n",
    }
    assert command(capsys, project.write({**files, **foreign}).root, "--write")[0] == 0
    assert {name: project.read(name) for name in foreign} == foreign
    assert all(project.read(name) != text for name, text in files.items())


def test_a_primary_that_never_composed_does_not_block(old, capsys):
    old.write(
        {"conf/dead.yaml": "defaults:\n  - agent: gone\n", "conf/open.yaml": "defaults:\n  - agent: ???\n"}
    )
    code, output, _ = command(capsys, "--write")
    assert code == 1 and "conf/dead.yaml:1: compose:" in output and "open.yaml:1" not in output
    assert "_target_" in old.read("conf/agent/a.yaml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere: not a folder"),
        (["--only", "x"], "no rule `x`"),
        (["--verify", "no-such-python"], "is no program"),
        (["--verify", "false"], "cannot run Hydra"),
        (["--from", "returnn"], "cfgkit convert"),
        (["--overrides", "'"], "cannot be split"),
        (["--keep", "agnet"], "agnet: no config has such a mapping"),
        (["--object", "agent.params.lr"], "no config has such a mapping"),
    ],
)
def test_what_it_cannot_do(old, capsys, arguments, message):
    code, output, errors = command(capsys, *arguments)
    assert (code, output) == (2, "") and message in errors


def test_colour_only_where_wanted(old):
    assert (
        "\x1b[32m+"
        in old.cfgkit("migrate", env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}, code=1).stdout
    )
    assert "\x1b[3" not in old.cfgkit("migrate", env={"FORCE_COLOR": "1", "NO_COLOR": "1"}, code=1).stdout


def test_an_option_that_may_be_in_the_config_store(project, capsys):
    app = "from hydra.core.config_store import ConfigStore\n" + APP
    project.write({"app.py": app, "conf/config.yaml": "defaults:\n  - db: stored\n"})
    assert "in your ConfigStore" in command(capsys, project.root, "--from", "hydra-1.0")[1]


def test_no_room_for_the_staging_folder(project, capsys):
    project.write({**CONFIG, "app.py": APP, ".cfgkit-migration": ""})
    code, _, errors = command(capsys, project.root, "--write")
    assert code == 2 and "nothing was changed" in errors
