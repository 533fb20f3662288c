"""The Lightning example, and real ranks on loopback."""

import csv
import os
import shutil
import signal
import socket
import time
from pathlib import Path

import pytest

from tests.runs.tools import RUN, listed, make_app, record_in, run_app, seen_in, start_waiting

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


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_restart_on_two_nodes_leaves_an_older_run_of_the_same_id_alone(project):
    def launch(then):
        options = [
            "--nnodes=2",
            "--max-restarts=1",
            "--master-addr=127.0.0.1",
            f"--master-port={free_port()}",
            "--local-addr=127.0.0.1",
        ]
        nodes = [
            project.start(
                "-m",
                "torch.distributed.run",
                *options,
                f"--node-rank={rank}",
                "app.py",
                env={"THEN": then, **LOOPBACK},
            )
            for rank in (0, 1)
        ]
        return [[(job["dir"], job["resumed"]) for job in seen_in(node.communicate()[0])] for node in nodes]

    make_app(project)
    older = run_app(project, env={"TORCHELASTIC_RUN_ID": "none", "TORCHELASTIC_MAX_RESTARTS": "1"})["dir"]
    # Each rank waits for the other, as it would in a process group.
    meet = "n = os.environ['TORCHELASTIC_RESTART_COUNT']; open(f'at-{n}-{os.getpid()}', 'w').close()\nwhile len(list(pathlib.Path().glob(f'at-{n}-*'))) < 2: time.sleep(0.02)\n"
    first, second = launch(meet + "assert n == '1'")
    assert first == second == [(first[0][0], False), (first[0][0], True)] and first[0][0] != older
    assert record_in(older)["attempt"] == 1


def test_a_node_that_joins_and_becomes_rank_0_continues_the_run(project):
    def node(address, is_host):
        meeting = [
            "--rdzv-backend=c10d",
            f"--rdzv-endpoint=127.0.0.1:{port}",
            f"--rdzv-conf=last_call_timeout=1,is_host={is_host}",
        ]
        env = {"THEN": "if os.environ['WORLD_SIZE'] == '1': wait()", **LOOPBACK}
        env["TORCH_DISABLE_SHARE_RDZV_TCP_STORE"] = "1"  # else torchrun itself hangs when rank 0 moves
        return project.start(
            "-m",
            "torch.distributed.run",
            "--nnodes=1:2",
            *meeting,
            f"--local-addr={address}",
            "app.py",
            env=env,
        )

    make_app(project)
    port = free_port()
    first = node("127.0.0.2", 1)
    while not any(project.root.glob("waiting-*")):
        assert first.poll() is None, first.communicate()[0]
        time.sleep(0.05)
    joined = node("127.0.0.1", 0)  # torchrun ranks its nodes by their address
    seen = [seen_in(each.communicate(timeout=120)[0]) for each in (first, joined)]
    [run] = listed(project)
    assert [[(job["dir"], job["resumed"]) for job in jobs] for jobs in seen] == [
        [(run["dir"], False), (run["dir"], True)],
        [(run["dir"], True)],
    ]
    records = [record_in(run["dir"]), record_in(f"{run['dir']}/attempts/1")]
    assert [(each["status"], each["ranks"], each["scheduler"]["restarts"]) for each in records] == [
        ("completed", 2, 0),
        ("interrupted", 1, 0),
    ]
    assert records[0]["scheduler"]["torchrun"]["agent"] != records[1]["scheduler"]["torchrun"]["agent"]


def test_lightning_resumes_without_code_for_it(project):
    module = """
        import lightning, torch, cfgkit
        class Model(lightning.LightningModule):
            def configure_optimizers(self): pass
            def training_step(self, batch):
                assert self.current_epoch < 2 or cfgkit.current_run().resumed
                print("EPOCH", self.current_epoch)
                cfgkit.current_run().report(epoch=torch.tensor(self.current_epoch))
        def fit(cfg):
            saving = lightning.pytorch.callbacks.ModelCheckpoint(cfg.out)
            lightning.Trainer(max_epochs=3, callbacks=[saving], logger=False, enable_progress_bar=False).fit(Model(), [1], ckpt_path=cfg.ckpt_path)
    """
    make_app(project, "ckpt_path: ${cfgkit.checkpoint:'*.ckpt'}").write({"model.py": module})
    env = {"THEN": "import model; model.fit(cfg)"}
    outputs = [project.python("app.py", RUN + "resume=auto", env=env, code=code).stdout for code in (1, 0, 0)]
    assert [[line[6:] for line in output.splitlines() if line.startswith("EPOCH")] for output in outputs] == [
        ["0", "1"],
        ["2"],
        [],
    ]
    assert record_in(listed(project)[0]["dir"])["reported"] == {"epoch": 2}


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
