import csv
import io
import json
import os
import shutil
from pathlib import Path

import pytest

from cfgkit.cli import main
from tests.conftest import Project
from tests.runs.tools import RUN, make_app, record_in, run_app, start_waiting


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A sweep of four, a failed run, a run of plain Hydra and a damaged record."""
    project = make_app(Project(tmp_path_factory.mktemp("runs") / "project"))
    project.python("app.py", "-m", "lr=3,1", "seed=1,2", "data=y", env={"THEN": "cfg.lr += cfg.seed / 10"})
    run_app(project, "+new='=1+\x1b[31m[b]'", RUN + "name=bad", then="raise ValueError('no good')", code=1)
    project.python(
        "-c",
        "import hydra, cfgkit; hydra.main(**cfgkit.hydra_options())(lambda cfg: None)()",
        "+lr=7",
        "hydra.run.dir=outputs/plain",
        "hydra.job.name=old",
    )
    return project.write({"outputs/broken/run.json": '{"format": 1, "sta'}).root


@pytest.fixture
def runs(recorded, tmp_path, monkeypatch, capsys):
    shutil.copytree(recorded / "outputs", tmp_path / "outputs", symlinks=True)
    monkeypatch.chdir(tmp_path)

    def command(*arguments, code=0):
        assert main(["runs", *map(str, arguments)]) == code
        captured = capsys.readouterr()
        return captured.out + captured.err

    return command


def column(output, name):
    return [row[name] for row in json.loads(output)]


def test_the_table(runs, monkeypatch):
    lines = runs("list").splitlines()
    assert (
        lines[0].split() == ["name", "start", "duration", "status", "result", "overrides"] and len(lines) == 8
    )
    assert lines[-1].split()[:3] == ["broken", "damaged", "run.json:"]
    assert "ValueError: no good" in lines[5] and r"\x1b[31m[b]" in lines[5]
    assert (lines[6].split()[0], *lines[6].split()[-2:]) == ("old", "unknown", "+lr=7")
    assert runs("list", "--override", "lr=3").splitlines()[1].endswith("3.1     seed=1")
    monkeypatch.setenv("COLUMNS", "80")
    assert max(map(len, runs("list").splitlines())) <= 80


def test_filters_and_order(runs):
    assert column(runs("list", "--sort", "result", "--reverse", "--format", "json"), "result") == [
        3.2,
        3.1,
        1.2,
        1.1,
        None,
        None,
        None,
    ]
    assert column(runs("list", "--status", "failed", "--status", "unknown", "--format", "json"), "name") == [
        "bad",
        "old",
    ]
    assert column(runs("list", "--name", "*sweep", "--override", "seed=2", "--format", "json"), "result") == [
        3.2,
        1.2,
    ]


def test_no_cell_is_a_formula(runs):
    rows = list(csv.DictReader(io.StringIO(runs("list", "--format", "csv"))))
    assert rows[5]["overrides"] == "'+lr=7" and rows[0]["result"] == "3.1"
    assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) for row in rows for cell in row.values())


def test_seeds(runs):
    rows = json.loads(runs("list", "--seeds", "--sort", "result", "--format", "json"))
    assert [
        (row["name"], row["seeds"], round(row["mean"], 4), round(row["deviation"], 4)) for row in rows
    ] == [("config_data-y_lr-1", 2, 1.15, 0.0707), ("config_data-y_lr-3", 2, 3.15, 0.0707)]
    assert "no run has the result 'acc'" in runs("list", "--seeds", "--result", "acc", code=2)
    assert "3.15  0.07071" in runs("list", "--seeds")


@pytest.mark.parametrize(
    "content",
    [
        "[]",
        '{"format": 2}',
        '{"format": 1, "status": "failed", "overrides": 3}',
        '{"format": 1, "status": "failed", "started": 3}',
        "[" * 10**5,
    ],
    ids=len,
)
def test_any_damage_stops_nothing(runs, content):
    Path("outputs/broken/run.json").write_text(content)
    assert "damaged" in runs("list") and "damaged" in runs("show", "outputs/broken")
    assert "has no record of its command" in runs("resume", "outputs/broken", code=2)


def test_show_and_diff(runs):
    shown = runs("show", "outputs/bad")
    assert "status     failed" in shown and "Traceback" in shown and "\x1b" not in shown
    first, second = sorted(Path("outputs").glob("*sweep/latest/[03]*"))
    (second / "run.json").write_text(
        json.dumps({**record_in(second), "versions": {**record_in(second)["versions"], "new": "9"}})
    )
    assert runs("diff", first, second, code=1).splitlines() == [
        "config.lr: 3 -> 1",
        "config.seed: 1 -> 2",
        'versions.new: (absent) -> "9"',
    ]
    assert runs("diff", first, first / "run.json") == "same config, commit and versions\n"
    assert "config.lr: 3 -> 7" in runs("diff", first, "outputs/plain", code=1)
    assert "outputs/bad/2" in runs("show", "outputs/bda", code=2).splitlines()[1]


def test_prune_lists_first_and_spares_what_is_not_ours(runs):
    assert "nothing says which runs" in runs("prune", "--yes", code=2)
    assert runs("prune", "--older-than", "1h", "--yes") == "deleted 0 runs\n"
    assert runs("prune", "--status", "failed").endswith("would delete 1 run; add --yes\n")
    assert len(json.loads(runs("list", "--format", "json"))) == 7
    assert runs("prune", "--keep-last", "0", "--yes").endswith("deleted 5 runs\n")
    assert sorted(os.listdir("outputs")) == ["broken", "plain"]


def test_prune_spares_a_run_inside_a_run_and_a_sweeps_other_files(runs):
    [sweep] = Path("outputs").glob("*sweep/2*")
    (sweep / "summary.csv").write_text("mine")
    inner = Path("outputs/bad/latest/outputs/child").resolve()
    shutil.copytree(sweep / "0_lr-3_seed-1", inner)
    output = runs("prune", "--keep-last", "0", "--yes")
    assert f"another run stands inside it, in {inner}" in output and output.endswith("deleted 4 runs\n")
    assert (sweep / "summary.csv").exists() and (inner / "run.json").exists()


def test_a_killed_run_is_as_old_as_its_files(runs):
    directory = Path("outputs/bad/latest")
    killed = {"status": "running", "started": "2001-01-01T00:00:00+00:00", "ended": None}
    (directory / "run.json").write_text(json.dumps({**record_in(directory), **killed}))
    assert runs("prune", "--older-than", "7d") == "would delete 0 runs\n"
    for file in directory.resolve().rglob("*"):
        os.utime(file, (10**9, 10**9))
    assert runs("prune", "--older-than", "7d").endswith("would delete 1 run; add --yes\n")


def test_prune_takes_the_parallel_trees_and_mends_latest(project):
    make_app(project, "hydra: {callbacks: {run: {layout: parallel}}}")
    old, kept, failed = (run_app(project, then=then, code=None) for then in ("", "", "1 / 0"))
    project.write({"elsewhere/precious": ""})
    Path(old["models"], "link").symlink_to(project.root / "elsewhere")
    project.cfgkit("runs", "prune", "--status", "failed", "--yes")
    project.cfgkit("runs", "prune", "--keep-last", "1", "--yes")
    for kind in ("models", "log", "web"):
        assert not os.path.exists(old[kind]) and not os.path.exists(failed[kind])
        assert str(Path(kept[kind]).with_name("latest").resolve()) == kept[kind]
    (project.root / "outputs/web").rename(project.root / "elsewhere/web")
    (project.root / "outputs/web").symlink_to(project.root / "elsewhere/web")
    assert "a link leads to a part of it" in project.cfgkit("runs", "prune", "--name", "*", "--yes").stdout
    assert os.path.isdir(kept["web"]) and (project.root / "elsewhere/precious").exists()


def test_prune_spares_live_runs_links_and_shared_directories(project):
    make_app(project).write({"outputs/notes/mine.txt": "x"})
    _, live = start_waiting(project)
    outside = run_app(project, RUN + "root=elsewhere")["dir"]
    (project.root / "outputs/link").symlink_to(project.root / "elsewhere")
    run_app(project, "hydra.run.dir=outputs/notes")
    output = project.cfgkit("runs", "prune", "--keep-last", "0", "--yes").stdout
    assert "may be alive" in output and "held other files" in output and output.endswith("deleted 0 runs\n")
    assert live.is_dir() and os.path.isdir(outside) and project.read("outputs/notes/mine.txt") == "x"
