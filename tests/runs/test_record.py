import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from cfgkit.runs.record.outcomes import returned
from cfgkit.runs.record.records import read_record
from cfgkit.runs.record.snapshot import snapshot
from tests.runs.tools import listed, make_app, record_in, run_app, start_waiting


def test_what_is_recorded(app):
    make_app(app, "token: ${oc.env:SECRET}\nurl: x/${token}/${lr}\n")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-b", "work"], ["add", "."], ["commit", "-m", "Start"], ["rev-parse", "HEAD"]):
        commit = subprocess.check_output([*git, *arguments], cwd=app.root, text=True).strip()
    directory = Path(run_app(app, "lr=0.5", env={"SECRET": "hunter2"})["dir"])
    record = record_in(directory)
    assert record["git"] == {"commit": commit, "branch": "work", "dirty": False}
    assert (record["format"], record["status"], record["result"], record["overrides"]) == (
        1,
        "completed",
        0.5,
        ["lr=0.5"],
    )
    assert record["command"] == [sys.executable, "app.py", "lr=0.5"] and record["started"] < record["ended"]
    assert record["versions"]["pytest"] == pytest.__version__
    assert json.loads((directory / "models/config.json").read_text())["url"] == "x/${oc.env:SECRET}/0.5"
    assert not any(b"hunter2" in file.read_bytes() for file in directory.rglob("*") if file.is_file())
    assert record_in(run_app(make_app(app))["dir"])["git"]["dirty"] is True


@pytest.mark.parametrize(
    ("then", "code", "status", "message"),
    [
        ("raise ValueError('bad')", 1, "failed", "bad"),
        ("sys.exit(0)", 0, "completed", None),
        ("sys.exit(3)", 3, "failed", "3"),
        ("raise SystemExit('no data')", 1, "failed", "no data"),
        ("try: sys.exit(3)\nexcept SystemExit: pass", 0, "completed", None),
        (
            "p = multiprocessing.get_context('fork').Process(target=time.sleep, args=[99]); p.start(); time.sleep(0.2); p.terminate(); p.join(); sys.exit(3)",
            3,
            "failed",
            "3",
        ),
    ],
)
def test_endings(app, then, code, status, message):
    record = record_in(run_app(app, then=then, code=code)["dir"])
    assert (record["status"], record["error"] and record["error"]["message"]) == (status, message)


def test_an_exit_that_cannot_be_seen_is_never_completed(app):
    then = "from hydra.core.singleton import Singleton; Singleton._instances.pop(hydra.core.hydra_config.HydraConfig); sys.exit(3)"
    record = record_in(run_app(app, then=then, code=3)["dir"])
    assert record["status"] == ("failed" if record["versions"]["hydra-core"] >= "1.4" else "exited")


@pytest.mark.parametrize(
    ("number", "before", "code", "status"),
    [
        (signal.SIGINT, "", -signal.SIGINT, "interrupted"),
        (signal.SIGTERM, "", -signal.SIGTERM, "interrupted"),
        (signal.SIGTERM, "signal.signal(15, lambda *_: sys.exit(0));", 0, "interrupted"),
        (
            signal.SIGTERM,
            "old = signal.signal(15, lambda *a: (old(*a), open('go', 'w').close()));",
            0,
            "interrupted",
        ),
        (signal.SIGKILL, "", -signal.SIGKILL, "killed"),
    ],
)
def test_signals(app, number, before, code, status):
    process, directory = start_waiting(app, then=before + "wait()")
    assert [run["status"] for run in listed(app)] == ["running"]
    process.send_signal(number)
    assert process.wait() == code
    assert [run["status"] for run in listed(app)] == [status]
    assert record_in(directory)["signal"] == (None if status == "killed" else number.name)


SAVES_IN_A_LOOP = """
async def work():
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    {}
    await stop.wait()
asyncio.run(work())
"""


@pytest.mark.parametrize(
    ("step", "status"), [("signal.raise_signal(signal.SIGTERM)", "interrupted"), ("stop.set()", "completed")]
)
def test_a_signal_that_asyncio_handles(app, step, status):
    app.write({"app.py": "import asyncio\n" + app.read("app.py")})
    assert record_in(run_app(app, then=SAVES_IN_A_LOOP.format(step))["dir"])["status"] == status


def test_a_handler_from_before_the_job_keeps_working(app):
    app.write(
        {
            "app.py": app.read("app.py").replace(
                "    main()", "    signal.signal(15, lambda *_: sys.exit(7)); main()"
            )
        }
    )
    process, directory = start_waiting(app)
    process.terminate()
    assert (process.wait(), record_in(directory)["status"], record_in(directory)["exit_code"]) == (
        7,
        "interrupted",
        7,
    )


def test_a_record_that_cannot_be_written_only_warns(app):
    then = "record = cfgkit.current_run().dir / 'run.json'; record.unlink(); record.mkdir()"
    done = app.python("-W", "error", "app.py", env={"THEN": then})
    assert "could not write" in done.stdout


def test_a_kill_during_a_write_leaves_a_whole_record(project):
    program = "from cfgkit.runs.record.records import *\nwhile True: write_json(Path('run.json'), {'format': 1, 'status': 'running', 'x': 'x' * 10**6})"
    for pause in (0, 0.013, 0.029):
        (project.root / "run.json").unlink(missing_ok=True)
        process = project.start("-c", program)
        while not (project.root / "run.json").exists():
            assert process.poll() is None
        time.sleep(pause)
        process.kill()
        process.wait()
        assert len(read_record(project.root)["x"]) == 10**6


def test_results():
    class Scalar:
        ndim, item = 0, lambda self: 0.5

    values = [
        {"a": Scalar(), "b": float("nan")},
        object(),
        "x" * 10**5,
        OmegaConf.create({"k": "${oc.env:HOME}"}),
        (1, 2),
    ]
    assert [returned(value)["result"] for value in values] == [
        {"a": 0.5, "b": None},
        None,
        None,
        {"k": "${oc.env:HOME}"},
        [1, 2],
    ]


def test_the_saved_config_calls_no_resolver():
    written = {
        "a": {"k": "${oc.decode:${oc.env:HOME}}", "n": 1},
        "b": "${a}",
        "c": ["${a.n}", "${gone}"],
        "d": "???",
        "e": r"\${x}",
        "f": "${e}",
        "g": "${g}",
    }
    expected = {**written, "b": written["a"], "c": [1, "${gone}"], "f": r"\${x}", "1": "inf", "p": "x"}
    assert snapshot(OmegaConf.create({**written, 1: float("inf"), "p": Path("x"), "hydra": {}})) == expected
