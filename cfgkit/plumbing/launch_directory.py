"""Where the app was started, which is what relative paths in its configs mean."""

import os

from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf


def launch_directory() -> str:
    """With `hydra.job.chdir`, the job has left that directory."""
    if HydraConfig.initialized():
        return HydraConfig.get().runtime.cwd
    import multiprocessing  # here, because a job's own process has no need of it

    # A spawned worker has no HydraConfig. If it starts in its job's directory, Hydra's file is there.
    saved = os.path.join(".hydra", "hydra.yaml")
    if multiprocessing.parent_process() and os.path.isfile(saved):
        runtime = OmegaConf.load(saved).hydra.runtime
        if os.path.realpath(runtime.output_dir) == os.getcwd():
            return str(runtime.cwd)
    return os.getcwd()
