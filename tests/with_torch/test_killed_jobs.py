"""Real jobs that are killed and repeated, against one that runs through."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from tests.runs.tools import RUN, listed, record_in

torch = pytest.importorskip("torch")
pytest.importorskip("lightning")
pytest.importorskip("transformers")

CONFIG = """
defaults: [_self_, override hydra/output: cfgkit]
ckpt: ${cfgkit.checkpoint:'%s'}
best: ${cfgkit.best_checkpoint:}
trainer: {}
hydra: {callbacks: {run: {resume: auto}}}
"""
# Each attempt is a fork, since importing the libraries takes longer than the training.
ATTEMPTS = """
import io, json, os, pathlib, signal, sys, time, hydra, torch, cfgkit

def say(word, text):
    os.write(1, f"{word} {text}{os.linesep}".encode())  # in one piece, since ranks share the output

def moment(name):
    say("AT", name)
    if name == os.environ.get("KILL_AT"):
        os.kill(os.getpid(), signal.SIGKILL)

def save_slowly(content, path, name):
    torch.save.__wrapped__(content, data := io.BytesIO())
    with open(path, "wb", buffering=0) as stream:
        stream.write(data.getvalue()[:300])
        moment(name)
        stream.write(data.getvalue()[300:])

def repeat(main):
    for os.environ["KILL_AT"] in os.environ.get("KILLS", "").split():
        if not (child := os.fork()):
            main()
            os._exit(0)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        say("AT", "restart")
    os.environ["KILL_AT"] = ""
    main()
"""
LIGHTNING = """
import functools
from attempts import *
pl = __import__(os.environ.get("PACKAGE", "lightning.pytorch"), fromlist=["Trainer"])
torch.save = functools.partial(original := torch.save); torch.save.__wrapped__ = original

class SlowDisk(pl.plugins.TorchCheckpointIO):
    def save_checkpoint(self, checkpoint, path, storage_options=None):
        save_slowly(checkpoint, path, f"save-{checkpoint.get('epoch')}")

class Model(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def training_step(self, batch, index):
        moment(f"step-{self.current_epoch}-{index}")
        time.sleep(float(os.environ.get("PAUSE", 0)))
        self.log("train_loss", 1.0)
        return (self.weight - self.current_epoch) ** 2

    def validation_step(self, batch, index):
        self.log("val_loss", abs(self.current_epoch - 1.0), sync_dist=True)

    def test_step(self, batch, index):
        self.log("test_loss", 7.0)
        if "REPORTS" in os.environ:
            cfgkit.current_run().report(rank=self.global_rank)

    def configure_optimizers(self):
        optimizer = torch.optim.Adam(self.parameters(), 0.1)
        return [optimizer], [torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9)]

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options())
def main(cfg):
    run, model, data = cfgkit.current_run(), Model(), torch.utils.data.DataLoader(torch.ones(4))
    saver = pl.callbacks.ModelCheckpoint(run.models, monitor=cfg.get("monitor", "val_loss"), save_last=True)
    options = {"max_epochs": 6, "accelerator": "cpu", "logger": False, "enable_progress_bar": False, **cfg.trainer}
    callbacks = [saver, *eval(os.environ.get("CALLBACKS", "()"))]
    trainer = pl.Trainer(callbacks=callbacks, plugins=[SlowDisk()], **options)
    trainer.fit(model, data, data, ckpt_path=cfg.ckpt)
    exec(os.environ.get("THEN", ""))
    moment("end")
    trainer.test(model, data, verbose=False)
    say("END", json.dumps([model.weight.item(), *(each and os.path.basename(each) for each in (cfg.best, cfg.ckpt))]))

if __name__ == "__main__":
    repeat(main)
"""
TRAINER = """
import transformers
from attempts import *
from cfgkit.huggingface import record_run
from transformers import BertConfig, BertForSequenceClassification, Trainer

class Moments(transformers.TrainerCallback):
    def on_step_begin(self, args, state, control, **others):
        moment(f"step-{state.global_step // 4}-{state.global_step % 4}")

def save(content, path):
    save_slowly(content, path, f"save-{(trainer.state.global_step - 1) // 4}")
