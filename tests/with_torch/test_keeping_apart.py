"""What the two guarantees need besides the scores: single side effects, resuming, and clear errors."""

import copy
import pickle

import pytest

from cfgkit import CfgkitError
from cfgkit.lightning import DatasetsMixin
from tests.with_torch import test_lightning as base
from tests.with_torch.test_guarantees import History
from tests.with_torch.test_lightning import loader, scores, section, torch, torchmetrics, trainer

pl = pytest.importorskip("lightning.pytorch")
pytestmark = base.pytestmark


class Plain(pl.LightningModule):
    """The weight grows by 1 in each epoch. The datasets' means are 2 (a), 12 (b-x) and -4 (c)."""

    def __init__(self):
        super().__init__()
        self.weight, self.outputs = torch.nn.Parameter(torch.zeros(())), []

    def train_dataloader(self):
        return loader("c")

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1)

    def training_step(self, batch):
        return -self.weight


class Collecting(DatasetsMixin, Plain):
    validation_ds = test_ds = section("a", "b-x")

    def build_loader(self, config):
        return loader(config.splits)

    def validation_step(self, batch):
        self.outputs.append(batch)

    def score(self):
        score = torch.cat(self.outputs).mean()
        self.outputs.clear()
        return score

    def on_validation_epoch_end(self):
        self.log("score", self.score())


class Data(DatasetsMixin, pl.LightningDataModule):
    validation_ds = section("a", "b-x")
    build_loader = Collecting.build_loader


def validate(model, data=None, **options):
    run = trainer(pl, **options)
    run.validate(model, data, verbose=False)
    return scores(run)


@pytest.mark.parametrize(("choice", "score"), [("a", 2), ("b_x", 12), ("mean", 7), ({"a": 4, "b_x": 1}, 4)])
def test_training_is_stepped_once_and_by_the_monitored_score(choice, score):
    class Stepping(Collecting):
        validation_ds = section("a", "b-x", val_dl_idx=choice)

        def configure_optimizers(self):
            optimizer = super().configure_optimizers()
            self.plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
            return optimizer

        def on_validation_epoch_end(self):
            own = self.score()
            self.plateau.step(own)
            self.weight.grad = torch.tensor(-10.0)
            self.trainer.optimizers[0].step()
            self.trainer.optimizers[0].param_groups[0]["lr"] /= 2
            self.trainer.should_stop |= choice == "a" and bool(own > 10)
            self.logger.log_metrics({"direct": float(own)}, 0)

    model, run = Stepping(), trainer(pl, num_sanity_val_steps=0, logger=History())
    run.fit(model)
    assert (model.plateau.last_epoch, model.plateau.best) == (2, score)
    assert (model.weight.item(), run.optimizers[0].param_groups[0]["lr"]) == (1 + 10 + 0.5 + 5, 0.25)
    assert run.logger.values == ({"a_direct": [2, 2], "direct": [12, 12]} if choice == "b_x" else {"b_x_direct": [12, 12], "direct": [2, 2]})  # fmt: skip


@pytest.mark.parametrize("choice", ["a", "b_x", "mean"])
def test_each_dataset_logs_the_learning_rate_that_training_has(choice):
    class Stepping(Collecting):
        validation_ds = section("a", "b-x", val_dl_idx=choice)

        def configure_optimizers(self):
            optimizer = torch.optim.SGD(self.parameters(), lr=2.0)
            self.plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.1, patience=0)
            return optimizer

        def on_validation_epoch_end(self):
            own, group = self.score(), self.trainer.optimizers[0].param_groups[0]
            self.log("before", group["lr"])
            self.plateau.step(own)
            self.log_dict({"after": group["lr"], "last": torch.tensor(self.plateau.get_last_lr()[0])})
            self.log("score", own)  # a's is the old rate, by chance

    run = trainer(pl, num_sanity_val_steps=0, logger=History())
    run.fit(Stepping())
    logged = run.logger.values
    for prefix in ("", "a_", "b_x_"):
        assert logged[f"{prefix}before"] == [2, 2]
        assert logged[f"{prefix}after"] == logged[f"{prefix}last"] == pytest.approx([2, 0.2])
    assert (logged["a_score"], logged["b_x_score"]) == ([2, 2], [12, 12])


