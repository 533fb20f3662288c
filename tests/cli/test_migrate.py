import gc
import json
import re
from pathlib import Path

import pytest

from cfgkit.migrate.edit.rules import config_path
from tests.migrate.tools import APP, CONFIG, command, main_app, migrate, snapshot


@pytest.fixture
def old(project, monkeypatch):
    monkeypatch.chdir(project.write({**CONFIG, "app.py": APP}).root)
    return project


def test_diff_then_findings_then_summary_and_nothing_written(old, capsys):
    old.write(
        {
            "conf/extra/[b]\x1b.yaml": "a: [\n",
            "py2.py": "import hydra\nprint hydra.main()\n",
            "conf/extra/latin.yaml": b"a: 1\nb: \xe9\n",
        }
    )
    before = snapshot(old.root)
    code, output, _ = command(capsys)
    order = r"-    lr: 1\n.*\nconf/extra/\[b\]\\x1b.yaml:2: unreadable: invalid YAML.*latin.yaml:2: .*UTF-8.*py2.py:2.*3 findings"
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
        return {rule for change in report["changes"] for rule in change["rules"]} - {"todo"}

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
    assert code == 0 and "do not compose on their own: conf/dead.yaml\n" in output
    assert "_target_" in old.read("conf/agent/a.yaml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere: not a folder"),
        (["--only", "x"], "no rule `x`"),
        (["--run", "true"], "needs the project's old environment"),
        (["--configs", ".."], "is no folder inside PATH"),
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


def test_an_option_that_is_missing_is_reported_unless_it_is_stored(project, capsys):
    project.write({"app.py": APP, "conf/config.yaml": "defaults:\n  - db: stored\n"})
    assert "conf/config.yaml:1: compose:" in command(capsys, project.root)[1]
    store = (
        "from hydra.core.config_store import ConfigStore\nConfigStore.instance().store('stored', {}, 'db')\n"
    )
    assert "0 findings" in command(capsys, project.write({"app.py": store + APP}).root)[1]


def test_no_room_for_the_staging_folder(project, capsys):
    project.write({**CONFIG, "app.py": APP, ".cfgkit-migration": ""})
    code, _, errors = command(capsys, project.root, "--write")
    assert code == 2 and "nothing was changed" in errors


def test_findings_stay_as_todos_until_removed_or_dismissed(old, capsys):
    old.write({"app.py": APP + "    send(cfg)\n    log(cfg)\n"})
    code, output, _ = command(capsys, "--write")
    noted = old.read("app.py")
    first, second = (
        n for n, line in enumerate(noted.splitlines(), 1) if line.endswith(("send(cfg)", "log(cfg)"))
    )
    assert code == 1 and "1 finding." in output
    assert f"app.py:{first}: out-of-sight" in output and f"Also at app.py:{second}" in output
    assert noted.count("# TODO(cfgkit): out-of-sight") == 2
    assert command(capsys, "--write")[0] == 1 and old.read("app.py") == noted
    code, output, _ = command(capsys, "--check")
    assert code == 1 and "out-of-sight" in output and "Already modern" not in output
    old.write(
        {
            "app.py": re.sub(r" *# TODO.*\n", "", noted, count=1).replace(
                "log(cfg)", "log(cfg)  # cfgkit: ignore"
            )
        }
    )
    assert command(capsys, "--check")[0] == 0


def test_a_dismissed_finding_gets_no_todo(old, capsys):
    old.write({"app.py": APP + "    send(cfg)  # cfgkit: ignore\n"})
    assert command(capsys, "--write")[0] == 0 and "TODO" not in old.read("app.py")


