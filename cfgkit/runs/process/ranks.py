"""What the environment says about this process: its rank in a launch, and the scheduler's job."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from cfgkit.runs.directory.names import digest

# SLURM gives step numbers from here on to the batch script and to the shell of `salloc`.
_FIRST_SPECIAL_STEP = 0xFFFFFFF0


class RankLaunch(NamedTuple):
    """Processes that were started together, and belong in one directory."""

    key: str  # the same for all of them
    unique: bool  # no other launch, earlier or later, has this key
    rank: int
    size: int | None
    unit: str = "rank"


class Torchrun(NamedTuple):
    """What torchrun tells a worker about its launch."""

    run_id: str
    agent: str  # stands for this node's torchrun process; empty if there is no telling
    restarts: int
    nodes: int
    meeting: str  # the same on all nodes, until the workers are started again
    round: str  # changes with a restart, whatever its cause


class SchedulerJob(NamedTuple):
    """A job that keeps its identity when it is started again."""

    id: str
    restarts: int
    torchrun: Torchrun | None = None

    @property
    def has_own_id(self) -> bool:
        """Unrelated torchrun launches can have one id."""
        return not self.id.startswith("torchrun:")

    @property
    def may_be_restart(self) -> bool:
        return bool(self.restarts or self.torchrun)

    def for_record(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"id": self.id, "restarts": self.restarts}
        if self.torchrun:
            kept = ("run_id", "agent", "restarts", "round")
            fields["torchrun"] = {name: getattr(self.torchrun, name) for name in kept}
        return fields


def _number(env: Mapping[str, str], *names: str) -> int | None:
    return next((int(env[name]) for name in names if env.get(name, "").isdecimal()), None)


def _key(env: Mapping[str, str], *names: str) -> str:
    return " ".join(env.get(name, "") for name in names)


def _agent_folder(env: Mapping[str, str]) -> str:
    """The log folder of this node's torchrun. Its name is random, and it lasts through restarts."""
    return env.get("TORCHELASTIC_ERROR_FILE", "").rpartition(f"{os.sep}attempt_")[0]


def find_launch(env: Mapping[str, str]) -> RankLaunch | None:
    """None for a process on its own. The innermost launcher decides, as with torchrun under srun."""
    for find in (_torch_launch, _mpi_launch, _submitit_launch, _slurm_launch):
        if launch := find(env):
            if launch.size != 1:
                return launch
            break
    # One task on each node, which then starts that node's other ranks, as Lightning does.
    node = _number(env, "NODE_RANK")
    if node is not None and "MASTER_ADDR" in env and "LOCAL_RANK" not in env:
        return RankLaunch(f"nodes {_key(env, 'MASTER_ADDR', 'MASTER_PORT')}", False, node, None, "node")
    return None


def _torch_launch(env: Mapping[str, str]) -> RankLaunch | None:
    rank, size = _number(env, "RANK"), _number(env, "WORLD_SIZE")
    if rank is None or size is None:
        return None
    key = f"torch {_key(env, 'MASTER_ADDR', 'MASTER_PORT', 'WORLD_SIZE', 'TORCHELASTIC_RUN_ID')}"
    # Each node has its own folder and restart count, so they serve only a launch on one node.
    if env.get("LOCAL_WORLD_SIZE") == env.get("WORLD_SIZE") and (folder := _agent_folder(env)):
        return RankLaunch(f"{key} {folder} {env.get('TORCHELASTIC_RESTART_COUNT')}", True, rank, size)
    return RankLaunch(key, False, rank, size)


def _mpi_launch(env: Mapping[str, str]) -> RankLaunch | None:
    if (rank := _number(env, "OMPI_COMM_WORLD_RANK")) is None:
        return None
    # Open MPI 5 names a launch in the first; Open MPI 4 puts a random key in the last.
    names = _key(env, "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports")
    return RankLaunch(f"mpi {names}", bool(names.strip()), rank, _number(env, "OMPI_COMM_WORLD_SIZE") or 1)


def _submitit_launch(env: Mapping[str, str]) -> RankLaunch | None:
    if (rank := _number(env, "SUBMITIT_LOCAL_GLOBALID")) is None:
        return None
    size = _number(env, "SUBMITIT_LOCAL_NTASKS") or 1
    return RankLaunch(f"submitit {env.get('SUBMITIT_LOCAL_JOB_ID')}", True, rank, size)


def _slurm_launch(env: Mapping[str, str]) -> RankLaunch | None:
    rank, step = _number(env, "SLURM_PROCID"), _number(env, "SLURM_STEP_ID", "SLURM_STEPID")
    # A batch script has SLURM_PROCID=0 and the job's SLURM_NTASKS too, but only srun starts tasks.
    is_step = step is not None and step < _FIRST_SPECIAL_STEP
    if rank is None or not (is_step or rank):
        return None
    key = f"slurm {_key(env, 'SLURM_CLUSTER_NAME', 'SLURM_JOB_ID', 'SLURM_RESTART_COUNT')} {step}"
    return RankLaunch(key, True, rank, _number(env, "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS") or 1)


def lightning_child_label(env: Mapping[str, str], job_name: str) -> str | None:
    """The rank of a process that Lightning started, which it gives a job name of its own."""
    rank, node = _number(env, "LOCAL_RANK"), _number(env, "NODE_RANK")
    if not rank or job_name != f"train_ddp_process_{rank}":
        return None
    return f"node{node}.rank{rank}" if node else f"rank{rank}"


def find_torchrun(env: Mapping[str, str]) -> Torchrun | None:
    if "TORCHELASTIC_RUN_ID" not in env:
        return None
    folder, restarts = _agent_folder(env), _number(env, "TORCHELASTIC_RESTART_COUNT") or 0
    meeting = digest(_key(env, "MASTER_ADDR", "MASTER_PORT", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"), 16)
    return Torchrun(
        run_id=env["TORCHELASTIC_RUN_ID"],
        agent=digest(folder, 16) if folder else "",
        restarts=restarts,
        nodes=_number(env, "GROUP_WORLD_SIZE") or 1,
        meeting=meeting,
        round=f"{meeting}-{restarts}",
    )


def find_scheduler_job(env: Mapping[str, str]) -> SchedulerJob | None:
    """The two restart counts stay apart: a requeue raises SLURM's, and sets torchrun's back to 0."""
    requeues, torchrun = _number(env, "SLURM_RESTART_COUNT") or 0, find_torchrun(env)
    if job := env.get("SUBMITIT_LOCAL_JOB_ID"):
        return SchedulerJob(f"submitit:{job}", requeues, torchrun)
    if job := env.get("SLURM_JOB_ID"):
        return SchedulerJob(f"slurm:{job}", requeues, torchrun)
    return torchrun and SchedulerJob(f"torchrun:{torchrun.run_id}", torchrun.restarts, torchrun)