def test_hooks_run_once_with_nothing_to_keep_apart():
    calls = []

    class Simple(Collecting):
        def validation_step(self, batch):
            self.log("loss", batch.mean())

        def on_validation_epoch_start(self):
            calls.append(self)

        def on_validation_epoch_end(self):
            calls.append(self)
            self.log("weight", self.weight)

    assert validate(Simple()) == {"a_loss": 2, "b_x_loss": 12, "loss": 2, "weight": 0}
    assert len(calls) == 2


def test_an_index_that_is_only_handed_on_is_not_used():
    class Taking(Collecting):
        def validation_step(self, batch, batch_idx, dataloader_idx=0):
            self.outputs.append(batch)

    class Handing(Taking):
        def validation_step(self, batch, batch_idx, dataloader_idx=0):
            del batch_idx
            return super().validation_step(batch, 0, dataloader_idx=dataloader_idx)

    class Pooling(Handing):
        def validation_step(self, batch, batch_idx, loader_idx):
            self.add(batch, loader_idx)

        def add(self, batch, dataloader_idx):
            self.outputs.append(batch + 0 * dataloader_idx)

    class ByName(Collecting):
        @torch.no_grad()
        def validation_step(self, batch):
            self.outputs.append(batch * bool(self.current_dataset.name))

    assert validate(Handing()) == {"a_score": 2, "b_x_score": 12, "score": 2}
    assert validate(Pooling()) == validate(ByName()) == {"score": 66 / 8}


def test_each_dataset_has_its_own_metrics_and_lists_and_shares_the_rest():
    class Looping(Collecting):
        def on_validation_epoch_end(self):
            self.table = {}
            for dataset in self.each_dataset():
                self.table[dataset.name] = self.score()
                self.log("score", self.table[dataset.name])
            self.log("sum", sum(self.table.values()))

    class Named(Collecting):
        def validation_step(self, batch):
            self.total = getattr(self, "total", None) or torchmetrics.SumMetric()
            self.total.update(batch * bool(self.current_dataset))

        def on_validation_epoch_end(self):
            for _ in self.each_dataset():
                self.log("total", self.total.compute())

    assert validate(Looping()) == {"a_score": 2, "b_x_score": 12, "score": 2, "sum": 14}
    assert validate(Named()) == {"a_total": 6, "b_x_total": 60, "total": 6}


def test_a_datamodule_chooses_the_means_and_the_separator():
    data = Data()
    data.validation_ds, data.log_mean, data.metric_separator = (
        section("a", "b-x", val_dl_idx="mean"),
        True,
        "/",
    )

    class Model(Collecting):
        def validation_step(self, batch):
            super().validation_step(batch)
            self.log("loss", batch.mean())

    each = {f"{name}/{key}": value for name, value in (("a", 2), ("b_x", 12)) for key in ("loss", "score")}
    assert validate(Model(), data) == {**each, "loss": 7, "score": 7, "mean/loss": 66 / 8}


def test_a_layers_cache_and_a_transfer_hook_are_no_obstacle():
    class Caching(torch.nn.Module):
        def forward(self, batch):
            self.calls, self.last = getattr(self, "calls", 0) + 1, batch
            return batch

    class Model(Collecting):
        def setup(self, stage):
            self.net = Caching()

        def training_step(self, batch):
            return self.net(batch).sum() * self.weight

        def on_after_batch_transfer(self, batch, dataloader_idx):
            if not self.training:
                self.outputs.append(batch)
            return batch

        def validation_step(self, batch):
            self.net(batch)

    run = trainer(pl)
    run.fit(model := Model())
    assert scores(run) == {"a_score": 2, "b_x_score": 12, "score": 2}
    assert copy.deepcopy(model).outputs == []


