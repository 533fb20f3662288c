import pytest

from cfgkit import CfgkitError, expand_datasets

transformers = pytest.importorskip("transformers")
huggingface = pytest.importorskip("cfgkit.huggingface")
pytestmark = pytest.mark.filterwarnings("ignore:.*pin_memory")


def rows(label):
    return [{"input_ids": [1, 2, 3], "labels": label}] * 4


def tiny_trainer(folder, sets, **options):
    transformers.set_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = transformers.BertForSequenceClassification(transformers.BertConfig(vocab_size=8, **sizes))
    each_epoch = {"eval_strategy": "epoch", "save_strategy": "epoch", "num_train_epochs": 4}
    arguments = transformers.TrainingArguments(
        folder, learning_rate=0.05, load_best_model_at_end=True, use_cpu=True, report_to=[], **each_epoch
    )
    return transformers.Trainer(model, arguments, train_dataset=rows(0), eval_dataset=sets, **options)


@pytest.mark.parametrize(
    ("choice", "share", "best", "epochs"),
    [("a", 1, 4, 4), ("a_flipped", 0, 1, 3), ("mean", 0.5, 1, 3), ({"a": 999, "a_flipped": 1}, 0.999, 4, 4)],
)
def test_the_best_model_and_early_stopping_follow_val_dl_idx(tmp_path, choice, share, best, epochs):
    datasets = expand_datasets({"ds_item": ["a", "a_flipped"], "val_dl_idx": choice})
    stopping = transformers.EarlyStoppingCallback(2)
    trainer = tiny_trainer(tmp_path, {"a": rows(0), "a_flipped": rows(1)}, callbacks=[stopping])
    huggingface.monitor_datasets(trainer, datasets)
    trainer.train()
    assert (trainer.state.best_model_checkpoint, trainer.state.epoch) == (
        f"{tmp_path}/checkpoint-{best}",
        epochs,
    )
    found = trainer.evaluate()
    mean = share * found["eval_a_loss"] + (1 - share) * found["eval_a_flipped_loss"]
    assert found["eval_loss"] == pytest.approx(mean) == trainer.state.best_metric
    assert trainer.state.log_history[-1]["eval_loss"] == found["eval_loss"]


def test_sets_with_other_names(tmp_path):
    with pytest.raises(CfgkitError, match=r"pass a dict with the keys \['a', 'b'\]"):
        huggingface.monitor_datasets(
            tiny_trainer(tmp_path, rows(0)), expand_datasets({"ds_item": ["a", "b"]})
        )


@pytest.mark.parametrize("later", ["a", "b", "mean"])
def test_a_resume_keeps_the_monitored_set(tmp_path, later):
    def train(choice, checkpoint=None):
        trainer = tiny_trainer(tmp_path, {"a": rows(0), "b": rows(1)})
        huggingface.monitor_datasets(trainer, expand_datasets({"ds_item": ["a", "b"], "val_dl_idx": choice}))
        return trainer.train(checkpoint).global_step

    train("a")
    if later == "a":
        assert train(later, f"{tmp_path}/checkpoint-2") == 4
    else:
        with pytest.raises(
            CfgkitError, match=r"monitored a so far, and would now monitor (b|the mean of a, b)"
        ):
            train(later, f"{tmp_path}/checkpoint-2")


def test_a_resume_with_one_more_set_in_the_mean(tmp_path):
    def train(names, checkpoint=None):
        trainer = tiny_trainer(tmp_path, {name: rows(int(name == "b")) for name in names})
        huggingface.monitor_datasets(trainer, expand_datasets({"ds_item": names, "val_dl_idx": "mean"}))
        trainer.train(checkpoint)

    train(["a", "b"])
    train(["b", "a"], f"{tmp_path}/checkpoint-2")
    with pytest.raises(CfgkitError, match="scores of a, b so far, and would now monitor the mean of a, b, c"):
        train(["a", "b", "c"], f"{tmp_path}/checkpoint-2")
