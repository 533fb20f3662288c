import os
from pathlib import Path

import pytest


def stock_python(release):
    """An interpreter with this Hydra, and without cfgkit."""
    python = Path(os.environ.get("CFGKIT_OLD_HYDRAS", "nowhere"), release, "bin", "python")
    if not python.exists():
        pytest.skip(f"no interpreter with Hydra {release}: set CFGKIT_OLD_HYDRAS, as .ci/run does")
    return str(python)
