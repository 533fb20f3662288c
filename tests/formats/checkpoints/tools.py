import os
from pathlib import Path

import pytest

RELEASES = ("0.11.3", "1.0.7", "1.1.2", "1.2.0", "1.3", "1.4")


def old_python(release):
    python = Path(os.environ.get("CFGKIT_OLD_HYDRAS", "nowhere"), release, "bin", "python")
    if not python.exists():
        pytest.skip(f"no interpreter with Hydra {release}: set CFGKIT_OLD_HYDRAS, as .ci/run does")
    return python
