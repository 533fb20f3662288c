import sys
import tempfile
from pathlib import Path

import pytest

from tests.runs.tools import RUN, listed, record_in

pytest.importorskip("hydra_plugins.hydra_ray_launcher")
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # the second: use loopback


def test_a_sweep_on_a_local_ray_is_recorded_and_resumed(app, offline):
    def sweep(then, code):
        # Ray's sockets need a short path.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            init = f"address:local,num_cpus:2,include_dashboard:false,object_store_memory:80000000,_temp_dir:{folder}"
            arguments = [
                "-m",
                "lr=1,2",
                "hydra/launcher=ray",
                f"++hydra.launcher.ray.init={{{init}}}",
                RUN + "resume=auto",
            ]
            return app.python(
                sys.executable, "app.py", *arguments, python=offline, env={**QUIET, "THEN": then}, code=code
            ).stdout

    assert "1 of 2 jobs completed" in sweep("cfgkit.current_run().report(step=5); assert cfg.lr == 1", 1)
    assert "2 of 2 jobs completed" in sweep("", 0)
    directories = sorted(run["dir"] for run in listed(app))
    assert [Path(each).name for each in directories] == ["0_lr-1", "1_lr-2"]
    for directory, attempts in zip(directories, (1, 2), strict=True):
        record = record_in(directory)
        assert (record["attempt"], record["reported"], record["program"][1:]) == (
            attempts,
            {"step": 5},
            ["app.py"],
        )
        assert Path(directory, "log/app.log").read_text().count("hello") == attempts
