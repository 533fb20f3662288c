"""Reading bytecode needs no torch, so this runs on each version of Python."""

import pytest

from cfgkit.lightning.hook_code import code_of

MODULE = """
class Model:
    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        {}

    def shared(self, batch, stage=None, dataloader_idx=0, more=None):
        return batch
"""


@pytest.mark.parametrize(
    ("line", "uses_it"),
    [
        ("self.shared(batch, 'val', dataloader_idx)", False),
        ("self.shared(batch.float(), self.stage, dataloader_idx)", False),
        ("self.shared(batch[0], dataloader_idx=dataloader_idx, more=len(batch.x) + 1)", False),
        ("x = batch; return self.shared(x, batch, dataloader_idx, self.f(x, y=2))", False),
        ("self.shared(batch, 'val', dataloader_idx + 1)", True),
        ("self.shared(batch, self.names[dataloader_idx])", True),
        ("self.shared(batch, str(dataloader_idx))", True),
        ("self.shared(batch, dataloader_idx.bit_length())", True),
        ("self.shared(batch, f'{dataloader_idx}')", True),
        ("self.shared(batch, [dataloader_idx])", True),
        ("self.shared(batch, 'a' if dataloader_idx else 'b')", True),
        ("self.other(batch, dataloader_idx)", True),
    ],
)
def test_an_index_that_is_only_handed_on(line, uses_it):
    names = {"__name__": "app"}
    exec(MODULE.format(line), names)
    assert code_of(names["Model"](), "validation_step").tells_datasets_apart is uses_it
