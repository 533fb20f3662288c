"""The job's config as Hydra composed it, which `OmegaConf.resolve` and `instantiate` have not touched."""

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import root_of


def composed_config() -> DictConfig | None:
    """None outside a job. Hydra gives the task function a copy, and keeps this one."""
    if not HydraConfig.initialized():
        return None
    hydra = HydraConfig.get()
    root = root_of(hydra) if isinstance(hydra, DictConfig) else None
    return root if isinstance(root, DictConfig) else None
