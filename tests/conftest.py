import os
import signal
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
# Many real processes each. CI does not run them on the oldest Hydra, where it measures coverage.
SLOW = (
    "verify.py",
    "differential.py",
    "generated_apps.py",
    "trace/test_session.py",
    "test_environments.py",
    "runs/test_auto.py",
    "runs/test_code.py",
    "launchers.py",
    "ranks.py",
    "resume.py",
    "docs.py",
    "real_files.py",
    "worker_checks_again",
    "what_a_worker_has",
)
# These run almost wholly inside the test's own process.
QUICK = (
    *("tests/syntax/", "tests/datasets/", "tests/objects/", "tests/legacy/rules/", "tests/migrate/read/"),
    *(
        "tests/migrate/edit/",
        "tests/formats/test_",
        "tests/preflight/",
        "tests/test_nemo",
        "tests/test_imports",
    ),
)
NOT_QUICK = ("real_programs.py", "in_an_app.py", "real_files.py", "formats/test_limits.py")


class Project:
    """A scratch folder, with a space in its path, in which real processes run."""

    def __init__(self, root):
        self.root, self.started = root, []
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

    def start(self, *arguments, env=None):
        """A process that goes on in the background, until the test ends at the latest."""
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=self.root,
            env={**os.environ, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell that puts pytest in the background makes it ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.started.append(process)
        return process

    def cfgkit(self, *arguments, **options):
        return self.python("-m", "cfgkit", *arguments, **options)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "my project")
    yield project
    for process in project.started:
        process.kill()
        process.wait()
        process.stdout.close()


@pytest.fixture(autouse=True)
def no_inherited_switches(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CFGKIT_LEGACY", "CFGKIT_RUN", "SLURM_", "COLUMNS")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """The environments that a proof builds are shared by all tests, and uv keeps its own cache."""
    shared = (
        tmp_path_factory.getbasetemp().parent
        if "PYTEST_XDIST_WORKER" in os.environ
        else tmp_path_factory.getbasetemp()
    )
    with pytest.MonkeyPatch.context() as patch:
        usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        patch.setenv("UV_CACHE_DIR", os.environ.get("UV_CACHE_DIR") or os.path.join(usual, "uv"))
        patch.setenv("XDG_CACHE_HOME", os.environ.get("CFGKIT_TEST_CACHE") or str(shared / "cache"))
        yield


@pytest.fixture
def unmeasured(monkeypatch):
    """Hydra takes a process under coverage for one under a debugger, and then prints whole tracebacks."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in SLOW):
            item.add_marker(pytest.mark.slow)
        if item.nodeid.startswith(QUICK) and not any(part in item.nodeid for part in NOT_QUICK):
            item.add_marker(pytest.mark.quick)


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
