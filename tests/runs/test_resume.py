import json
import subprocess
from pathlib import Path

import pytest

from cfgkit.runs.query.listing import find_runs
from tests.runs.tools import RUN, record_in, run_app, seen_in, start_waiting

LATEST = RUN + "resume=latest"


@pytest.mark.parametrize("layout", ["nested", "parallel"])
def test_every_attempt_is_kept(app, layout):
    settings = [RUN + "name=n", RUN + f"layout={layout}"]
    run_app(app, *settings)
    first = run_app(app, *settings, "lr=2", then="1 / 0", code=1)
    second = run_app(app, *settings, "lr=3", LATEST)
    third = run_app(app, "lr=4", RUN + f"resume='{first['dir']}'")
    assert (first["resumed"], second["resumed"], third["resumed"], third["name"]) == (False, True, True, "n")
    assert first["models"] == second["models"] == third["models"] == third["out"]
    directory = Path(first["dir"])
    for number, lr, status in ((1, 2, "failed"), (2, 3, "completed")):
        attempt = directory / f"attempts/{number}"
        assert (record_in(attempt)["status"], record_in(attempt)["attempt"]) == (status, number)
        assert (attempt / ".hydra/overrides.yaml").read_text() == f"- lr={lr}\n"
        assert json.loads((attempt / "config.json").read_text())["lr"] == lr
    log = Path(first["log"], "app.log").read_text()
    assert log.count("hello") == 3 and "changed since the last attempt: lr: 3 -> 4" in log


def test_a_run_that_is_not_there(app):
    for lr in ("lr=0.1", "data=quite-another"):
        run_app(app, lr)
    error = app.python("app.py", "lr=0.2", LATEST, code=1).stderr.splitlines()
    assert "there is no run in" in error[0] and "changed override" in error[0]
    assert error[1].startswith("  outputs/config_lr-0.1/2") and len(error) == 3
    assert not (app.root / "outputs/config_lr-0.2").exists()


def test_a_live_run_is_refused_and_a_killed_one_is_not(app):
    process, directory = start_waiting(app)
    assert (
        f"is still alive, in process {process.pid}"
        in app.python("app.py", LATEST, RUN + "force=true", code=1).stderr
    )
    process.kill()
    process.wait()
    assert run_app(app, LATEST)["dir"] == str(directory)


def on_another_host(directory):
    Path(directory, "run.json").write_text(
        json.dumps({**record_in(directory), "status": "running", "host": "node9"})
    )


def test_a_run_on_another_host_may_be_alive(app):
    directory = run_app(app)["dir"]
    on_another_host(directory)
    assert "on node9; if you know that it has ended, add" in app.python("app.py", LATEST, code=1).stderr
    assert run_app(app, LATEST, RUN + "force=true")["dir"] == directory


def test_a_requeued_job_finds_its_own_directory(app):
    own, other = (run_app(app, env={"SLURM_JOB_ID": job})["dir"] for job in "78")
    on_another_host(own)
    again = run_app(app, env={"SLURM_JOB_ID": "7", "SLURM_RESTART_COUNT": "1"})
    assert (again["dir"], again["resumed"]) == (own, True)
    later_step = run_app(app, env={"SLURM_JOB_ID": "7", "SLURM_RESTART_COUNT": "1"})
    assert later_step["dir"] not in (own, other)


def test_a_requeued_job_finds_the_apps_own_timestamped_directory(app):
    own = "hydra.run.dir=mine/${now:%H-%M-%S-%f}"
    first = run_app(app, own, env={"SLURM_JOB_ID": "7"})
    again = run_app(app, own, env={"SLURM_JOB_ID": "7", "SLURM_RESTART_COUNT": "1"})
    assert again == {**first, "resumed": True}


def test_runs_that_only_share_a_default_name_stay_apart(app):
    encoder, _ = (run_app(app, f"+{part}.lr=1")["dir"] for part in ("encoder", "decoder"))
    assert run_app(app, "+encoder.lr=1", LATEST)["dir"] == encoder
    run_app(app, "+encoder.lr=2", RUN + "timestamp=false")
    error = app.python("app.py", "+decoder.lr=2", RUN + "timestamp=false", code=1).stderr
    assert "overrode other keys (encoder.lr)" in error


def test_a_sweep_resumes(app):
    first, second = (seen_in(app.python("app.py", "-m", "lr=1,2", *more).stdout) for more in ([], [LATEST]))
    assert second == [{**job, "resumed": True} for job in first]
    assert Path(first[1]["dir"], "attempts/1/.hydra/overrides.yaml").read_text() == "- lr=2\n"
    assert len(list(find_runs(app.root / "outputs"))) == 2


@pytest.mark.parametrize("arguments", [["lr=2"], ["-m", "lr=1,2"]])
def test_the_printed_command_resumes(app, arguments):
    done = app.python("app.py", "-cn", "config", *arguments, 'data="it\'s a, b"', RUN + r"root='o,u=t \'$x'")
    before = seen_in(done.stdout)[-1]
    command = app.cfgkit("runs", "resume", before["dir"]).stdout
    assert seen_in(subprocess.check_output(["sh", "-c", command], cwd="/", text=True)) == [
        {**before, "resumed": True}
    ]
    assert app.cfgkit("runs", "resume", before["dir"]).stdout.count("resume=") == 1
