import logging
import os

import lightning
import torch
from torchmetrics import MeanSquaredError


class Line(lightning.LightningModule):
    def __init__(self, lr):
        super().__init__()
        self.save_hyperparameters()
        self.slope = torch.nn.Parameter(torch.zeros(()))
        self.error = MeanSquaredError()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.hparams.lr)

    def on_train_epoch_start(self):
        if os.environ.get("FAIL_IN_EPOCH") == str(self.current_epoch):
            raise MemoryError
        logging.info("epoch %d", self.current_epoch)

    def training_step(self, batch):
        return ((self.slope * batch[:, 0] - batch[:, 1]) ** 2).mean()

    def validation_step(self, batch):
        self.error(self.slope * batch[:, 0], batch[:, 1])
        self.log("val/loss", self.error)

    def test_step(self, batch):
        self.log("test/loss", self.training_step(batch))
