"""All four capabilities, through the example, under Hydra's real launchers."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.runs.tools import listed, record_in

ROOT = Path(__file__).parents[2]
LAUNCHERS = {"basic": [], "joblib": ["hydra.launcher.n_jobs=2"], "submitit_local": []}


@pytest.fixture
def example(project):
    for folder in ("examples", "conf"):
        shutil.copytree(ROOT / folder, project.root / folder)
    # Submitit's workers find the app's modules as they would on a cluster.
    env = {"PYTHONPATH": str(project.root / "examples")}
    return lambda *arguments, **options: project.python("examples/train.py", *arguments, env=env, **options)


def test_the_example_trains_and_resumes(project, example):
    output = example("model.validation_ds.splits=[clean,shifted]").stdout
    scores = dict(re.findall(r"(\w+): accuracy (\S+)", output))
    assert list(scores) == ["clean", "shifted"] and float(scores["clean"]) > max(
        0.95, float(scores["shifted"])
    )
    [run] = listed(project)
    assert f"Saved in {run['dir']}" in output
    assert scores["clean"] in example("epochs=0", f"hydra.callbacks.run.resume='{run['dir']}'").stdout


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_sweep(project, example, launcher):
    launch = ["-m", "debug=quick", f"hydra/launcher={launcher}", *LAUNCHERS[launcher]]
    assert "2 of 2 jobs completed" in example(*launch, "model=mlp,linear", "model.network.lr=0.2").stdout
    for run in listed(project):
        assert run["result"] > 0.8 and record_in(run["dir"])["program"][1:] == ["examples/train.py"]
        assert "clean, noisy (monitored: clean)" in Path(run["dir"], "log/train.log").read_text()
        assert sorted(os.listdir(f"{run['dir']}/models")) == ["config.json", "weights.json"]
    assert "val_dl_idx: 5" in example(*launch, "model.validation_ds.val_dl_idx=0,5", code=1).stderr
    assert len(listed(project)) == 2  # not even the first job was started
    assert (
        "absent-package"
        in example(*launch, "hydra.callbacks.versions.require=[absent-package]", code=1).stderr
    )


SUBMITIT = ["app.py", "-m", "lr=1,2", "hydra/launcher=submitit_local"]


def test_submitits_tasks_share_their_jobs_directory(app):
    app.python(*SUBMITIT, "hydra.launcher.tasks_per_node=2")
    runs = listed(app)
    assert [
        (run["status"], record_in(run["dir"])["ranks"], record_in(run["dir"])["attempt"]) for run in runs
    ] == [("completed", 2, 1)] * 2
    assert sorted(os.listdir(f"{runs[0]['dir']}/log")) == ["app.log", "app.rank1.log"]


def test_submitits_signals_work_and_a_requeued_job_resumes(app):
    then = "import signal; os.kill(os.getpid(), signal.SIGTERM)\nif cfg.lr == 2 and not cfgkit.current_run().resumed: os.kill(os.getpid(), signal.SIGUSR2)"
    app.python(*SUBMITIT, env={"THEN": then})
    bypassed, requeued = (record_in(run["dir"]) for run in sorted(listed(app), key=lambda run: run["dir"]))
    assert (bypassed["status"], bypassed["attempt"], requeued["status"], requeued["attempt"]) == (
        "completed",
        1,
        "completed",
        2,
    )
    [earlier] = app.root.glob("outputs/*/2*/1_lr-2/attempts/1")
    assert (record_in(earlier)["status"], record_in(earlier)["signal"]) == ("interrupted", "SIGUSR2")
