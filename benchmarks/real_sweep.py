"""A sweep through `legacy://` of a real tree, against stock Hydra on the migrated tree."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import Work, child_seconds, ratio

_JOBS = 50
_APP = """\
import hydra

options = {{"execution_whitelist": ["cfgkit.*"]}} if hydra.__version__ >= "1.4" else {{"version_base": "1.3"}}
hydra.main(config_path="conf", config_name={primary!r}, **options)(lambda cfg: None)()
"""


def real_sweep(tree: Path, rounds: int = 5) -> float:
    """The ratio of processor times. `tree` has `conf/`, and a `source.json` with its Hydra and primaries."""
    source = json.loads((tree / "source.json").read_text(encoding="utf-8"))
    dialect, primary = f"hydra-{source['hydra']}", source["primary"][0]
    with tempfile.TemporaryDirectory() as scratch:
        old, migrated = Path(scratch, "old"), Path(scratch, "migrated")
        for root in (old, migrated):
            shutil.copytree(tree / "conf", root / "conf", copy_function=shutil.copyfile)
        migrate = [sys.executable, "-m", "cfgkit", "migrate", "conf", "--from", dialect, "--write"]
        done = subprocess.run(migrate, cwd=migrated, capture_output=True, text=True)
        if done.returncode > 1:  # 1 only says that there are findings
            raise RuntimeError(done.stderr)
        return ratio(_sweep(old, primary, dialect), _sweep(migrated, primary, ""), rounds, child_seconds)


def _sweep(root: Path, primary: str, dialect: str) -> Work:
    (root / "app.py").write_text(_APP.format(primary=primary), encoding="utf-8")
    command = [sys.executable, "app.py", "--multirun", f"+job=range({_JOBS})", "hydra.sweep.dir=out"]
    environment = {**os.environ, "CFGKIT_LEGACY": dialect}
    return lambda: subprocess.run(command, cwd=root, env=environment, capture_output=True, check=True)
