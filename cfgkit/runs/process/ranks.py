"""What the environment says about this process: its rank in a launch, and the scheduler's job."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple


class Launch(NamedTuple):
    """Processes that were started together, and belong in one directory."""

    key: str  # the same for all of them
    unique: bool  # no other launch, earlier or later, has this key
    rank: int
    size: int | None
    unit: str = "rank"


class SchedulerJob(NamedTuple):
    """A job that keeps its identity when it is started again."""

    id: str
    restarts: int


def _number(env: Mapping[str, str], *names: str) -> int | None:
    return next((int(env[name]) for name in names if env.get(name, "").isdecimal()), None)


def _key(env: Mapping[str, str], *names: str) -> str:
    return " ".join(env.get(name, "") for name in names)


def _torchrun_folder(env: Mapping[str, str]) -> str:
    """The temporary folder of a torchrun that has all ranks on one node. Its name is random."""
    if env.get("LOCAL_WORLD_SIZE") != env.get("WORLD_SIZE"):
        return ""
    return env.get("TORCHELASTIC_ERROR_FILE", "").rpartition(f"{os.sep}attempt_")[0]


def find_launch(env: Mapping[str, str]) -> Launch | None:
    """None for a process on its own. The innermost launcher decides, as with torchrun under srun."""
    address = _key(env, "MASTER_ADDR", "MASTER_PORT")
    rank, size = _number(env, "RANK"), _number(env, "WORLD_SIZE")
    if rank is not None and size is not None:
        folder = _torchrun_folder(env)
        # Not the restart count: each node of an elastic launch keeps its own.
        key = f"torch {address} {size} {env.get('TORCHELASTIC_RUN_ID', '')}"
        if folder:
            key += f" {folder} {env.get('TORCHELASTIC_RESTART_COUNT')}"
        launch = Launch(key, bool(folder), rank, size)
    elif (rank := _number(env, "SUBMITIT_LOCAL_GLOBALID")) is not None:
        size = _number(env, "SUBMITIT_LOCAL_NTASKS") or 1
        launch = Launch(f"submitit {env.get('SUBMITIT_LOCAL_JOB_ID')}", True, rank, size)
    elif (rank := _number(env, "SLURM_PROCID")) is not None:
        key = _key(env, "SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT")
        launch = Launch(f"slurm {key}", True, rank, _number(env, "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS") or 1)
    elif (rank := _number(env, "NODE_RANK")) is not None and "MASTER_ADDR" in env and "LOCAL_RANK" not in env:
        launch = Launch(f"nodes {address}", False, rank, None, "node")
    else:
        return None
    return None if launch.size == 1 else launch


def lightning_child_label(env: Mapping[str, str], job_name: str) -> str | None:
    """The rank of a process that Lightning started, which it gives a job name of its own."""
    rank, node = _number(env, "LOCAL_RANK"), _number(env, "NODE_RANK")
    if not rank or job_name != f"train_ddp_process_{rank}":
        return None
    return f"node{node}.rank{rank}" if node else f"rank{rank}"


def find_scheduler_job(env: Mapping[str, str]) -> SchedulerJob | None:
    restarts = sum(_number(env, f"{name}_RESTART_COUNT") or 0 for name in ("SLURM", "TORCHELASTIC"))
    if job := env.get("SUBMITIT_LOCAL_JOB_ID"):
        return SchedulerJob(f"submitit:{job}", restarts)
    if job := env.get("SLURM_JOB_ID"):
        return SchedulerJob(f"slurm:{job}", restarts)
    if _number(env, "TORCHELASTIC_MAX_RESTARTS"):
        return SchedulerJob(f"torchrun:{_torchrun_folder(env) or env.get('TORCHELASTIC_RUN_ID')}", restarts)
    return None


class LightningRanks:
    """Lightning leaves its launch in the process, so a sweep's next job would start no ranks, and hang."""

    _NAMES = ("LOCAL_RANK", "NODE_RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")

    def __init__(self) -> None:
        self._absent = [name for name in self._NAMES if name not in os.environ]

    def dissolve(self) -> None:
        distributed = sys.modules.get("torch.distributed")
        if distributed and "LOCAL_RANK" in self._absent and "LOCAL_RANK" in os.environ:
            if distributed.is_initialized():
                distributed.destroy_process_group()
            for name in self._absent:
                os.environ.pop(name, None)
