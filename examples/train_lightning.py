"""Train a network on scikit-learn's digits, and validate it on several splits at once.

python examples/train_lightning.py
python examples/train_lightning.py epochs=20 hydra.callbacks.run.resume=latest
"""

import csv
from collections import defaultdict
from pathlib import Path

import hydra
import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from matplotlib.figure import Figure
from omegaconf import DictConfig
from sklearn.datasets import load_digits
from torch.utils.data import DataLoader, TensorDataset
from torchmetrics.classification import MulticlassAccuracy

import cfgkit
from cfgkit.lightning import DatasetsMixin

TRAINING_IMAGES = 1400
SPLITS = {
    "clean": lambda images: images,
    "noisy": lambda images: (
        images + 0.4 * torch.randn(images.shape, generator=torch.Generator().manual_seed(0))
    ),
    "shifted": lambda images: images.roll(1, dims=1),
}


def digits(part: slice, split: str = "clean") -> TensorDataset:
    if split not in SPLITS:
        raise SystemExit(f"There is no split {split!r}. Use {', '.join(SPLITS)}.")
    data = load_digits()
    images = torch.tensor(data.images[part] / 16, dtype=torch.float32)
    return TensorDataset(SPLITS[split](images).flatten(1), torch.tensor(data.target[part]))


class Classifier(DatasetsMixin, lightning.LightningModule):
    def __init__(self, config: DictConfig, workers: int) -> None:
        super().__init__()
        self.config, self.workers, self.validation_ds = config, workers, config.validation_ds
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(64, config.hidden), torch.nn.ReLU(), torch.nn.Linear(config.hidden, 10)
        )
        self.accuracy = MulticlassAccuracy(10, average="micro")

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), self.config.lr)

    def train_dataloader(self):
        data = digits(slice(TRAINING_IMAGES))
        return DataLoader(data, self.config.batch_size, shuffle=True, num_workers=self.workers)

    def build_loader(self, config: DictConfig):
        return DataLoader(digits(slice(TRAINING_IMAGES, None), config.splits), config.batch_size)

    def training_step(self, batch):
        images, labels = batch
        return torch.nn.functional.cross_entropy(self.layers(images), labels)

    def validation_step(self, batch):
        images, labels = batch
        logits = self.layers(images)
        self.accuracy(logits, labels)
        self.log("val_loss", torch.nn.functional.cross_entropy(logits, labels), sync_dist=True)
        self.log("val_accuracy", self.accuracy)


def plot_curves(logs: Path, names: list[str], file: Path) -> None:
    curves = defaultdict(dict)
    for table in sorted(logs.glob("*/metrics.csv"), key=lambda each: each.stat().st_mtime):  # one per attempt
        for row in csv.DictReader(table.read_text().splitlines()):
            for name in names:
                if value := row.get(f"{name}_val_accuracy"):
                    curves[name][int(row["epoch"])] = float(value)
    axes = Figure().subplots()
    for name, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), marker="o", label=name)
    axes.set(xlabel="epoch", ylabel="accuracy")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    axes.figure.savefig(file)


@hydra.main(config_path="../conf", config_name="lightning", **cfgkit.hydra_options("hydra_plugins.*"))
def main(cfg: DictConfig) -> dict[str, float]:
    run = cfgkit.current_run()
    lightning.seed_everything(cfg.seed)
    best = ModelCheckpoint(run.models, "best", monitor="val_loss", enable_version_counter=False)
    last = ModelCheckpoint(run.models, "last", enable_version_counter=False)
    trainer = lightning.Trainer(
        accelerator="cpu",
        devices=cfg.devices,
        max_epochs=cfg.epochs,
        callbacks=[best, last],
        logger=CSVLogger(run.log, name=None),
        log_every_n_steps=10,
        enable_progress_bar=False,
    )
    checkpoint = run.models / "last.ckpt"
    resumed_from = checkpoint if run.resumed and checkpoint.exists() else None
    model = Classifier(cfg.model, cfg.workers)
    trainer.fit(model, ckpt_path=resumed_from)
    if not trainer.callback_metrics:  # resumed with no epoch left, so the curves need no new point
        trainer.logger = None
        trainer.validate(model, verbose=False)

    scores = {name: value.item() for name, value in trainer.callback_metrics.items()}
    if trainer.is_global_zero:
        names = cfgkit.expand_datasets(cfg.model.validation_ds).names
        plot_curves(run.log, names, run.web / "accuracy.png")
        for name, score in scores.items():
            print(f"{name}: {score:.3f}")
        print(f"Saved in {run.dir}")
    return scores


if __name__ == "__main__":
    main()
