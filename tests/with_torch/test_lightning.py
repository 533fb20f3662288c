import copy
import inspect
import logging
import pickle
from argparse import Namespace
from importlib import import_module
from typing import ClassVar

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError
from cfgkit.lightning import DatasetsMixin, assign, find, has, wrap_training_step

torch = pytest.importorskip("torch")
torchmetrics = pytest.importorskip("torchmetrics")
pytest.importorskip("lightning")
pytestmark = pytest.mark.filterwarnings("ignore:.*(many workers|srun|LeafSpec|number of training batches)")

DATA = {"a": [1.0, 2.0, 3.0], "b-x": [10.0] * 4 + [20.0], "c": [-4.0]}


@pytest.fixture(params=["lightning.pytorch", "pytorch_lightning"])
def pl(request):
    return import_module(request.param)


def section(*splits, **settings):
    return OmegaConf.create({"ds_item": "splits", "splits": list(splits), **settings})


def loader(split):
    return torch.utils.data.DataLoader(torch.tensor(DATA[split]), batch_size=2)


def trainer(pl, **options):
    quiet = dict.fromkeys(
        ["logger", "enable_progress_bar", "enable_model_summary", "enable_checkpointing"], False
    )
    return pl.Trainer(**{"accelerator": "cpu", "max_epochs": 2, **quiet, **options})


def scores(run):
    return {name: pytest.approx(value.item()) for name, value in run.callback_metrics.items()}


@pytest.fixture
def model_class(pl):
    class Model(DatasetsMixin, pl.LightningModule):
        def __init__(self, validation_ds=None, test_ds=None):
            super().__init__()
            self.validation_ds, self.test_ds = validation_ds, test_ds
            self.weight = torch.nn.Parameter(torch.zeros(()))
            self.train_mean = torchmetrics.MeanMetric()
            self.top = torchmetrics.MaxMetric()
            self.group = torchmetrics.MetricCollection({"sum": torchmetrics.SumMetric()})

        def build_loader(self, config):
            return loader(config.splits)

        def train_dataloader(self):
            return loader("c")

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=1)

        def training_step(self, batch, batch_idx):
            self.train_mean(self.weight * 2)
            return -self.weight  # the weight grows by 1 in each epoch

        def validation_step(self, batch, batch_idx):
            self.log("loss", (batch * (1 + self.weight)).mean())
            self.top(batch)
            self.log("top", self.top)
            self.group.update(batch)
            self.log_dict(self.group)

        def test_step(self, batch):
            self.log(f"is_{self.current_dataset.name}", batch.mean(), False)

    return Model


@pytest.mark.parametrize("splits", [("a", "b-x", "c"), ("c", "b-x", "a")])
def test_each_split_scores_as_it_does_alone(pl, model_class, splits, caplog):
    caplog.set_level(logging.INFO, "cfgkit")
    together = trainer(pl)
    model = model_class(section(*splits, val_dl_idx="b_x"))
    keys = set(model.state_dict())
    together.fit(model)
    expected = {}
    for split in splits:
        alone = trainer(pl)
        alone.fit(model_class(), val_dataloaders=loader(split), train_dataloaders=loader("c"))
        assert set(scores(alone)) == {"loss", "top", "sum"}
        expected |= {f"{split.replace('-', '_')}_{name}": value for name, value in scores(alone).items()}
        expected |= scores(alone) if split == "b-x" else {}
    assert {name: value.item() for name, value in together.callback_metrics.items()} == expected
    assert (expected["a_loss"], expected["a_top"], expected["a_sum"]) == (6, 3, 6)
    assert "(monitored: b_x)" in caplog.text
    assert set(model.state_dict()) == keys


@pytest.mark.parametrize(("index", "best"), [(0, "epoch=0"), (1, "epoch=1")])
def test_the_checkpoint_follows_val_dl_idx(pl, model_class, tmp_path, index, best):
    keeper = pl.callbacks.ModelCheckpoint(tmp_path, "{epoch}", monitor="loss")
    stopper = pl.callbacks.EarlyStopping("loss")
    run = trainer(pl, callbacks=[keeper, stopper], enable_checkpointing=True)
    run.fit(model_class(section("a", "c", val_dl_idx=index)))
    assert [path.stem for path in tmp_path.iterdir()] == [best]


