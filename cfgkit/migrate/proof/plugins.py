"""Which of Hydra's own plugins a project needs."""

import re

# For each package, the options that it adds to Hydra's groups.
_OPTIONS = {
    "hydra-colorlog": (r"\w+_logging", "colorlog"),
    "hydra-submitit-launcher": ("launcher", "submitit_(slurm|local)"),
    "hydra-joblib-launcher": ("launcher", "joblib"),
    "hydra-ray-launcher": ("launcher", "ray(_aws)?"),
    "hydra-rq-launcher": ("launcher", "rq"),
    "hydra-optuna-sweeper": ("sweeper", "optuna"),
    "hydra-ax-sweeper": ("sweeper", "ax"),
    "hydra-nevergrad-sweeper": ("sweeper", "nevergrad"),
}


def package_with(config_path: str | None) -> str | None:
    """The package that has a config such as `hydra/launcher/joblib`."""
    for package, (group, option) in _OPTIONS.items():
        if re.fullmatch(f"hydra/{group}/{option}", config_path or ""):
            return package
    return None
