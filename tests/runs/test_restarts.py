"""What launchers put into the environment. tests/with_torch and tests/launchers run the real ones."""

from pathlib import Path

import pytest

from cfgkit.runs.process import nodes
from cfgkit.runs.process.ranks import find_launch, find_torchrun
from tests.runs.stored import edit
from tests.runs.tools import record_in

BATCH = {"SLURM_JOB_ID": "7", "SLURM_PROCID": "0", "SLURM_NTASKS": "4"}
NODE = {"NODE_RANK": "1", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "1"}
MPI = {"OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "8", "PMIX_NAMESPACE": "a"}


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        (BATCH, None),
        ({**BATCH, "SLURM_STEP_ID": "4294967290"}, None),
        ({**BATCH, "SLURM_STEP_ID": "0"}, ("rank", 0, 4)),
        ({**BATCH, "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1"}, None),
        ({**BATCH, "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1", **NODE}, ("node", 1, None)),
        ({**BATCH, **NODE}, ("node", 1, None)),
        ({**BATCH, "SLURM_STEP_ID": "0", **MPI}, ("rank", 3, 8)),
        ({**MPI, "RANK": "5", "WORLD_SIZE": "16"}, ("rank", 5, 16)),
    ],
)
def test_which_launch_a_process_is_of(env, expected):
    launch = find_launch(env)
    assert (launch and (launch.unit, launch.rank, launch.size)) == expected


def torchrun(agent, restarts=0, size=2):
    return {
        "TORCHELASTIC_RUN_ID": "none",
        "TORCHELASTIC_RESTART_COUNT": str(restarts),
        "TORCHELASTIC_ERROR_FILE": agent and f"/tmp/{agent}/attempt_{restarts}/0/error.json",
        "WORLD_SIZE": str(size),
        "GROUP_WORLD_SIZE": str(size),
    }


@pytest.fixture
def start(store):
    """Rank 0's part of a start, which gives the run's directory."""
    return lambda env, status="failed", **more: Path(
        store.add(env=env, status=status, settings={"rank_timeout": 0.5}, **more)
    )


def test_a_restart_finds_its_own_run_and_no_other(start):
    earlier = [start(torchrun("a"), "completed"), start(torchrun("b"))]
    own, later = start(torchrun("c")), start(torchrun("d"))
    assert len({*earlier, own, later}) == 4
    assert start(torchrun("c", restarts=1)) == start(torchrun("c", restarts=1, size=3), "completed") == own
    assert start(torchrun("c", restarts=1, size=3)) != own  # a script's second command
    assert start(torchrun("e", restarts=1)) not in (*earlier, own, later)
    assert start(torchrun("d", restarts=1), script="/eval.py") != later


def test_without_a_log_folder_a_restart_takes_the_last_unfinished_run(start):
    start(torchrun(""), "completed")
    first, own = start(torchrun("")), start(torchrun(""))
    assert start(torchrun("", restarts=1)) == own != first


def test_a_node_that_was_not_rank_0_finds_the_run(start, store):
    own = start(torchrun("a"))
    edit(own, status="running", host="node9")
    nodes.note_part(own, find_torchrun(torchrun("b")).agent)
    assert start(torchrun("b", size=1)) == own
    nodes.greet(store.root, find_torchrun(torchrun("b")))
    assert start(torchrun("joined")) == own


def test_a_requeued_script_that_runs_one_command_for_several_configs(start):
    requeued = {**BATCH, "SLURM_RESTART_COUNT": "1"}
    done, cut_off = start(BATCH, "completed", config={"fold": 1}), start(BATCH, config={"fold": 2})
    assert start(requeued, config={"fold": 2}) == cut_off
    assert start(requeued, "completed", config={"fold": 3}) not in (done, cut_off)
    assert start({**BATCH, "SLURM_RESTART_COUNT": "2"}, config={"fold": 2, "edited": True}) == cut_off


def test_a_requeue_after_a_restart_of_torchrun(start):
    own = start({**BATCH, **torchrun("a", size=1)})
    assert start({**BATCH, **torchrun("a", restarts=1, size=1)}) == own
    assert start({**BATCH, **torchrun("b", size=1), "SLURM_RESTART_COUNT": "1"}) == own
    assert record_in(own)["scheduler"]["restarts"] == 1
