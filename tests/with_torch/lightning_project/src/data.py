from pathlib import Path

import lightning
import torch
from torch.utils.data import DataLoader


def read_points(path):
    return torch.tensor(
        [[float(each) for each in line.split(",")] for line in Path(path).read_text().split()]
    )


class Points(lightning.LightningDataModule):
    def __init__(self, data_dir):
        super().__init__()
        self.save_hyperparameters()

    def train_dataloader(self):
        return DataLoader(read_points(f"{self.hparams.data_dir}/train.csv"), 4)

    def val_dataloader(self):
        return DataLoader(read_points(f"{self.hparams.data_dir}/clean.csv"), 4)

    def test_dataloader(self):
        return DataLoader(read_points(f"{self.hparams.data_dir}/test.csv"), 4)
