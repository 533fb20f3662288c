"""docs/lightning-project.md, followed in the small project beside this file."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.test_docs import ROOT, blocks, run_page

pytest.importorskip("lightning")
PAGE = ROOT / "docs" / "lightning-project.md"
# Points on the line y = 2x. The noisy ones are off by 1 and by 3 in turn.
CLEAN = "1,2\n-1,-2\n" * 4
DATA = {"train": CLEAN * 2, "clean": CLEAN, "test": CLEAN, "noisy": "1,3\n1,5\n" * 4}


@pytest.fixture
def patched(project):
    shutil.copytree(Path(__file__).with_name("lightning_project"), project.root, dirs_exist_ok=True)
    [diff] = [text for language, text in blocks(PAGE) if language == "diff"]
    for part in re.split(r"(?m)^--- ", diff)[1:]:
        name, _, hunks = part.partition("\n")
        for hunk in hunks.split("@@\n"):
            lines = [line or " " for line in hunk.splitlines()]
            old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] != other) for other in "+-")
            assert project.read(name).count(old) == 1, (name, old)
            project.write({name: project.read(name).replace(old, new).encode()})
    return project.write({f"data/{name}.csv": rows for name, rows in DATA.items()})


def test_the_pages_commands(patched):
    run_page(PAGE, patched)


def test_two_ranks_fail_and_the_same_command_finishes_the_run(patched):
    command = ["src/train.py", "data.validation_ds.splits=[noisy,clean]", "trainer.devices=2"]
    command += ["+data.validation_ds.val_dl_idx=clean", "hydra.callbacks.run.resume=auto"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1", "OMP_NUM_THREADS": "1"}
    assert "MemoryError" in patched.python(*command, env={**loopback, "FAIL_IN_EPOCH": "2"}, code=None).stderr
    assert "CfgkitWarning" not in patched.python(*command, env=loopback).stderr

    [directory] = {path.resolve() for path in patched.root.glob("logs/train*/*")}
    record = json.loads((directory / "run.json").read_text())
    assert (record["status"], record["attempt"], record["ranks"]) == ("completed", 2, 2)
    # Lightning starts the second rank by itself, so the command needs no launcher.
    assert patched.cfgkit("runs", "resume", str(directory)).stderr == ""
    # Each rank has half of the noisy points, with a squared error of 1 or of 9.
    wanted = {"noisy_val/loss": 5, "clean_val/loss": 0, "val/loss": 0}
    assert record["result"] == pytest.approx(wanted, abs=0.2)
    assert re.findall(r"epoch (\d)", (directory / "log/train.log").read_text()) == list("0123")
