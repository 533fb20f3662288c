"""A validation epoch of 1,000 tiny batches, with the mixin and in plain Lightning."""

import logging
import warnings
from importlib.util import find_spec

from benchmarks.timing import ratio


def against_plain_lightning() -> float | None:
    if find_spec("lightning") is None:
        return None
    import lightning
    import torch
    import torchmetrics

    from cfgkit.lightning import DatasetsMixin

    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")
    loader = torch.utils.data.DataLoader(torch.ones(2000, 4), 4)

    class Plain(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer, self.outputs = torch.nn.Linear(4, 1), []
            self.top = torchmetrics.MaxMetric()

        def val_dataloader(self):
            return [loader, loader]

        def validation_step(self, batch, batch_idx, dataloader_idx=0):
            loss = self.layer(batch).mean()
            self.outputs.append(loss)
            self.top.update(loss)
            self.log("loss", loss)

        def on_validation_epoch_end(self):
            self.log("median", torch.stack(self.outputs).median())
            self.outputs.clear()

    class Mixed(DatasetsMixin, Plain):
        def build_loader(self, config):
            return loader

    def epoch(model):
        model.validation_ds = {"ds_item": ["a", "b"]}
        trainer = lightning.Trainer(accelerator="cpu", logger=False, enable_progress_bar=False)
        return lambda: trainer.validate(model, verbose=False)

    return ratio(epoch(Mixed()), epoch(Plain()), 21)
