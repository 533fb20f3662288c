import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, expand_datasets
from cfgkit.lightning import DatasetsMixin
from tests.with_torch import test_lightning as base
from tests.with_torch.test_lightning import loader, scores, section, torch, trainer

pl, model_class, pytestmark = base.pl, base.model_class, base.pytestmark


def test_any_depth_of_subclasses_logs_each_metric_once(pl):
    class Parent(DatasetsMixin, pl.LightningModule):
        validation_ds = test_ds = section("a", "c")
        log_mean = True

        def build_loader(self, config):
            return loader(config.splits)

        def validation_step(self, batch):
            self.log("steps", 1.0, reduce_fx="sum")

        def on_validation_batch_end(self, outputs, batch, batch_idx):
            self.log("ends", 1.0, reduce_fx="sum")

    class Silent(Parent):
        test_step = Parent.validation_step

    class Calling(Silent):
        def validation_step(self, batch):
            super().validation_step(batch)

    class Forwarding(Calling):
        def validation_step(self, *args, **kwargs):
            super().validation_step(*args, **kwargs)

        def on_validation_batch_end(self, *args):
            super().on_validation_batch_end(*args)

        def test_step(self, *args):
            self.validation_step(*args)

    class Sibling(Parent):
        def validation_step(self, batch, batch_idx=None, name="steps"):
            self.log(name, 1.0, reduce_fx="sum")

    deep = type("Deep", (type("Between", (Forwarding,), {}),), {})
    steps = {"a_steps": 2, "c_steps": 1, "steps": 2, "mean_steps": 7 / 4}
    ends = {name.replace("steps", "ends"): value for name, value in steps.items()}
    for model in (Silent, Calling, Forwarding, deep, type("Diamond", (Silent, Sibling), {})):
        run = trainer(pl)
        run.validate(model(), verbose=False)
        assert scores(run) == steps | ends, model
        run.test(model(), verbose=False)
        assert scores(run) == steps, model


@pytest.mark.parametrize("in_datamodule", [False, True])
def test_resuming_with_another_monitored_dataset(pl, model_class, tmp_path, in_datamodule):
    class Data(DatasetsMixin, pl.LightningDataModule):
        build_loader, train_dataloader = model_class.build_loader, model_class.train_dataloader

    class Model(model_class):
        def on_save_checkpoint(self, checkpoint):  # with no call to super()
            checkpoint["own"] = 1

    def fit(validation_ds, ckpt_path=None):
        model, data = Model(validation_ds), Data() if in_datamodule else None
        if data:
            model.validation_ds, data.validation_ds = None, validation_ds
        run = trainer(pl, max_epochs=2 if ckpt_path else 1, reload_dataloaders_every_n_epochs=1)
        run.fit(model, datamodule=data, ckpt_path=ckpt_path)
        return run

    file = tmp_path / "first.ckpt"
    fit(section("a", "c")).save_checkpoint(file)
    with pytest.raises(CfgkitError, match=r"monitored a so far, and would now monitor c.*back to a"):
        fit(section("c", "a"), file)
    with pytest.raises(CfgkitError, match="would now monitor the mean of a, c"):
        fit(section("a", "c", val_dl_idx="mean"), file)
    assert fit(section("c", "a", val_dl_idx="a"), file).current_epoch == 2
    assert trainer(pl).validate(Model(section("c")), ckpt_path=file, verbose=False)[0]["top"] == -4

    older = torch.load(file, weights_only=True)
    assert (older["own"], older.pop("cfgkit_monitored_dataset")) == (1, "a")
    torch.save(older, file)
    assert fit(section("c", "a"), file).current_epoch == 2

    fit(section("a", "c", val_dl_idx="mean")).save_checkpoint(file)
    assert fit(section("c", "a", val_dl_idx={"a": 2, "c": 2}), file).current_epoch == 2
    with pytest.raises(CfgkitError, match="mean of a, c so far, and would now monitor the mean of a, b_x, c"):
        fit(section("a", "c", "b-x", val_dl_idx="mean"), file)


def test_sections_in_hyperparameters_load_with_weights_only(pl, tmp_path):
    class Whole(DatasetsMixin, pl.LightningModule):
        def __init__(self, sets):
            super().__init__()
            self.save_hyperparameters(sets)
            self.validation_ds, self.layer = sets, torch.nn.Linear(1, 1)

        def validation_step(self, batch):
            pass

    class Model(DatasetsMixin, pl.LightningModule):
        validation_step = Whole.validation_step

        def __init__(self, sets, test_ds):
            super().__init__()
            self.save_hyperparameters()
            self.validation_ds, self.layer = sets, torch.nn.Linear(1, 1)

    class Data(DatasetsMixin, pl.LightningDataModule):
        def __init__(self, validation_ds):
            super().__init__()
            self.save_hyperparameters()

        def build_loader(self, config):
            return loader(config.splits)

    def summary(each):
        datasets = expand_datasets(each)
        return [(name, item.path) for name, item in datasets], datasets.monitored

    text, alone = section("a", "c", path="${top}/${.splits}", val_dl_idx=1), section("c", path="${.splits}")
    root = OmegaConf.create({"top": "data", "text": text, "alone": alone})
    wanted, file = ([("a", "data/a"), ("c", "data/c")], 1), tmp_path / "model.ckpt"
    for model in (Whole(root.text), Model(root.text, root.alone)):
        run = trainer(pl)
        run.validate(model, datamodule=Data(root.text), verbose=False)
        run.save_checkpoint(file)
        loaded = type(model).load_from_checkpoint(file, weights_only=True)
        assert summary(loaded.validation_ds) == wanted
        assert summary(Data.load_from_checkpoint(file, weights_only=True).hparams.validation_ds) == wanted
    assert summary(loaded.hparams.test_ds) == ([("c", "c")], 0)
    assert model.hparams.test_ds is root.alone
