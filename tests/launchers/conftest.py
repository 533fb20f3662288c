import shutil
import subprocess
import sys

import pytest

from tests.runs.tools import make_app


@pytest.fixture
def app(project):
    return make_app(project)


@pytest.fixture
def offline(project):
    """A program that runs its arguments in a network namespace with only loopback.

    At its start, Ray looks for its outside address and for a cloud's metadata, and Open MPI tries each interface.
    """
    enter = ["unshare", "--map-root-user", "--net"]
    if sys.platform != "linux" or not shutil.which("ip") or subprocess.run([*enter, "true"]).returncode:
        pytest.skip("needs network namespaces, and the ip command")
    program = (
        project.write(
            {
                "offline": f'#!/bin/sh\nexec {" ".join(enter)} sh -c \'ip link set lo up && exec "$@"\' sh "$@"\n'
            }
        ).root
        / "offline"
    )
    program.chmod(0o755)
    return program
