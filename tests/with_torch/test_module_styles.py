"""Modules in the styles that projects use, each against plain Lightning."""

import copy
import functools
import io
import json
import os
from pathlib import Path

import pytest

from cfgkit import CfgkitError
from cfgkit.lightning import DatasetsMixin
from tests.with_torch import test_lightning as base
from tests.with_torch.test_keeping_apart import Collecting, Plain, pl, validate
from tests.with_torch.test_lightning import loader, scores, section, torch, torchmetrics, trainer

pytestmark = base.pytestmark


def with_mixin(cls, **settings):
    members = {"validation_ds": section("a", "b-x", **settings), "build_loader": Collecting.build_loader}
    return type(cls.__name__, (DatasetsMixin, cls), members)()


def with_loaders(cls, *names):
    return type(cls.__name__, (cls,), {"val_dataloader": lambda _: [loader(each) for each in names]})()


class Listing(Plain):
    def validation_step(self, batch, batch_idx):
        self.outputs.append(batch)

    def on_validation_epoch_end(self):
        self.log("score", torch.cat(self.outputs).mean())


class UnderTwoNames(Plain):
    def __init__(self):
        super().__init__()
        self.mean = torchmetrics.MeanMetric()
        self.metrics = {"score": self.mean}

    def validation_step(self, batch):
        self.metrics["score"].update(batch)

    def on_validation_epoch_end(self):
        self.log("score", self.metrics["score"].compute())


class AmongItsChildren(UnderTwoNames):
    def on_validation_epoch_end(self):
        for child in self.children():
            self.log("score", child.compute())


class Scorer:
    def __init__(self, module):
        self.module = module

    def finish(self):
        self.module.log("score", torch.cat(self.module.outputs).mean())


class WithAHelper(Listing):
    def __init__(self):
        super().__init__()
        self.scorer = Scorer(self)

    def on_validation_epoch_end(self):
        self.scorer.finish()


class InAClosure(Plain):
    def __init__(self):
        super().__init__()
        seen = []
        self.add, self.result = seen.append, lambda: torch.cat(seen).mean()

    def validation_step(self, batch):
        self.add(batch)

    def on_validation_epoch_end(self):
        self.log("score", self.result())


class OnTheTrainer(Plain):
    def on_validation_epoch_start(self):
        self.trainer.seen = []

    def validation_step(self, batch):
        self.trainer.seen.append(batch)

    def on_validation_epoch_end(self):
        self.log("score", torch.cat(self.trainer.seen).mean())


class InAFrozenParameter(Plain):
    def __init__(self):
        super().__init__()
        self.total = torch.nn.Parameter(torch.zeros(()), requires_grad=False)

    def validation_step(self, batch):
        self.total += batch.sum()

    def on_validation_epoch_end(self):
        self.log("score", self.total.item())


class InAText(Plain):
    def __init__(self):
        super().__init__()
        self.text = io.StringIO()

    def validation_step(self, batch):
        print(float(batch.sum()), file=self.text)

    def on_validation_epoch_end(self):
        self.log("score", sum(map(float, self.text.getvalue().split())))


class WithAPartialStep(Listing):
    def step(self, batch, batch_idx, stage):
        self.outputs.append(batch * len(stage))

    validation_step = functools.partialmethod(step, stage="val")


class HandingAllOn(Listing):
    def step(self, batch, batch_idx):
        self.outputs.append(batch)

    def validation_step(self, *args, **kwargs):
        return self.step(*args, **kwargs)


class HandingAllOnToADefault(HandingAllOn):
    def step(self, batch, batch_idx, scale=5):
        self.outputs.append(batch * scale)


@pytest.mark.parametrize(
    "cls",
    [
        *(
            UnderTwoNames,
            AmongItsChildren,
            WithAHelper,
            InAClosure,
            OnTheTrainer,
            InAFrozenParameter,
            InAText,
        ),
        *(WithAPartialStep, HandingAllOn, HandingAllOnToADefault),
    ],
)
def test_a_module_for_one_loader(cls):
    a, b = (validate(with_loaders(cls, name))["score"].expected for name in ("a", "b-x"))
    assert validate(with_mixin(cls, val_dl_idx="mean")) == {
        "a_score": a,
        "b_x_score": b,
        "score": (a + b) / 2,
    }


