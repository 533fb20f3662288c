import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
# Many real processes each. CI runs them on both Hydra lines, but not again on the oldest and newest Python.
SLOW = ("test_verify.py", "test_launchers.py", "test_docs.py")


class Project:
    """A scratch folder, with a space in its path, in which real processes run."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)

    def write(self, files):
        """`files` maps relative paths to bytes, or to text, which is dedented."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path.write_bytes(content)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def python(self, *arguments, env=None, code=0, python=sys.executable, timeout=240):
        """Run to the end, and check the exit code unless `code` is None."""
        done = subprocess.run(
            [python, *map(str, arguments)],
            cwd=self.root,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert code is None or done.returncode == code, f"{done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def cfgkit(self, *arguments, **options):
        return self.python("-m", "cfgkit", *arguments, **options)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture(autouse=True)
def no_legacy_switch(monkeypatch):
    monkeypatch.delenv("CFGKIT_LEGACY", raising=False)


def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in SLOW):
            item.add_marker(pytest.mark.slow)


def _fail_a_skip(report):
    """In CI a skip means that something was not installed. Only the real configs may be absent."""
    if report.skipped and os.environ.get("CFGKIT_NO_SKIPS") and "shared" not in str(report.longrepr[-1]):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip((yield))
