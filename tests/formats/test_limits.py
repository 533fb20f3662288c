"""Input past a limit is refused by name, in a process with 1 GB. `benchmarks/` has the times."""

import pytest

from benchmarks.oversized import CASES, capped_command


@pytest.mark.parametrize("name", CASES)
def test_refused(project, name):
    make, limit = CASES[name]
    files = make()
    done = project.write(files).python(*capped_command(next(iter(files))), code=2)
    assert limit in done.stderr and "Traceback" not in done.stderr