class OneSumEach(Plain):
    def __init__(self):
        super().__init__()
        self.sums = torch.nn.ModuleList([torchmetrics.SumMetric(), torchmetrics.SumMetric()])

    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        return batch

    def on_validation_epoch_end(self):
        self.log("score", 100 * self.sums[0].compute() + self.sums[1].compute())


class IndexInStarArgs(OneSumEach):
    def validation_step(self, *args):
        self.step(*args)

    def step(self, batch, batch_idx, idx=0):
        self.sums[idx].update(batch)


class IndexInTheRest(OneSumEach):
    def validation_step(self, batch, batch_idx, *rest):
        self.sums[rest[0]].update(batch)


class IndexFromACallback(OneSumEach):
    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        self.sums[self.index].update(batch)


class IndexFromAHook(IndexFromACallback):
    def on_validation_batch_start(self, batch, batch_idx, dataloader_idx=0):
        self.index = dataloader_idx


class GivesTheIndex(pl.Callback):
    def on_validation_batch_start(self, trainer, module, batch, batch_idx, dataloader_idx=0):
        module.index = dataloader_idx


class FillsTheSums(pl.Callback):
    def on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx, dataloader_idx=0):
        module.sums[dataloader_idx].update(outputs)


class AddingUpWhatWasLogged(Plain):
    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        self.log("loss", batch.mean())
        self.log(f"loss{dataloader_idx}", batch.mean(), on_step=True, on_epoch=True, add_dataloader_idx=False)

    def on_validation_epoch_end(self):
        self.log("score", sum(value for key, value in self.trainer.callback_metrics.items() if "loss" in key))


class LookingUpWhatWasLogged(Plain):
    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        self.log("loss", batch.mean())

    def on_validation_epoch_end(self):
        self.log("score", sum(self.trainer.callback_metrics[f"loss/dataloader_idx_{i}"] for i in (0, 1)))


@pytest.mark.parametrize(
    ("cls", "callbacks"),
    [
        *((each, []) for each in (IndexInStarArgs, IndexInTheRest, IndexFromAHook)),
        *((each, []) for each in (AddingUpWhatWasLogged, LookingUpWhatWasLogged)),
        (IndexFromACallback, [GivesTheIndex()]),
        (OneSumEach, [FillsTheSums()]),
    ],
)
def test_a_module_for_several_loaders(cls, callbacks):
    plain = validate(with_loaders(cls, "a", "b-x"), callbacks=[*callbacks])
    assert validate(with_mixin(cls), callbacks=[*callbacks])["score"] == plain["score"]


def test_an_index_that_a_callback_keeps_for_itself_says_nothing_of_the_module():
    class Noting(pl.Callback):
        def on_validation_batch_start(self, trainer, module, batch, batch_idx, dataloader_idx=0):
            self.outputs = [dataloader_idx]

    assert validate(with_mixin(Listing), callbacks=[Noting()]) == {"a_score": 2, "b_x_score": 12, "score": 2}


def test_a_callback_that_uses_the_index_for_something_else():
    class Scoring(pl.Callback):
        def __init__(self, *, has_one_each):
            self.pooled, self.own = torchmetrics.MeanMetric(), [torchmetrics.MeanMetric() for _ in range(2)]
            self.has_one_each = has_one_each

        def on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx, dataloader_idx=0):
            self.pooled.update(batch)
            if self.has_one_each:
                self.own[dataloader_idx].update(batch)

    assert validate(with_mixin(Listing), callbacks=[Scoring(has_one_each=True)])["score"] == 2
    with pytest.raises(CfgkitError, match=r"Scoring\.pooled: mixes the datasets a and b_x"):
        validate(with_mixin(Listing), callbacks=[Scoring(has_one_each=False)])


def test_training_draws_the_numbers_that_it_draws_with_the_monitored_dataset_alone():
    class Noisy(Listing):
        def training_step(self, batch):
            return self.weight * torch.rand(())

    def trained(model):
        torch.manual_seed(0)
        trainer(pl).fit(model)
        return model.weight.item()

    assert trained(with_mixin(Noisy)) == trained(with_loaders(Noisy, "a"))