@pytest.mark.parametrize("in_buffer", [True, False])
def test_each_datasets_best_score_outlasts_a_resume(tmp_path, in_buffer):
    class Best(Collecting):
        def __init__(self):
            super().__init__()
            self.register_buffer("best", torch.tensor(99.0), persistent=in_buffer)

        def on_validation_epoch_end(self):
            self.best = torch.min(self.best, self.score() * self.weight)
            self.log("best", self.best)

        def on_save_checkpoint(self, checkpoint):
            checkpoint["best"] = self.best

        def on_load_checkpoint(self, checkpoint):
            self.best = self.best if in_buffer else checkpoint["best"]

    first, second = (trainer(pl, max_epochs=epochs, num_sanity_val_steps=0) for epochs in (1, 2))
    first.fit(Best())
    first.save_checkpoint(tmp_path / "last.ckpt")
    assert "cfgkit_dataset_states" in torch.load(tmp_path / "last.ckpt", weights_only=True)
    second.fit(Best(), ckpt_path=tmp_path / "last.ckpt")
    assert scores(second) == {"a_best": 2, "b_x_best": 12, "best": 2}


def test_the_tuner_replaces_the_callbacks():
    class Tuned(Collecting):
        lr = 1

    run = trainer(pl)
    run.fit(model := Tuned())
    run.callbacks = run.callbacks[1:]
    run.fit_loop.max_epochs = 3
    run.fit(model)
    assert scores(run) == {"a_score": 2, "b_x_score": 12, "score": 2}
    assert len(pickle.loads(pickle.dumps(run.callbacks))) == 1


class CountsTrainingToo(Collecting):
    seen = 0

    def training_step(self, batch):
        self.seen += 1
        return super().training_step(batch)

    def validation_step(self, batch):
        self.seen += len(batch)

    def on_validation_epoch_end(self):
        self.log("seen", float(self.seen))


class ClearsInTraining(Collecting):
    def on_train_epoch_start(self):
        self.outputs.clear()

    def validation_step(self, batch):
        self.outputs.extend(batch[batch > 5])  # none in a

    def on_validation_epoch_end(self):
        self.log("large", float(len(self.outputs)))


class MovesWeights(Collecting):
    def on_validation_epoch_end(self):
        self.weight.data += self.score()


class ScoresAfterTraining(Collecting):
    validation_ds = section("a", "b-x", val_dl_idx="mean")

    def on_validation_epoch_end(self):
        pass

    def on_train_epoch_end(self):
        self.log("score", self.score())


class HasATable(Collecting):
    def setup(self, stage):
        self.table = torch.zeros(17_000_000)

    def validation_step(self, batch):
        self.table[0] += 1


class Leftover(Collecting):
    def val_dataloader(self):
        return loader("a")


class Iterating(Collecting):
    def validation_step(self, dataloader_iter):
        next(dataloader_iter)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CountsTrainingToo, "seen: differs between the datasets, and code outside.*current_dataset.name"),
        (ClearsInTraining, "outputs: is empty for a.*reset it at the start or the end of validation"),
        (MovesWeights, "weight: on_validation_epoch_end changes these weights.*each_dataset"),
        (ScoresAfterTraining, "outputs: .*on_train_epoch_end reads one dataset's, so 'score' would not be"),
        (HasATable, "table: is changed in place, and is too large"),
        (Leftover, r"Leftover.validation_ds: is set, but Leftover.val_dataloader never calls build_loader"),
        (Iterating, "takes `dataloader_iter`"),
    ],
)
def test_where_no_guarantee_can_be_kept(model, message):
    with pytest.raises(CfgkitError, match=message):
        trainer(pl).fit(model())


def test_own_loaders_that_do_not_ignore_a_section():
    class Wrapping(Collecting):
        def val_dataloader(self):
            return super().val_dataloader()

    class Building(Collecting):
        def val_dataloader(self):
            return self.build_loader(self.validation_ds.__class__({"splits": "c"}))

    class HoldsData(Leftover):
        validation_ds = torch.utils.data.TensorDataset(torch.ones(2))

    class OwnData(pl.LightningDataModule):
        val_dataloader = Leftover.val_dataloader

    assert [validate(each())["score"] for each in (Wrapping, Building, HoldsData)] == [2, -4, 2]
    with pytest.raises(
        CfgkitError, match=r"OwnData\.val_dataloader never calls build_loader.*move the section"
    ):
        validate(Collecting(), OwnData())


