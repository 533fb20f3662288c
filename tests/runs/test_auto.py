"""One command, repeated until the job is done."""

import subprocess
from pathlib import Path

import pytest

from cfgkit import current_run
from cfgkit.runs.query.listing import find_runs
from tests.runs.tools import CONFIG, RUN, make_app, record_in, run_app, seen_in

AUTO = RUN + "resume=auto"
CHECKPOINT = "ckpt: ${cfgkit.checkpoint:'*.ckpt'}\n"
TWO_EPOCHS = """
epoch = int(pathlib.Path(cfg.ckpt).stem) + 1 if cfg.ckpt else 0
(cfgkit.current_run().models / f"{epoch}.ckpt").write_text("weights")
assert epoch == 1
"""


@pytest.mark.parametrize("where", [RUN + "layout=parallel", "hydra.run.dir=mine/${now:%H-%M-%S-%f}"])
def test_a_run_starts_continues_and_is_done(app, where):
    make_app(app, CHECKPOINT + "workers: 0\nhydra: {callbacks: {run: {exclude: [workers]}}}")
    first = run_app(app, where, AUTO, then=TWO_EPOCHS, code=1)
    assert run_app(app, where, AUTO, "workers=2", then=TWO_EPOCHS) == {**first, "resumed": True} != first
    output = app.python("app.py", where, AUTO).stdout
    assert f"this run has already completed, in {first['dir']}" in output and not seen_in(output)
    assert record_in(first["dir"])["attempt"] == 2


def test_an_edited_config_is_another_experiment(app):
    first = run_app(app, AUTO)
    fixed = [AUTO, RUN + "timestamp=false", RUN + "name=fixed"]
    run_app(app, *fixed)
    app.write({"config.yaml": CONFIG.replace("lr: 1", "lr: 5")})
    output = app.python("app.py", AUTO).stdout
    assert seen_in(output)[0]["dir"] != first["dir"] and f"that of {first['dir']} (lr: 1 -> 5)" in output
    assert "holds a run of another program or config" in app.python("app.py", *fixed, code=1).stderr


def test_so_is_an_edited_file_that_the_config_loads(app, cli):
    make_app(app, "parts: ['${cfgkit.load:model.json}', '${cfgkit.load:absent.json}']")
    runs = [run_app(app.write({"model.json": f'{{"depth": {depth}}}'}), AUTO)["dir"] for depth in (1, 2)]
    assert runs[0] != runs[1] and f"completed, in {runs[1]}" in app.python("app.py", AUTO).stdout
    assert cli("prune", "--keep-last", "1") == "would delete 0 runs\n"
    assert "a variable or file that it reads, differs" in cli("diff", *runs, code=1)
    assert [row["differs"] for row in cli.rows("--seeds")] == [
        "(a variable or file that the config reads)"
    ] * 2


def test_without_a_run_there_is_no_checkpoint(app):
    assert "ckpt: null" in make_app(app, CHECKPOINT).python("app.py", "--cfg", "job", "--resolve").stdout
    assert current_run(required=False) is None and not (app.root / "outputs").exists()


@pytest.mark.parametrize("launcher", ["basic", "joblib"])
def test_a_sweep_skips_its_completed_jobs(app, launcher):
    first = seen_in(
        app.python("app.py", "-m", "lr=1,2", AUTO, env={"THEN": "assert cfg.lr == 1"}, code=1).stdout
    )
    launch = [f"hydra/launcher={launcher}", *(["hydra.launcher.n_jobs=2"] if launcher == "joblib" else [])]
    output = app.python("app.py", "-m", "lr=3,2,1", AUTO, *launch).stdout
    assert sorted((job["lr"], job["resumed"]) for job in seen_in(output)) == [(2, True), (3, False)]
    assert "3 of 3 jobs completed" in output and len(list(find_runs(app.root / "outputs"))) == 3
    assert [record_in(job["dir"])["attempt"] for job in first] == [1, 2]


def test_a_sweep_does_not_skip_a_job_whose_config_group_was_edited(app):
    app.write({"size/a.yaml": "n: 1", "size/b.yaml": "n: 2"}).python("app.py", "-m", "+size=a,b", AUTO)
    done = app.write({"size/b.yaml": "n: 3"}).python("app.py", "-m", "+size=a,b", AUTO, code=1)
    assert "1_size-b: holds a job that ran another config" in done.stderr and not seen_in(done.stdout)


def test_a_folder_that_the_app_names_by_number_is_not_resumed_with_other_values(app):
    own = "hydra.sweep.subdir=${hydra.job.num}"
    app.python("app.py", "-m", "lr=1,2", own)
    done = app.python("app.py", "-m", "lr=2,1", own, RUN + "resume=latest", code=1)
    assert "0: holds a job with another value of lr" in done.stderr and not seen_in(done.stdout)


def test_the_commands_for_a_sweeps_unfinished_jobs(app, cli):
    app.python("app.py", "-m", "lr=1,2,3", "data=y", env={"THEN": "if cfg.lr == 2: os._exit(9)"}, code=9)
    commands = cli("resume", "outputs/config_data-y_lr-sweep")
    seen = seen_in(subprocess.check_output(["sh", "-c", commands], text=True))
    assert [(Path(job["dir"]).name, job["resumed"]) for job in seen] == [("1_lr-2", True), ("2_lr-3", False)]
    assert cli("resume", "config_data-y_lr-sweep") == "cfgkit: 3 of 3 jobs completed\n"


def test_a_path_without_the_runs_overrides_warns(app):
    directory = run_app(app, "lr=2", "data=y")["dir"]
    output = app.python("app.py", "data=z", RUN + f"resume='{directory}'").stdout
    assert "overrides that this command lacks: lr=2\n" in output
    command = output.partition("and run:\n")[2].splitlines()[0]
    again = subprocess.check_output(["sh", "-c", command], cwd=app.root, text=True)
    assert (seen_in(again)[0]["dir"], seen_in(again)[0]["lr"]) == (directory, 2) and "lacks" not in again
