"""YAML files that belong to other tools, told by their top-level keys."""

from typing import Any

CONDA_KEYS = ({"channels", "dependencies"}, {"name", "dependencies"}, {"package", "requirements"})
# These hold command lines.
LAUNCH_KEYS = (
    {"program", "parameters"},  # W&B
    {"command", "method", "parameters"},
    {"version", "jobs"},  # CircleCI
    {"apiVersion", "kind"},  # Kubernetes
    {"version", "services"},  # Docker Compose
    {"resources", "setup", "run"},  # SkyPilot
    {"resources", "workdir", "run"},
)
_OTHER_KEYS = (
    {"on", "jobs"},  # GitHub Actions
    {"stages", "before_script"},  # GitLab
    {"site_name"},  # MkDocs
    {"_BASE_"},  # Detectron2
    {"repos"},  # pre-commit
)


def belongs_to_another_tool(data: Any) -> bool:
    if not isinstance(data, dict):
        return data is not None
    if "defaults" in data or "hydra" in data:
        return False
    is_detectron2 = all(str(key).isupper() for key in data) and not data.keys().isdisjoint(
        ("MODEL", "SOLVER", "DATASETS")
    )
    return (
        is_detectron2
        or data.keys() == {"services"}
        or any(keys <= data.keys() for keys in (*CONDA_KEYS, *LAUNCH_KEYS, *_OTHER_KEYS))
    )