save.__wrapped__, torch.save = torch.save, save

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options())
def main(cfg):
    global trainer
    run = cfgkit.current_run()
    transformers.set_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = BertForSequenceClassification(BertConfig(vocab_size=8, **sizes))
    steps = {"save_steps": 10, "eval_steps": 10, "eval_strategy": "steps", "metric_for_best_model": "loss"}
    options = {"per_device_train_batch_size": 1, "num_train_epochs": cfg.get("epochs", 6), "learning_rate": 0.01, "disable_tqdm": True}
    options["max_steps"] = int(os.environ.get("MAX_STEPS", -1))
    arguments = transformers.TrainingArguments(str(run.models), use_cpu=True, report_to=[], **steps, **options)
    rows = lambda label: [{"input_ids": [index, 2], "labels": label} for index in range(4)]
    trainer = Trainer(model, arguments, train_dataset=rows(0), eval_dataset=rows(1), callbacks=[Moments(), *eval(os.environ.get("CALLBACKS", "()"))])
    record_run(trainer)
    trainer.train(resume_from_checkpoint=cfg.ckpt)
    exec(os.environ.get("THEN", ""))
    moment("end")
    trainer.predict(rows(0))
    weights = sum(each.abs().sum().item() for each in model.parameters())
    say("END", json.dumps([weights, *(each and os.path.basename(each) for each in (cfg.best, cfg.ckpt))]))

