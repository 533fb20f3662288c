import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, CfgkitWarning, Registry, complete_paddleseg


class Roads:
    NUM_CLASSES, IGNORE_INDEX, IMG_CHANNELS = 2, 9, 4


def complete(text, **options):
    config = OmegaConf.create(text)
    OmegaConf.set_struct(config, True)
    OmegaConf.set_readonly(config, True)
    result = complete_paddleseg(config, Registry(Roads), **options)
    assert (
        config == OmegaConf.create(text) and complete_paddleseg(result, Registry(Roads), **options) == result
    )
    return result


@pytest.mark.parametrize(
    ("given", "today", "old"),
    [
        ({"type": "sgd"}, {"type": "SGD"}, {"type": "Momentum", "momentum": 0.9}),
        (
            {"type": "SGD", "momentum": 0.5},
            {"type": "Momentum", "momentum": 0.5},
            {"type": "Momentum", "momentum": 0.5},
        ),
        ({"type": "adam"}, {"type": "Adam"}, {"type": "Adam"}),
    ],
)
def test_optimizers(given, today, old):
    assert [complete({"optimizer": given}, old=each).optimizer for each in (False, True)] == [today, old]


def test_the_scheduler():
    warm = "iters: %d\nlr_scheduler: {type: PolynomialDecay, warmup_iters: 30, warmup_start_lr: 0}"
    assert [complete(warm % iters).lr_scheduler.decay_steps for iters in (100, 10)] == [70, 1]
    scheduler = complete(warm % 100, old=True).lr_scheduler
    assert (scheduler.decay_steps, scheduler.end_lr, scheduler.power) == (100, 0, 0.9)
    config = complete("iters: 5\nlearning_rate: {value: 0.1, decay: {type: poly, power: 2}}")
    later = OmegaConf.merge(
        {"iters": 0}, OmegaConf.to_container(config), {"iters": 100, "learning_rate": {"value": 0.2}}
    )
    assert OmegaConf.to_container(later.lr_scheduler, resolve=True) == {
        "type": "PolynomialDecay",
        "learning_rate": 0.2,
        "power": 2,
        "end_lr": 0,
        "decay_steps": 100,
    }
    with pytest.warns(CfgkitWarning, match="no effect"):
        assert complete("learning_rate: {decay: {end_lr: 1}}\nlr_scheduler: {type: A}").lr_scheduler == {
            "type": "A"
        }


def test_what_comes_from_the_dataset():
    text = "train_dataset: {type: Roads}\nmodel: {type: M, backbone: {type: B}}\nloss: {types: [{type: MixedLoss, losses: [{type: A}]}], coef: [1, 2]}\ndistill_loss: {types: [{type: K}], coef: [1]}"
    config = OmegaConf.to_container(complete(text), resolve=True)
    assert config["model"] == {"type": "M", "backbone": {"type": "B", "in_channels": 4}, "num_classes": 2}
    assert (
        config["loss"]["types"] == [{"type": "MixedLoss", "losses": [{"type": "A", "ignore_index": 9}]}] * 2
    )
    assert config["distill_loss"]["types"] == [{"type": "K", "ignore_index": 9}]
    assert complete(text, old=True).loss.types[1].losses == [{"type": "A"}]
    plain = complete(
        "train_dataset: {type: Dataset, num_classes: 3}\nval_dataset: {type: Dataset}\nmodel: {type: M}"
    )
    assert (
        plain.model.num_classes,
        plain.val_dataset.num_classes,
        OmegaConf.is_interpolation(plain.model, "num_classes"),
    ) == (3, 3, True)
    assert complete("train_dataset: {type: Roads}\nmodel: {num_classes: 5}", old=True).model.num_classes == 5
    with pytest.warns(
        CfgkitWarning, match="model.num_classes is not filled in: pass a registry that has Other"
    ):
        complete("train_dataset: {type: Other}\nmodel: {type: M}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "train_dataset: {type: Roads}\nmodel: {num_classes: 5}",
            "Roads.NUM_CLASSES of train_dataset.type is 2, and model.num_classes is 5",
        ),
        (
            "val_dataset: {type: Dataset, ignore_index: 0}\nloss: {types: [{ignore_index: 1}], coef: [1]}",
            "val_dataset.ignore_index is 0, and loss.types.0.ignore_index is 1",
        ),
        ("loss: {types: [{}, {}], coef: [1, 2, 3]}", "loss.types has 2 entries, and loss.coef has 3"),
        ("learning_rate: {value: 1}\nlr_scheduler: {type: A}", "learning_rate.value and lr_scheduler"),
        ("lr_scheduler: {warmup_iters: 1}", "needs lr_scheduler.warmup_start_lr"),
        ("model: 3", "model: is no mapping"),
        ("train_dataset: {type: [A]}", "train_dataset.type: is no name"),
        ("iters: ${gone}\nlr_scheduler: {type: PolynomialDecay}", "'gone' not found"),
    ],
)
def test_conflicts(text, message):
    with pytest.raises(CfgkitError, match=message):
        complete(text)
