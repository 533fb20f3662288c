"""What plain `--write` proves, with environments that it builds itself."""

import json
import re

import pytest

from tests.migrate.tools import command, main_app, snapshot

SCHEMA = """
from dataclasses import dataclass, field
from typing import Any, List
from hydra.core.config_store import ConfigStore

@dataclass
class Top:
    devices: Any = field(default_factory=lambda: [0, 1])
    names: List[str] = "${devices}"

ConfigStore.instance().store(name="top", node=Top)
"""
OPTUNA = "defaults: [override hydra/sweeper: optuna, _self_]\nn: 1\nhydra:\n  sweeper:\n    %s\n"


def written(capsys, project, config, *flags, script="", above="", base="'1.2'"):
    app = main_app(f"'conf', 'config', {base}", above=above)
    project.write({"app.py": app, "conf/config.yaml": config, "run.sh": script})
    code, output, errors = command(capsys, project.root, "--write", *flags, proves=True)
    return code, output + errors


@pytest.mark.parametrize(
    ("config", "script", "above", "place", "difference"),
    [
        ("a: 1\nb: ${oc.env:NOT_SET,???}\n", "", "", "conf/config.yaml:2", "b: was '???', is "),
        ("n: 1\n", "cd .\npython app.py -m 'n=range(0,0.9,0.3)'\n", "", "run.sh:2", "the sweep gave `n` 0.0, 0.3, 0.6, 0.89"),
        ("w: {1: a}\n", "python app.py ++w.1=b\n", "", "run.sh:1", "w.1: was 'a', is 'b'"),
        ("defaults: [top, _self_]\n", "", SCHEMA, "conf/config.yaml:1", "names.0: was 0, is '0'"),
    ],
)  # fmt: skip
def test_a_difference_stops_the_write_until_it_is_accepted(
    project, capsys, config, script, above, place, difference
):
    code, said = written(capsys, project, config, script=script, above=above)
    assert code == 2 and f"{place}: compose: {difference}" in said and "'1.2'" in project.read("app.py")
    file, line = place.split(":")
    lines = project.read(file).splitlines()
    lines[int(line) - 1] += "  # cfgkit: ignore"
    project.write({file: ("\n".join(lines) + "\n").encode()})
    code, output, _ = command(capsys, project.root, "--write", proves=True)
    assert code == 0 and "Accepted with" in output and "'1.3'" in project.read("app.py")


@pytest.mark.parametrize(
    ("config", "flags", "finding"),
    [
        ("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}\n", ["--skip", "merge-order"], "2: compose: the keys of this mapping"),
        ("hydra: {job: {env_set: {K: '${oc.env:HOME}'}}}\n", ["--skip", "job-settings"], "1: compose: Hydra 1.4 saves"),
        ("defaults:\n  - override hydra/job_logging: colorlog\n", [], "2: compose: the log file was app.log, and is now RUN/app.log"),
    ],
)  # fmt: skip
def test_other_differences_are_findings(project, capsys, config, flags, finding):
    code, said = written(capsys, project, config, *flags)
    assert (
        code == 1
        and "1 finding." in said
        and re.sub(r"^\d+", "", finding) in said
        and "'1.3'" in project.read("app.py")
    )


def test_a_launchers_defaults_and_a_mandatory_directory(project, capsys):
    config = "defaults:\n  - hydra/launcher: submitit_local\nhydra:\n  run:\n    dir: ???\n"
    code, said = written(capsys, project, config, "--from", "hydra-1.0", base="")
    assert (
        code == 1
        and "2 findings" in said
        and "mem_gb was 4 and is None" in said
        and "folder named `None`" in said
    )


def test_a_sweep_in_a_script_is_expanded(project, capsys):
    project.write({"conf/net/a.yaml": "w: 1\n", "conf/net/b.yaml": "w: 2\n"})
    said = written(
        capsys, project, "defaults: [net: a]\n", "--format", "json", script="python app.py net=a,b -m\n"
    )[1]
    report, _ = json.JSONDecoder().raw_decode(said)
    assert report["verified"]["old_errors"] == [] and "1 of them from command lines" in str(report["checked"])


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ("search_space: {n: {type: int, low: 1, high: 3}}", None),
        ("search_space: {n: {type: int, low: 2, high: 8, step: 2}}", None),
        ("search_space: {n: {type: float, low: 0, high: 0.5, step: 0.25}}", None),
        ("params: {n: 'range(1, 3)'}", "sweep-params"),
    ],
)
def test_optuna_draws_the_same(project, capsys, entry, rule):
    if rule:
        assert (
            "the sweep gave `n` 1 to 3, and now gives it 1 to 2"
            in written(capsys, project, OPTUNA % entry, "--skip", rule)[1]
        )
    code, said = written(capsys, project, OPTUNA % entry)
    assert code == 0 and "1 of 1 compositions identical" in said