def test_a_datamodule_a_separator_and_the_mean(pl, model_class):
    class Data(DatasetsMixin, pl.LightningDataModule):
        def __init__(self, validation_ds, test_ds):
            super().__init__()
            self.save_hyperparameters()

        def train_dataloader(self):
            return loader("c")

        def build_loader(self, config):
            return loader(config.splits)

    model, data = model_class(), Data(section("a", "b-x"), section("c"))
    model.metric_separator, model.log_mean = "/", True
    run = trainer(pl)
    run.fit(model, datamodule=data)
    found = scores(run)
    assert (found["a/loss"], found["b_x/loss"], found["loss"]) == (6, 36, 6)
    assert (found["mean/loss"], found["mean/top"]) == ((3 * 6 + 5 * 36) / 8, (3 * 3 + 5 * 20) / 8)
    assert run.test(model, datamodule=data, verbose=False) == [{"c/is_c": -4, "is_c": -4, "mean/is_c": -4}]
    assert pickle.loads(pickle.dumps(vars(data)["_cfgkit_state"])).built["test"].names == ["c"]


def test_subclasses_callbacks_and_the_end_of_the_epoch(pl, model_class):
    class Child(model_class):
        def validation_step(self, batch, batch_idx, dataloader_idx):
            super().validation_step(batch, batch_idx)
            self.log("index", float(dataloader_idx))

        def test_step(self, batch, batch_idx):
            self.validation_step(batch, batch_idx, 7)

        def on_validation_epoch_end(self):
            self.log("monitored_top", self.top.compute())
            for _ in self.each_dataset():
                self.log("double", 2 * self.top.compute())

    class Counting(pl.Callback):
        def on_validation_batch_end(self, trainer, module, *args):
            module.log("batches", 1.0, reduce_fx="sum")

    model = Child(section("b-x", "a", val_dl_idx=1), section("c"))
    model.log_mean = True
    run = trainer(pl, callbacks=[Counting()])
    run.validate(model, verbose=False)
    expected = {
        "a_index": 1,
        "b_x_index": 0,
        "monitored_top": 3,
        "b_x_double": 40,
        "a_double": 6,
        "double": 6,
    }
    expected |= {"b_x_batches": 3, "a_batches": 2, "mean_loss": 66 / 8}
    assert {name: scores(run)[name] for name in expected} == expected
    assert run.test(model, verbose=False)[0]["c_index"] == 7
    assert model.current_dataset is None
    assert copy.deepcopy(Child(section("a"))).val_dataloader()[0].dataset.tolist() == DATA["a"]


def test_no_validation_section(pl, model_class):
    run = trainer(pl)
    run.fit(model_class())
    assert (run.global_step, run.callback_metrics) == (2, {})


def test_mistakes(pl, model_class):
    with pytest.raises(CfgkitError, match="make it the first base class"):
        type("Late", (pl.LightningModule, DatasetsMixin), {})
    model = model_class()
    del model.test_ds
    with pytest.raises(CfgkitError, match=r"set self\.test_ds"):
        model.test_dataloader()
    with pytest.raises(CfgkitError, match="call it in on_validation_epoch_end"):
        next(model.each_dataset())


def test_a_step_that_returns_its_log(pl, model_class):
    class Returning(model_class):
        outputs: ClassVar = []

        @wrap_training_step
        def training_step(self, batch, batch_idx):
            return {"loss": -self.weight, "log": {"seen": 5.0}}

        @wrap_training_step
        def validation_step(self, batch, batch_idx):
            return {"log": {"size": batch.mean()}}

        def on_train_batch_end(self, outputs, batch, batch_idx):
            self.outputs.append(list(outputs))

    model, run = Returning(section("a", "c")), trainer(pl)
    run.fit(model)
    assert (scores(run)["seen"], scores(run)["c_size_epoch"], scores(run)["size"]) == (5, -4, 2)
    assert model.outputs == [["loss"]] * 2
    assert list(inspect.signature(model.training_step).parameters) == ["batch", "batch_idx"]


