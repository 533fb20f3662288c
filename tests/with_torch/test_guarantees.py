"""The mixin against plain Lightning, on generated modules."""

import os
from random import Random

import pytest

from cfgkit.lightning import DatasetsMixin
from tests.with_torch import test_lightning as base
from tests.with_torch.generated_modules import FOR_ONE_LOADER, FOR_SEVERAL_LOADERS, class_of, source_of
from tests.with_torch.test_lightning import section, torch, trainer

pl = pytest.importorskip("lightning.pytorch")
pytestmark = [base.pytestmark, pytest.mark.filterwarnings("ignore:The ``compute`` method")]
ROUNDS = int(os.environ.get("CFGKIT_ROUNDS", "1"))


class History(pl.loggers.Logger):
    name = version = "history"

    def __init__(self):
        super().__init__()
        self.values = {}

    def log_hyperparams(self, params):
        pass

    def log_metrics(self, metrics, step):
        for name, value in metrics.items():
            if name != "epoch":
                self.values.setdefault(name, []).append(value)


def generate(habits, seed):
    """Every habit leads one module, so that none is left out by chance."""
    random, every = Random(seed), list(habits.values())
    source = source_of([every[seed % len(every)], *random.sample(every, random.randint(0, 3))], random)
    data = {name: [random.uniform(1, 9) for _ in range(random.randint(2, 7))] for name in "abc"}
    loaders = {name: torch.utils.data.DataLoader(torch.tensor(values), 2) for name, values in data.items()}
    options = {"num_sanity_val_steps": random.choice([0, 2]), "max_epochs": 3, "inference_mode": False}
    return random, source, loaders, options


def history(model, options, loaders=None):
    """What the logger gets from a `fit` and then a `validate`, and what the callbacks see last."""
    run = trainer(pl, logger=History(), **options)
    run.fit(model, base.loader("a"), loaders)
    model.on_train_epoch_start()  # for a module that resets there
    run.validate(model, loaders, verbose=False)
    return run.logger.values, {name: value.item() for name, value in run.callback_metrics.items()}


def with_mixin(source, loaders, **settings):
    model = class_of(source, DatasetsMixin, pl.LightningModule)()
    model.validation_ds = section(*loaders, **settings)
    model.build_loader = lambda config: loaders[config.splits]
    return model


def assert_close(found, wanted, source):
    assert found.keys() == wanted.keys(), source
    for name in wanted:
        assert found[name] == pytest.approx(wanted[name], rel=1e-5), f"{name}\n{source}"


@pytest.mark.parametrize("seed", range(ROUNDS * len(FOR_ONE_LOADER)))
def test_a_module_for_one_loader_logs_what_each_dataset_gives_alone(seed):
    random, source, loaders, options = generate(FOR_ONE_LOADER, seed)
    choice = random.choice([*"abc", "mean", {"a": 3, "b": 0, "c": 1}])
    weights = choice if isinstance(choice, dict) else {name: choice in (name, "mean") for name in "abc"}
    alone = {
        name: history(class_of(source, pl.LightningModule)(), options, each) for name, each in loaders.items()
    }
    for part, found in enumerate(history(with_mixin(source, loaders, val_dl_idx=choice), options)):
        wanted = {f"{name}_{key}": value for name in alone for key, value in alone[name][part].items()}
        for key in alone["a"][part]:
            if not key.endswith("_step"):
                total = sum(weights[name] * torch.tensor(alone[name][part][key]) for name in alone)
                wanted[key] = (total / sum(weights.values())).tolist()
            elif choice in list(alone):
                wanted[key] = alone[choice][part][key]
        assert_close(found, wanted, source)


@pytest.mark.parametrize("seed", range(ROUNDS * 2 * len(FOR_SEVERAL_LOADERS)))
def test_a_module_for_several_loaders_gives_what_it_does_without_the_mixin(seed):
    random, source, loaders, options = generate(FOR_SEVERAL_LOADERS, seed)
    plain = history(class_of(source, pl.LightningModule)(), options, list(loaders.values()))
    mixed = history(with_mixin(source, loaders, val_dl_idx=random.randrange(3)), options)
    for found, wanted in zip(mixed, plain, strict=True):
        renamed = {}
        for key, value in wanted.items():
            name, _, index = key.partition("/dataloader_idx_")
            renamed[f"{'abc'[int(index)]}_{name}" if index else name] = value
        assert renamed
        assert_close({key: found.get(key) for key in renamed}, renamed, source)