def test_with_no_proof_to_be_had_it_writes_and_says_so(project, capsys, tmp_path, monkeypatch):
    for name, value in {
        "XDG_CACHE_HOME": tmp_path / "c",
        "UV_CACHE_DIR": tmp_path / "uv",
        "UV_OFFLINE": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    project.write({"app.py": main_app(), "conf/config.yaml": "a: 1\n"})
    before, flags = snapshot(project.root), (project.root, "--write", "--from", "hydra-1.0")
    assert command(capsys, *flags, "--verify", "auto")[0] == 2 and snapshot(project.root) == before
    code, output, _ = command(capsys, *flags, proves=True)
    assert code == 0 and "Nothing was proven: cannot install hydra-core==1.0.*" in output.splitlines()[-1]
    assert snapshot(project.root) != before


def test_no_secret_is_printed(project, capsys, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "4815162342")
    config = "login: ${env:DB_PASSWORD}\napi_key: hunter2\ndefaults: [db: a]\n"
    project.write({"conf/db/a.yaml": "# @package _global_\napi_key: hunter3\n"})
    said = written(capsys, project, config, "--from", "hydra-1.0", "--skip", "defaults-self", base="")[1]
    assert "<$DB_PASSWORD>" in said and "api_key: was '***'" in said and not re.search("4815|hunter", said)


def test_all_that_did_not_compose_can_be_seen(project, capsys):
    said = written(capsys, project, "a: 1\n", script="".join(f"python app.py typo{n}=1\n" for n in range(5)))[
        1
    ]
    with open(re.search(r"All are in (.*)", said)[1]) as whole:
        assert whole.read().count("config typo") == 5


def test_what_only_code_stores_has_a_stand_in(project, capsys):
    above = "from hydra.core.config_store import ConfigStore\nfor name in find(): ConfigStore.instance().store(name, build(), 'task')"
    said = written(
        capsys, project, "defaults: [task: a]\n", script="python app.py task=b task.x=1\n", above=above
    )[1]
    assert "2 of 2 compositions identical" in said and "In 2 compositions, empty configs stood in" in said


def test_a_difference_at_the_end_of_a_long_list(project, capsys):
    config = "names: [" + "a, " * 300 + "1_e3]\n"
    flags = ("--from", "hydra-1.1", "--skip", "number-underscores")
    code, said = written(capsys, project, config, *flags, base="")
    assert code == 2 and "compose: names.200: was" in said


@pytest.mark.parametrize(("beside", "code"), [("depth: 2", 1), ("width: 2", 2)])
def test_params_that_only_some_selections_give_a_class_are_compared_where_they_land(
    project, capsys, beside, code
):
    project.write(
        {
            "train.yaml": "defaults:\n  - robot: arm\nmodel:\n  class: torch.nn.Linear\n  params: {bias: true}\n",
            "plot.yaml": f"defaults:\n  - robot: arm\nmodel:\n  {beside}\n",
            "robot/arm.yaml": "model:\n  params:\n    width: 4\n",
        }
    )
    exit_code, output, errors = command(capsys, project.root, "--from", "hydra-0.11", "--write", proves=True)
    assert "only some selections give it a class" in output + errors
    assert (exit_code, "compose: model.width: was 2, is 4" in output + errors) == (code, code == 2)


def test_a_config_that_starts_no_job_has_no_log_file_to_move(project, capsys):
    program = "from hydra import compose, initialize\nwith initialize('conf'):\n    compose('config')\n"
    project.write({"read.py": program, "conf/config.yaml": "n: 1\n"})
    code, output, _ = command(capsys, project.root, "--from", "hydra-1.1", "--write", proves=True)
    assert code == 0 and "1 of 1 compositions identical" in output and "log file" not in output
