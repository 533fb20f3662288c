import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.runs.tools import RUN, listed, record_in, seen_in

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")


def test_the_ranks_of_each_launch_share_a_directory(app, offline):
    def launch(*arguments):
        options = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
        env = {"THEN": "cfgkit.current_run().report(rank=int(os.environ['OMPI_COMM_WORLD_RANK']))"}
        return app.python(
            "mpirun", *options, sys.executable, "app.py", *arguments, python=offline, env=env
        ).stdout

    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: launch(), range(2)))
    assert [len({each["dir"] for each in seen_in(output)}) for output in outputs] == [1, 1]
    runs = listed(app)
    assert len(runs) == 2
    for run in runs:
        record = record_in(run["dir"])
        assert (record["status"], record["ranks"], record["reported"]) == ("completed", 2, {"rank": 0})
        assert sorted(os.listdir(f"{run['dir']}/log")) == ["app.log", "app.rank1.log"]
    output = launch(RUN + "resume=auto")
    assert output.count("already completed") == 1 and not seen_in(output)