repeat(main)
"""
LATE_EXPORT = "time.sleep(2.1); model.weight.data += 1; trainer.save_checkpoint(run.models / 'final.ckpt')"
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"}


def make(project, app=LIGHTNING):
    pattern = "*.ckpt" if app is LIGHTNING else "checkpoint-*"
    return project.write({"app.py": app, "attempts.py": ATTEMPTS, "config.yaml": CONFIG % pattern})


def lines(done, word):
    return [line.partition(" ")[2] for line in done.stdout.splitlines() if line.startswith(f"{word} ")]


def the_run(project):
    [directory] = project.root.glob("outputs/*/2*")
    return directory


@pytest.mark.parametrize(
    ("app", "expected"),
    [
        (LIGHTNING, {"best_val_loss": 0, "val_loss": 4, "test_loss": 7}),
        (TRAINER, ["best_eval_loss", "eval_loss", "test_loss"]),
    ],
    ids=["lightning", "trainer"],
)
def test_killed_jobs_reach_the_same_weights(project, app, expected):
    whole = make(project, app).python("app.py")
    [result] = [run["result"] for run in listed(project)]
    assert (result if app is LIGHTNING else list(result)) == expected
    for seed in range(int(os.environ.get("CFGKIT_ROUNDS", 1))):
        shutil.rmtree(project.root / "outputs")
        chance = random.Random(seed)
        kills = [f"save-{epoch}" if epoch in (seed % 2 + 1, 4 - seed % 2) else f"step-{epoch}-{chance.randrange(4)}" for epoch in range(6)]  # fmt: skip
        killed = project.python("app.py", env={"KILLS": " ".join(kills)})
        # Lightning adds `-v1` where a cut-off file has the name.
        assert [each.replace("-v1", "") for each in lines(killed, "END")] == lines(whole, "END")
        moments = [each.split("-") for each in lines(killed, "AT")]
        for at in (at for at, each in enumerate(moments) if each == ["restart"]):
            assert moments[at + 1][1] == moments[at - 1][1]  # the epoch that was under way
        assert [(run["status"], run["result"]) for run in listed(project)] == [("completed", result)]
        assert not (the_run(project) / "models/.cfgkit").exists()


@pytest.mark.parametrize("app", [LIGHTNING, TRAINER], ids=["lightning", "trainer"])
def test_a_resumed_job_that_would_start_over_stops(project, app):
    make(project, app).write({"config.yaml": project.read("config.yaml") + "ckpt2: null"})
    project.write({"app.py": app.replace("=cfg.ckpt)", "=cfg.ckpt2)")})
    done = project.python("app.py", env={"KILLS": "step-3-0"}, code=1)
    assert "would start from nothing and overwrite them; set `ckpt_path" in done.stderr
    assert lines(done, "AT")[-1] == "restart"


def test_max_time_then_a_move_then_a_second_stage(project):
    whole = make(project).python("app.py", "+trainer.max_epochs=3")
    shutil.rmtree(project.root / "outputs")
    typed, steps, attempts = ["+trainer={max_epochs:3,max_time:'00:00:00:01'}"], [], 0
    while attempts == 0 or record_in(the_run(project))["status"] == "interrupted":
        if attempts:
            project.root = project.root.rename(project.root.with_name(f"moved {attempts}"))
        env = {"PAUSE": "0.22", "PACKAGE": "pytorch_lightning", "THEN": "" if attempts else LATE_EXPORT}
        done = project.python("app.py", *typed, env=env)
        steps, attempts = steps + [each for each in lines(done, "AT") if "step" in each], attempts + 1
        assert attempts < 13
    assert attempts > 1 and steps == [each for each in lines(whole, "AT") if "step" in each]
    assert json.loads(lines(done, "END")[0])[0] == json.loads(lines(whole, "END")[0])[0]
    again = "pl.Trainer(max_epochs=1, logger=False, enable_checkpointing=False).fit(Model(), data)"
    project.python("app.py", *typed, RUN + "resume=latest", env={"THEN": again})


@pytest.mark.parametrize("strategy", ["ddp", "ddp_spawn"])
def test_two_ranks(project, strategy):
    typed = f"+trainer={{devices:2,strategy:{strategy},max_epochs:3}}"
    make(project).python("app.py", typed, env={**LOOPBACK, "THEN": "raise OSError"}, code=1)
    assert (the_run(project) / "models/.cfgkit/resume").is_file()
    done = project.python("app.py", typed, env={**LOOPBACK, "REPORTS": "1"})
    assert "AT step" not in done.stdout and json.loads(lines(done, "END")[0])[1] == "epoch=1-step=4.ckpt"
    [run] = listed(project)
    assert (run["result"], run["metrics"]) == (
        {"rank": 0},
        {"best_val_loss": 0, "val_loss": 1, "test_loss": 7},
    )


LATE_RANK = "[pl.callbacks.LambdaCallback(on_train_start=lambda trainer, _: time.sleep(trainer.global_rank))]"
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
LATE_TRAINER_RANK = """[type("Late", (transformers.TrainerCallback,), {
    "on_train_begin": lambda self, args, *_, **__: time.sleep(args.process_index)})()]"""
SLOW_DISK = """
sync = os.fsync
os.fsync = lambda file: time.sleep(0.1) or sync(file)
"""


@pytest.mark.parametrize(
    ("app", "late"), [(LIGHTNING, LATE_RANK), (TRAINER, LATE_TRAINER_RANK)], ids=["lightning", "trainer"]
)
def test_a_rank_that_starts_late_keeps_in_step(project, app, late):
    env = {**LOOPBACK, "CALLBACKS": late}
    done = make(project, app).python(*TORCHRUN, "app.py", "+trainer={devices:2,max_epochs:3}", env=env)
    one, other = lines(done, "END")
    assert one == other and record_in(the_run(project))["status"] == "completed"


@pytest.mark.parametrize(
    ("app", "best"),
    [(LIGHTNING, "epoch=1-step=4.ckpt"), (TRAINER, "checkpoint-2")],
    ids=["lightning", "trainer"],
)
def test_every_rank_gets_the_best_checkpoint_of_the_last_epoch(project, app, best):
    make(project, app).write({"attempts.py": ATTEMPTS + SLOW_DISK})
    env = {**LOOPBACK, "THEN": "say('BEST', os.path.basename(cfg.best or ''))"}
    typed = ["ckpt=null", "+trainer={devices:2,max_epochs:2}", "+epochs=1"]
    assert lines(project.python(*TORCHRUN, "app.py", *typed, env=env), "BEST") == [best, best]


def test_what_the_task_says_wins_and_users_checkpoints_suffice(project):
    then = "run.report(val_loss=9); assert not (run.models / '.cfgkit').exists()"
    make(project).python("app.py", "+monitor=null", env={"THEN": then})
    [run] = listed(project)
    assert (run["result"], run["metrics"]) == ({"val_loss": 9}, {"val_loss": 4, "test_loss": 7})


def test_no_callback_outside_a_run_or_when_it_is_turned_off(project):
    check = "assert not any('cfgkit' in type(each).__module__ for each in trainer.callbacks)"
    make(project).python("app.py", RUN + "lightning=false", env={"THEN": check})
    code = f"import lightning, sys; trainer = lightning.Trainer(); {check}; print([each for each in sys.modules if 'cfgkit' in each])"
    assert project.python("-c", code).stdout == "['cfgkit', 'cfgkit.lightning_entry']\n"


def test_trackers_keep_one_run(project):
    pytest.importorskip("wandb")
    pytest.importorskip("mlflow")
    page = (Path(__file__).parents[2] / "docs/resuming.md").read_text(encoding="utf-8")
    recipes = [block.partition("```")[0] for block in page.partition("## Trackers")[2].split("```py\n")[1:]]
    body = "".join(f"    {line}\n" for recipe in recipes for line in recipe.splitlines())
    head = "import cfgkit, hydra, mlflow, wandb\n@hydra.main(config_path='.', config_name='config', **cfgkit.hydra_options())\ndef main(cfg):\n"
    app = f"{head}{body}    print('IDS', wandb.run.id, mlflow.active_run().info.run_id)\nmain()"
    project.write({"app.py": app, "config.yaml": CONFIG % "*" + "run_id: ${cfgkit.run_id:}"})
    env = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false", "MLFLOW_DISABLE_TELEMETRY": "true"}
    env |= {"MLFLOW_TRACKING_URI": (project.root / "mlruns").as_uri(), "MLFLOW_ALLOW_FILE_STORE": "true"}
    first, resumed, new = (
        lines(project.python("app.py", f"{RUN}resume={how}", env=env), "IDS")
        for how in ("auto", "latest", "null")
    )
    assert first == resumed and set(first[0].split()).isdisjoint(new[0].split())


STAGE_2 = "model.weight.data += 5; pl.Trainer(callbacks=[pl.callbacks.ModelCheckpoint(run.models)], **{**options, 'max_epochs': 8}).fit(model, data)"
EXPORT = "trainer.save_checkpoint(file := run.models / 'final.ckpt', weights_only=True); os.utime(file, (time.time() + 60,) * 2)"


@pytest.mark.parametrize(
    ("app", "env", "kill"),
    [
        (LIGHTNING, {"THEN": STAGE_2.replace("model.weight", "time.sleep(2.1); model.weight", 1)}, "step-7-1"),
        (LIGHTNING, {"THEN": EXPORT, "CALLBACKS": "[pl.callbacks.EarlyStopping('val_loss', patience=2)]"}, "end"),
        (TRAINER, {"CALLBACKS": "[transformers.EarlyStoppingCallback(1)]"}, "end"),
        (TRAINER, {"MAX_STEPS": "10", "THEN": "assert trainer.state.global_step == 10"}, "end"),
    ],
    ids=["a second stage", "an early stop and an export", "the Trainer's early stop", "its max_steps"],
)  # fmt: skip
def test_what_came_later_does_not_change_the_first_training(project, app, env, kill):
    [whole] = lines(make(project, app).python("app.py", env=env), "END")
    shutil.rmtree(project.root / "outputs")
    [killed] = lines(project.python("app.py", env={**env, "KILLS": kill}), "END")
    assert json.loads(killed)[0] == json.loads(whole)[0]


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"THEN": "pl.Trainer(**options).fit(Model(), data, ckpt_path=cfg.ckpt)"}, "give each its own pattern"),
        ({"KILLS": "step-5-0", "CALLBACKS": "[setattr(model, 'lr', 1) or pl.callbacks.LearningRateFinder(num_training_steps=3)]"}, "leave out LearningRateFinder"),
    ],
    ids=["a second fold", "a finder"],
)  # fmt: skip
def test_a_start_from_the_wrong_state_stops(project, env, message):
    assert message in make(project).python("app.py", env=env, code=1).stderr
