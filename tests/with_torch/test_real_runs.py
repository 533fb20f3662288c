"""The Lightning example, and real ranks on loopback."""

import csv
import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.runs.tools import listed, make_app, record_in, seen_in, start_waiting

for module in ("lightning", "matplotlib", "sklearn"):
    pytest.importorskip(module)
ROOT = Path(__file__).parents[2]
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
NAMES = {
    f"{split}val_{name}" for split in ("", "clean_", "noisy_", "shifted_") for name in ("loss", "accuracy")
}


@pytest.fixture
def example(project):
    for folder in ("examples", "conf"):
        shutil.copytree(ROOT / folder, project.root / folder)
    return lambda *arguments: project.python("examples/train_lightning.py", *arguments, env=LOOPBACK)


def test_the_example_trains_and_resumes(project, example):
    example("epochs=2")
    example("epochs=4", "hydra.callbacks.run.resume=latest")
    [run] = listed(project)
    directory, scores = Path(run["dir"]), run["result"]
    assert set(scores) == NAMES and scores["val_loss"] == scores["clean_val_loss"]
    assert scores["clean_val_accuracy"] > max(
        0.8, scores["noisy_val_accuracy"], scores["shifted_val_accuracy"]
    )
    assert sorted(os.listdir(directory / "models")) == ["best.ckpt", "config.json", "last.ckpt"]
    assert (directory / "web/accuracy.png").read_bytes().startswith(b"\x89PNG")
    tables = [
        csv.DictReader(file.read_text().splitlines()) for file in sorted(directory.glob("log/*/metrics.csv"))
    ]
    assert [[row["epoch"] for row in table] for table in tables] == [["0", "1"], ["2", "3"]]


@pytest.mark.parametrize(("arguments", "jobs"), [([], 1), (["-m", "model.hidden=8,16"], 2)])
def test_ddp_has_one_directory_for_each_job(project, example, arguments, jobs):
    example(*arguments, "devices=2", "debug=quick")
    runs = listed(project)
    assert [(run["status"], set(run["result"]), record_in(run["dir"])["attempt"]) for run in runs] == [
        ("completed", NAMES, 1)
    ] * jobs
    assert len(list(project.root.glob("outputs/**/.hydra"))) == jobs
    for run in runs:
        assert Path(run["dir"], "log/train_lightning.rank1.log").read_text().count("validation loaders") == 1


def test_torchrun(project):
    then = "import torch, torch.distributed as d; d.init_process_group('gloo'); t = torch.ones(1); d.all_reduce(t); logging.info('sum %d', t); d.destroy_process_group()"
    command = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
        "app.py",
    ]
    launches = [make_app(project).start(*command, env={"THEN": then, **LOOPBACK}) for _ in range(2)]
    seen = [{each["dir"] for each in seen_in(launch.communicate()[0])} for launch in launches]
    assert [len(each) for each in seen] == [1, 1] and seen[0] != seen[1]
    for run in listed(project):
        assert (run["status"], record_in(run["dir"])["ranks"]) == ("completed", 2)
        assert [
            "sum 2" in Path(run["dir"], "log", name).read_text() for name in ("app.log", "app.rank1.log")
        ] == [True, True]


def test_lightnings_own_sigterm_handling_goes_on(project):
    module = """
        import lightning, torch, app
        class Model(lightning.LightningModule):
            def configure_optimizers(self): pass
            def training_step(self, batch):
                open(f"waiting-{app.os.getpid()}", "w").close()
            def on_exception(self, *_): open("tidied", "w").close()
        def fit():
            tidy = lightning.pytorch.callbacks.LambdaCallback(on_exception=Model.on_exception)
            lightning.Trainer(max_epochs=-1, callbacks=[tidy], logger=False, enable_checkpointing=False, enable_progress_bar=False).fit(Model(), [1])
    """
    process, directory = start_waiting(
        make_app(project).write({"model.py": module}), then="import model; model.fit()"
    )
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert record_in(directory)["status"] == "interrupted" and (project.root / "tidied").exists()