def through_a_draft(module):
    module.trainer.save_checkpoint("draft")
    os.replace("draft", "best")


class SavingTheBest(Listing):
    """a is best in the first epoch, and b-x in the last."""

    best = 99

    def on_validation_epoch_end(self):
        own = float(torch.cat(self.outputs).mean())
        self.outputs.clear()
        self.score = own + (7 - own) * self.current_epoch / 10
        Path(f"of {own}").write_text(str(self.current_epoch))
        if self.score < self.best:
            self.best = self.score
            self.save()

    def on_save_checkpoint(self, checkpoint):
        checkpoint["best"] = self.best

    def on_load_checkpoint(self, checkpoint):
        self.best = checkpoint["best"]


@pytest.mark.parametrize(
    ("save", "read"),
    [
        (lambda self: torch.save(self.score, "best"), lambda: torch.load("best")),
        (lambda self: [torch.save(self.score, "best"), torch.load("best")], lambda: torch.load("best")),
        (through_a_draft, lambda: torch.load("best")["best"]),
        (lambda self: Path("best").write_text(str(self.score)), lambda: json.loads(Path("best").read_text())),
        (lambda self: self.trainer.save_checkpoint("best"), lambda: torch.load("best")["best"]),
    ],
)
def test_the_best_file_is_the_monitored_datasets(tmp_path, monkeypatch, save, read):
    monkeypatch.chdir(tmp_path)
    cls, first = type("Saving", (SavingTheBest,), {"save": save}), trainer(pl, num_sanity_val_steps=0)
    first.fit(with_mixin(cls))
    assert read() == 2
    first.save_checkpoint("saved")
    trainer(pl, num_sanity_val_steps=0, max_epochs=4).fit(with_mixin(cls), ckpt_path="saved")
    assert read() == 2
    assert Path("of 2.0").read_text() == Path("of 12.0").read_text() == "3"


def test_each_dataset_reads_back_its_own_file_and_adds_to_a_table(tmp_path, monkeypatch):
    class Reading(SavingTheBest):
        def save(self):
            torch.save(self.score, "scratch")
            assert torch.load("scratch") == self.score
            table.write_text(json.dumps([*json.loads(table.read_text()), self.score]))

    monkeypatch.chdir(tmp_path)
    (table := Path("table")).write_text("[]")
    trainer(pl, num_sanity_val_steps=0).fit(with_mixin(Reading))
    assert json.loads(table.read_text()) == [12, 2, 11.5]