@pytest.mark.parametrize("obstacle", ["overlap", "link", "broken code"])
def test_an_obstacle_stops_the_write(old, capsys, monkeypatch, tmp_path, obstacle):
    if obstacle == "link":
        (tmp_path / "outside.yaml").write_text("m: {cls: a.B}\n")
        (old.root / "conf/extra/out.yaml").symlink_to(tmp_path / "outside.yaml")
    else:
        spans = [(0, 4), (2, 6)] if obstacle == "overlap" else [(0, 4)]
        monkeypatch.setattr(
            config_path, "_location", lambda app: [app.module.edit(*span, "(") for span in spans]
        )
    before = snapshot(old.root)
    code, output, _ = command(capsys, "--write")
    assert code == 2 and "Nothing was written" in output and snapshot(old.root) == before
    assert {"overlap": "two edits overlap", "link": "outside PATH"}.get(obstacle, "would be broken") in output


@pytest.mark.parametrize(
    ("files", "code", "last_line"),
    [
        ({}, 0, "Already modern: nothing to change."),
        ({"app.py": main_app("find(), 'config', version_base=None")}, 1, "Nothing to change, 1 finding."),
        ({"tool.py": "import hydra\nprint hydra.main()\n"}, 1, "Nothing to change, 1 finding."),
        ({"tool.py": "print 1\n"}, 0, "Already modern: nothing to change."),
        ({"app.py": "import hydra\nhydra.initialize('conf')\n"}, 0, "Nothing to change."),
    ],
)
def test_already_modern_only_where_that_is_known(project, capsys, files, code, last_line):
    project.write(
        {"app.py": main_app("'conf', 'config', version_base=None"), "conf/config.yaml": "a: 1\n", **files}
    )
    found, output, _ = command(capsys, project.root, "--check", "--to", "1.4")
    assert (found, output.splitlines()[-1]) == (code, last_line) and "Not checked:" in output


def test_ignored_files_are_left_unless_an_app_loads_them(old, capsys):
    old.write({".gitignore": "build/\nconf/extra/\n", "build/lib/app.py": APP, "._app.py": b"\0\5\x16\xff"})
    assert command(capsys, "--write")[0] == 0
    assert old.read("build/lib/app.py") == APP and "@package" in old.read("conf/extra/x.yaml")


def test_another_encoding_is_kept(old, capsys):
    old.write(
        {"app.py": ("# coding: latin-1\n" + APP + "    print('é', cfg.opt.params.lr)\n").encode("latin-1")}
    )
    assert (
        command(capsys, "--write")[0] == 0 and b"('\xe9', cfg.opt.lr)" in (old.root / "app.py").read_bytes()
    )


def test_the_library_leaves_the_garbage_collector_alone(old, monkeypatch):
    for name in ("disable", "freeze"):
        monkeypatch.setattr(gc, name, lambda: pytest.fail("only the command line may do that"))
    assert migrate(old) == []


def test_after_a_write_the_lines_are_those_of_the_written_files(project, capsys):
    above = "from omegaconf import OmegaConf"
    body = "OmegaConf.get_resolver('a')\ncfg.pretty()\nOmegaConf.is_none(cfg)"
    files = {
        "app.py": main_app("'conf/config.yml'", body, above),
        "conf/config.yml": "defaults: [db: a]\na: 1\na: 2\n",
    }
    root = project.write({**files, "conf/db/a.yaml": "b: 1\n"}).root
    report = json.loads(command(capsys, root, "--from", "hydra-0.11", "--write", "--format", "json")[1])
    lines = [
        Path(each["file"]).read_text().splitlines()[each["line"] - 1].strip() for each in report["findings"]
    ]
    assert lines == ["OmegaConf.get_resolver('a')", "OmegaConf.is_none(cfg)", "# a: 1"]


def test_a_missing_plugin_is_named_with_its_package(project, capsys):
    config = "defaults:\n  - _self_\n  - override hydra/sweeper: nevergrad\n"
    root = project.write({"app.py": main_app("'conf', 'config', '1.3'"), "conf/config.yaml": config}).root
    assert "pip install hydra-nevergrad-sweeper\n" in command(capsys, root)[1]