def test_callbacks_that_would_mix_or_crash():
    class Holding(pl.Callback):
        def __init__(self):
            self.metrics = {0: torchmetrics.SumMetric(), 1: torchmetrics.SumMetric()}

        def on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx, dataloader_idx=0):
            self.metrics[0].update(batch)

    class Indexing(Holding):
        def on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx, dataloader_idx=0):
            self.metrics[dataloader_idx].update(batch)

    class Counting(pl.Callback):
        count = 0

        def on_validation_batch_start(self, *args):
            self.count += 1

    class Scoring(Counting):
        def on_validation_epoch_end(self, trainer, module):
            module.log("count", float(self.count))

    class Short(pl.Callback):
        def on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx):
            pass

    for callback, message in (
        (Holding, r"Holding\.metrics\[0\]: mixes the datasets a and b_x; keep one for each dataloader_idx"),
        (Scoring, r"Scoring\.count: mixes the datasets"),
        (Short, r"Short\.on_validation_batch_end: has no `dataloader_idx`.*add `dataloader_idx=0`"),
    ):
        with pytest.raises(CfgkitError, match=message):
            validate(Collecting(), callbacks=[callback()])
    validate(Collecting(), callbacks=[fine := Indexing(), Counting()])
    assert [each.compute() for each in fine.metrics.values()] == [6, 60]


def test_the_mixin_on_the_datamodule_alone():
    class Mixing(Plain):
        def setup(self, stage):
            self.total = torchmetrics.SumMetric()

        def validation_step(self, batch, batch_idx, dataloader_idx=0):
            self.total.update(batch)

    class Naming(Mixing):
        def validation_step(self, batch, batch_idx, dataloader_idx=0):
            self.total.update(batch)
            self.log(f"total{dataloader_idx}", self.total)

    for model in (Mixing, Naming):
        with pytest.raises(CfgkitError, match=r"\.total: mixes the datasets.*DatasetsMixin"):
            validate(model(), Data())
    data = Data()
    data.validation_ds = section("a", "c", val_dl_idx="mean")
    with pytest.raises(CfgkitError, match="cannot average their scores"):
        validate(Mixing(), data)


RANKS = """
import cfgkit, hydra, lightning, torch, torchmetrics
from cfgkit.lightning import DatasetsMixin

class Model(DatasetsMixin, lightning.LightningModule):
    log_mean = True

    def __init__(self, validation_ds):
        super().__init__()
        self.validation_ds, self.outputs, self.top = validation_ds, [], torchmetrics.MaxMetric()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def build_loader(self, config):
        return torch.utils.data.DataLoader(torch.arange(4.0) * config.scale)

    def validation_step(self, batch):
        self.outputs.append(batch)
        self.top.update(batch)
        self.log("top", self.top)
        self.log("loss", batch.mean(), sync_dist=True)
        if batch in (2, 6):  # only rank 0 gets these
            self.log("rare", batch.mean())

    def on_validation_epoch_end(self):
        self.log("sum", self.all_gather(torch.cat(self.outputs)).sum(), sync_dist=True)

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options("app.*"))
def main(cfg):
    trainer = lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp_spawn", logger=False)
    trainer.validate(hydra.utils.instantiate(cfg.model), verbose=False)
    print([trainer.callback_metrics[name].item() for name in ("loss", "top", "sum", "3_sum", "mean_loss", "mean_rare")])

if __name__ == "__main__":
    main()
"""


def test_the_mean_over_two_spawned_ranks(project):
    config = "model: {_target_: app.Model, validation_ds: {ds_item: [1, 3], scale: '${.ds_item}', val_dl_idx: mean}}"
    project.write({"app.py": RANKS, "config.yaml": config})
    done = project.python("app.py", env={"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"})
    assert done.stdout.splitlines()[-1] == "[3.0, 6.0, 12.0, 18.0, 3.0, 4.0]"