@pytest.mark.parametrize(
    "kind", [dict, lambda **values: Namespace(**values), lambda **values: OmegaConf.create(values)]
)
def test_settings(pl, kind):
    class Model(pl.LightningModule):
        hparams = kind(lr=1, size=2, fixed=3)
        size = property(lambda self: find(Namespace(hparams=self.hparams), "size"))
        fixed = property(lambda self: 3)

    model, data = Model(), pl.LightningDataModule()
    model.lr, data.lr, data.workers, data.hparams["only"] = 1, 1, 4, 5
    assert (find(model, "lr"), has(model, "workers"), has(model, "items")) == (1, False, False)
    assert (find(model, "workers", None), find(model, "workers", datamodule=data)) == (None, 4)
    model.trainer = trainer(pl)
    model.trainer.datamodule = data
    assert (find(model, "workers"), find(model, "only")) == (4, 5)
    assign(model, "lr", 9)
    assign(model, "size", 8)
    with pytest.raises(CfgkitError, match="fixed: cannot be set on Model"):
        assign(model, "fixed", 0)
    assert (model.lr, data.lr, model.size, model.hparams) == (9, 9, 8, kind(lr=9, size=8, fixed=3))
    with pytest.raises(AttributeError, match="absent: is not in Model"):
        assign(model, "absent", 1)


def test_a_metric_that_lasts_over_epochs(pl, model_class):
    class Best(model_class):
        def __init__(self, validation_ds):
            super().__init__(validation_ds)
            self.lowest, self.total = torchmetrics.MinMetric(), torchmetrics.SumMetric()

        def on_train_start(self):
            self.lowest.reset()  # of the sanity check

        def on_validation_epoch_start(self):
            self.total.reset()

        def validation_step(self, batch):
            self.total.update(batch * (1 + self.weight))

        def on_validation_epoch_end(self):
            for _ in self.each_dataset():
                self.lowest.update(self.total.compute())
                self.log_dict({"lowest": self.lowest.compute(), "total": self.total.compute()})

    run = trainer(pl)
    run.fit(Best(section("a", "b-x")))
    assert [scores(run)[name] for name in ("a_lowest", "b_x_lowest", "b_x_total")] == [12, 120, 180]


def test_a_metric_in_a_batch_hook(pl, model_class):
    class Late(model_class):
        def validation_step(self, batch):
            return batch

        def on_validation_batch_end(self, outputs, batch, batch_idx):
            self.top.update(outputs)
            self.log("top", self.top)

    class Outside(pl.Callback):
        def on_validation_batch_end(self, trainer, module, *args):
            module.log("again", module.top)

    run = trainer(pl)
    run.validate(Late(section("b-x", "a")), verbose=False)
    assert scores(run) == {"b_x_top": 20, "top": 20, "a_top": 3}
    run = trainer(pl, callbacks=[Outside()])
    run.validate(model_class(section("b-x", "a")), verbose=False)
    assert (scores(run)["b_x_again"], scores(run)["a_again"]) == (20, 3)


def test_more_loaders_than_datasets(pl, model_class):
    model = model_class(section("a", "c"))
    model.build_loader = lambda config: [loader(config.splits), loader("b-x")]
    with pytest.raises(CfgkitError, match="4 validation loaders for 2 datasets"):
        trainer(pl).validate(model)


def test_one_trainer_and_a_changed_list(pl, model_class):
    run, model = trainer(pl), model_class()
    for splits, top in ((("a", "b-x"), 3), (("b-x", "c", "a"), 20), (("c",), -4)):
        model.validation_ds = section(*splits)
        assert run.validate(model, verbose=False)[0]["top"] == top


def test_a_module_without_the_mixin_is_told_so(pl):
    class Data(DatasetsMixin, pl.LightningDataModule):
        validation_ds = section("a", "c")

        def build_loader(self, config):
            return loader(config.splits)

    class Plain(pl.LightningModule):
        def validation_step(self, batch):
            self.log("loss", batch.mean())

    class WithIndex(pl.LightningModule):
        def validation_step(self, batch, batch_idx, dataloader_idx):
            self.log("loss", batch.mean())

    with pytest.raises(CfgkitError, match=r"Plain gets several validation loaders.*DatasetsMixin"):
        trainer(pl).validate(Plain(), Data())
    assert len(trainer(pl).validate(WithIndex(), Data())) == 2