def test_the_best_pretrained_model_is_the_monitored_datasets(tmp_path, monkeypatch):
    class Saving(SavingTheBest):
        def save(self):
            (twin := copy.deepcopy(self.bert)).pooler.dense.bias.data.fill_(self.score)
            torch.save(twin, "whole")
            twin.save_pretrained("best")

    transformers = pytest.importorskip("transformers")
    monkeypatch.chdir(tmp_path)
    model, sizes = with_mixin(Saving), {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    model.bert = transformers.BertModel(transformers.BertConfig(vocab_size=4, **sizes)).train()
    trainer(pl, num_sanity_val_steps=0).fit(model)
    assert transformers.BertModel.from_pretrained("best").pooler.dense.bias.tolist() == [2] * 4


def test_what_is_handed_to_the_script_is_not_taken_back():
    class Reporting(Listing):
        def on_validation_epoch_end(self):
            self.report(float(torch.cat(self.outputs).mean()))

    model, rows = with_mixin(Reporting), []
    model.report = rows.append
    validate(model)
    assert rows == [12, 2]


def test_a_hook_that_only_shows_the_scores_has_all_their_names():
    class Showing(AddingUpWhatWasLogged):
        def on_validation_end(self):
            self.shown = dict(self.trainer.callback_metrics)

    validate(model := with_mixin(Showing))
    assert (model.shown["loss"], model.shown["b_x_loss"]) == (2, 12)


def test_only_the_monitored_dataset_changes_what_is_trained():
    class Freezing(Listing):
        def on_validation_epoch_end(self):
            self.weight.requires_grad_(bool(torch.cat(self.outputs).mean() < 10))
            self.trainer.optimizers[0].add_param_group({"params": [torch.nn.Parameter(torch.zeros(()))]})

    model, run = with_mixin(Freezing), trainer(pl, num_sanity_val_steps=0)
    run.fit(model)
    assert (model.weight.item(), len(run.optimizers[0].param_groups)) == (2, 3)

    class Once(Freezing):
        def on_validation_epoch_end(self):
            if torch.cat(self.outputs).mean() > 10:
                self.weight.requires_grad_(False)

    trainer(pl).fit(model := with_mixin(Once))
    assert model.weight.requires_grad


def test_training_must_not_step_by_one_dataset_where_the_mean_is_monitored():
    class Stepping(Listing):
        def on_validation_epoch_end(self):
            self.last = torch.cat(self.outputs).mean()

        def on_train_epoch_end(self):
            torch.optim.lr_scheduler.ReduceLROnPlateau(self.trainer.optimizers[0]).step(self.last)

    class ByTheClock(Stepping):
        def on_train_epoch_end(self):
            torch.optim.lr_scheduler.StepLR(self.trainer.optimizers[0], 1).step()
            print(self.last)

    trainer(pl).fit(with_mixin(Stepping))
    trainer(pl).fit(with_mixin(ByTheClock, val_dl_idx="mean"))
    with pytest.raises(CfgkitError, match=r"last: Stepping\.on_train_epoch_end would step a scheduler"):
        trainer(pl).fit(with_mixin(Stepping, val_dl_idx="mean"))


def test_a_leftover_hook_that_hands_over_the_whole_section():
    class Leftover(Collecting):
        def build_loader(self, config):
            return loader("a")

        def val_dataloader(self):
            return self.build_loader(self.validation_ds)

    with pytest.raises(CfgkitError, match="never calls build_loader for one dataset"):
        validate(Leftover())


def test_the_search_for_a_learning_rate(tmp_path):
    model = with_mixin(type("Searching", (Listing,), {"lr": 1}))
    run = trainer(pl, default_root_dir=tmp_path, max_epochs=30)
    found = pl.tuner.Tuner(run).lr_find(model, num_training=20, early_stop_threshold=None)
    assert len(found.results["lr"]) == 20


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_torchscript():
    class Scripted(Listing):
        def forward(self, x):
            return x + 1

    assert with_mixin(Scripted).to_torchscript()(torch.zeros(())) == 1


@pytest.mark.parametrize(
    ("then", "now", "named"),
    [
        ({"files": ["en/dev.json"]}, {"files": ["de/dev.json"]}, r"en.dev\.json so far.*de.dev\.json"),
        ({"files": ["en"]}, {"files": ["copy/en"]}, None),
        ({"files": ["en"]}, {"files": ["other/en"]}, "other.en, so"),
        ({"split": "dev"}, {"split": "test"}, "dev so far, and would now monitor test"),
        ({"files": ["en/dev.json"]}, {"files": ["scratch/dev.json"], "batch_size": 2}, None),
    ],
)
def test_a_resume_on_other_data_of_the_same_name(tmp_path, monkeypatch, then, now, named):
    class Same(Collecting):
        def build_loader(self, config):
            return loader("a")

    def fit(settings, epochs, **options):
        model, run = Same(), trainer(pl, max_epochs=epochs)
        model.validation_ds = settings
        run.fit(model, **options)
        return run

    monkeypatch.chdir(tmp_path)
    for folder, text in (
        ("en", "one"),
        ("de", "eins"),
        ("scratch", "one"),
        ("copy/en", "one"),
        ("other/en", "uno!"),
    ):
        Path(folder).mkdir(parents=True)
        Path(folder, "dev.json").write_text(text)
    Path("en/cache").write_text("")
    fit(then, 1).save_checkpoint("saved")
    if named:
        with pytest.raises(CfgkitError, match=named):
            fit(now, 2, ckpt_path="saved")
    else:
        assert scores(fit(now, 2, ckpt_path="saved"))["score"] == 2