class Tally:
    def __init__(self):
        self.values = []


class Loose(torchmetrics.Metric):
    """None of its state is declared."""

    def __init__(self):
        super().__init__()
        self._sum, self.array, self.groups, self.tally = 0.0, torch.zeros(1).numpy(), {"all": []}, Tally()

    def update(self, batch):
        self._sum += float(batch.sum())
        self.array += float(batch.sum())
        self.groups["all"].extend(batch.tolist())
        self.tally.values.extend(batch.tolist())

    def compute(self):
        return torch.tensor(self._sum + self.array[0] + sum(self.groups["all"]) + sum(self.tally.values))


def test_a_metric_with_undeclared_state():
    class Model(Collecting):
        def setup(self, stage):
            self.metric = Loose()

        def validation_step(self, batch):
            self.metric.update(batch)

        def on_validation_epoch_end(self):
            self.log("sum", self.metric.compute())

    assert validate(Model()) == {"a_sum": 24, "b_x_sum": 240, "sum": 24}


def test_a_metric_that_is_pooled_on_purpose_and_logged_for_each_step():
    class Model(Collecting):
        def setup(self, stage):
            self.metric = torchmetrics.SumMetric()

        def validation_step(self, batch, batch_idx, dataloader_idx=0):
            self.metric(batch + 0 * dataloader_idx)
            self.log("step", self.metric, on_step=True, on_epoch=False)

        def on_validation_epoch_end(self):
            self.log("sum", self.metric.compute())

    assert validate(Model())["sum"] == 66


def test_each_dataset_draws_what_it_would_draw_alone():
    class Model(Collecting):
        def on_validation_epoch_start(self):
            torch.manual_seed(7)

        def validation_step(self, batch):
            self.outputs.append(torch.rand(1))

    found, alone = validate(Model()), Model()
    alone.validation_ds = section("b-x")
    assert found["b_x_score"] == validate(alone)["score"]


def test_scratch_attributes_a_curriculum_and_scores_that_are_not_logged():
    class Model(Collecting):
        def take(self, batch):
            self.batch = batch

        def training_step(self, batch):
            self.take(batch)
            return self.weight * self.batch.sum()

        def validation_step(self, batch):
            self.take(batch)
            self.outputs.append(self.batch)

        def on_validation_epoch_end(self):
            self.trainer.callback_metrics["direct"] = self.score()
            self.trainer.datamodule.level += 1
            self.trainer.datamodule.rows.level += 1

    data, run = Data(), trainer(pl, num_sanity_val_steps=0)
    data.train_dataloader, data.rows = Model().train_dataloader, torch.utils.data.TensorDataset()
    data.level = data.rows.level = 0
    run.fit(Model(), data)
    assert (data.level, data.rows.level) == (2, 2)
    assert scores(run) == {"a_direct": 2, "b_x_direct": 12, "direct": 2}


def test_what_is_out_of_the_mixins_reach(tmp_path):
    class Dividing(Collecting):
        def on_validation_epoch_end(self):
            self.log("mean", self.score() / self.trainer.num_val_batches[0])

    class Filing(Collecting):
        def validation_step(self, batch):
            with open(tmp_path / "out", "a") as stream:
                stream.write("x")

        def on_validation_epoch_end(self):
            self.log("count", float(len((tmp_path / "out").read_text())))

    class Later(pl.Callback):
        count = 0

        def on_validation_batch_start(self, *args):
            self.count += 1

        def on_train_epoch_end(self, trainer, module):
            trainer.callback_metrics["count"] = self.count

    with pytest.raises(CfgkitError, match=r"num_val_batches: Dividing\.on_validation_epoch_end reads it"):
        validate(Dividing())
    with pytest.raises(CfgkitError, match="scores what the steps have written to a file"):
        validate(Filing())
    with pytest.raises(CfgkitError, match=r"Later\.count: mixes the datasets"):
        validate(Collecting(), callbacks=[Later()])
