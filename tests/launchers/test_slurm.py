import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.runs.tools import listed, record_in, seen_in

pytestmark = pytest.mark.skipif(
    not shutil.which("sbatch") or os.geteuid(), reason="needs SLURM, and root to start it"
)
REQUEUED_ONCE = """
run, rank = cfgkit.current_run(), os.environ["SLURM_PROCID"]
(run.web / f"{run.id}-{rank}-{run.resumed}").touch()
while not run.resumed:
    if rank == "0" and len(os.listdir(run.web)) == 2:
        subprocess.run(["scontrol", "requeue", os.environ["SLURM_JOB_ID"]])
        time.sleep(60)
    time.sleep(0.1)
"""


def on_the_cluster(app, *command, then):
    script = Path(__file__).with_name("one_node_slurm.sh")
    start = 'ip link set lo up && exec bash "$@"'  # SLURM needs the real root, and not a user namespace's
    return app.python(
        "--net", "sh", "-c", start, "sh", script, *command, python="unshare", env={"THEN": then}
    )


def test_srun_and_a_requeue(app):
    app.write({"job.sh": f"#!/bin/sh\nsrun {shlex.quote(sys.executable)} app.py\n"})
    options = ["--wait", "--requeue", "-n2", "--open-mode=append", "-o", "job.out"]
    on_the_cluster(app, "sbatch", *options, "job.sh", then=REQUEUED_ONCE)
    [run] = listed(app)
    assert [each["dir"] for each in seen_in(app.read("job.out"))] == [run["dir"]] * 4
    first, last = record_in(f"{run['dir']}/attempts/1"), record_in(run["dir"])
    assert (first["status"], last["status"], last["ranks"], last["scheduler"]["restarts"]) == (
        "interrupted",
        "completed",
        2,
        1,
    )
    assert sorted(os.listdir(f"{run['dir']}/web")) == [
        f"{last['id']}-{rank}-{resumed}" for rank in "01" for resumed in (False, True)
    ]


def test_a_sweep_through_submitit(app):
    then = "import subprocess\nif cfg.lr == 2 and not cfgkit.current_run().resumed: subprocess.run(['scontrol', 'requeue', os.environ['SLURM_ARRAY_JOB_ID'] + '_1']); os.kill(os.getpid(), 9)"
    launcher = ["hydra/launcher=submitit_slurm", "hydra.launcher.timeout_min=5"]
    on_the_cluster(app, sys.executable, "app.py", "-m", "lr=1,2", *launcher, then=then)
    records = [record_in(run["dir"]) for run in sorted(listed(app), key=lambda run: run["dir"])]
    assert [(each["status"], each["result"], each["attempt"]) for each in records] == [
        ("completed", 1, 1),
        ("completed", 2, 2),
    ]
