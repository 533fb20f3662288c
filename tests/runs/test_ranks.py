import os
from pathlib import Path

import pytest

from tests.runs.tools import RUN, record_in, run_app, seen_in, start_waiting


def slurm(rank, step=0):
    return {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": str(step), "SLURM_NTASKS": "2", "SLURM_PROCID": str(rank)}


def by_port(rank, port=29500):
    return {"RANK": str(rank), "WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}


def test_two_slurm_launches_side_by_side(app):
    processes = {
        (step, rank): app.start("app.py", env=slurm(rank, step)) for rank in (1, 0) for step in (0, 1)
    }
    where = {key: seen_in(process.communicate()[0])[0]["dir"] for key, process in processes.items()}
    assert where[0, 0] == where[0, 1] != where[1, 0] == where[1, 1]
    assert sorted(os.listdir(f"{where[0, 0]}/log")) == ["app.log", "app.rank1.log"]
    assert record_in(where[0, 0])["pid"] == processes[0, 0].pid
    assert "attempts" not in os.listdir(where[0, 0])


def test_a_later_launch_on_the_same_port_does_not_join_the_earlier(app):
    stale = run_app(app, env=by_port(0))["dir"]  # its rank 1 never came
    error = app.python("app.py", RUN + "rank_timeout=0.2", env=by_port(1), code=1).stderr
    assert "rank 1 waited 0.2 s for rank 0" in error and "rank_timeout" in error
    _, directory = start_waiting(app, env=by_port(0))
    assert run_app(app, env=by_port(1))["dir"] == str(directory) != stale


def test_rank_0_passes_its_error_on(app):
    for rank in (0, 1):
        assert (
            "there is no run in"
            in app.python("app.py", RUN + "resume=latest", env=slurm(rank), code=1).stderr
        )


def test_tasks_that_are_jobs_of_their_own(app):
    assert run_app(app, RUN + "ranks=false", "lr=5", env=slurm(1))["name"] == "config_lr-5"
    run_app(app, env=slurm(0))
    assert "ranks=false" in app.python("app.py", "lr=5", env=slurm(1)).stdout


def test_a_rank_never_repeats_a_sweep(app):
    done = app.python("app.py", "-m", "lr=1,2", env=slurm(1), code=1)
    assert "rank 1 would repeat the whole sweep" in done.stderr and not seen_in(done.stdout)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_plain_helper(app, method):
    log = Path(
        run_app(
            app,
            "lr=2",
            then=f"p = multiprocessing.get_context({method!r}).Process(target=helper); p.start(); p.join()",
        )["log"]
    )
    assert "helper sees lr 2" in (log / "eval.log").read_text()
    assert "helper sees" not in (log / "app.log").read_text()


def test_a_helper_that_is_a_hydra_app(app):
    start = "subprocess.run([sys.executable, 'app.py', %r], env={**os.environ, 'THEN': ''}, check=True)"
    then = f"{start % (RUN + 'attach=true')}; {start % 'lr=9'}"
    parent, helper, independent = seen_in(app.python("app.py", env={"THEN": then, **slurm(0)}).stdout)
    assert parent["dir"] == helper["dir"] != independent["dir"]
    assert record_in(independent["dir"])["ranks"] == 1
    record = record_in(parent["dir"])
    assert run_app(app, RUN + "attach=outputs/config")["dir"] == parent["dir"]
    assert record_in(parent["dir"]) == record and len(list(Path(parent["log"]).glob("app.helper-*.log"))) == 2
    assert "no job started this process" in app.python("app.py", RUN + "attach=true", code=1).stderr
