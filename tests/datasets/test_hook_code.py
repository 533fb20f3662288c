"""Reading bytecode needs no torch, so this runs on each version of Python."""

import pytest

from cfgkit.lightning.hook_code import code_of
from cfgkit.lightning.star_args import has_room_for_the_index, uses_the_index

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


@pytest.mark.parametrize(
    ("line", "own", "others"),
    [
        ("self.k = dataloader_idx", {"k"}, set()),
        ("self.k = self.names[dataloader_idx].lower()", {"k"}, set()),
        ("batch.k = dataloader_idx", set(), {"k"}),
        ("print(dataloader_idx); self.k = 1", set(), set()),
        ("if dataloader_idx: self.k = 1", set(), set()),
    ],
)
def test_where_the_index_is_stored(line, own, others):
    names = {"__name__": "app"}
    exec(MODULE.format(line), names)
    code = code_of(names["Model"](), "validation_step")
    assert (code.keeps_index_in, code.puts_index_in) == (own, others)


@pytest.mark.parametrize(
    ("call", "has_room", "is_used"),
    [
        ("two(*args)", False, False),
        ("two(*args, **options)", False, False),
        ("inner.two(*args, **options)", False, False),
        ("two(*args[:2])", True, False),
        ("ignoring(*args)", True, False),
        ("using(*args, **options)", True, True),
        ("with_a_stage(*args)", False, False),
    ],
)
def test_an_index_that_is_handed_on_in_star_args(call, has_room, is_used):
    class Base:
        inner = property(lambda self: self)

        def two(self, batch, batch_idx): ...
        def ignoring(self, batch, batch_idx, idx): ...
        def using(self, batch, batch_idx, idx=0):
            return idx

        def with_a_stage(self, batch, batch_idx, stage="val"):
            return stage

    names = {"Base": Base}
    exec(f"class Model(Base):\n def step(self, *args, **options): return self.{call}", names)
    step = names["Model"]().step
    assert (has_room_for_the_index(step, 2), uses_the_index(step, 2)) == (has_room, is_used)
