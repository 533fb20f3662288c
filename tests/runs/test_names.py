import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfgkit.runs.directory.names import safe_component, tagged_name


@pytest.mark.parametrize(
    ("overrides", "name"),
    [
        ([], "config"),
        (["optim.lr=0.1", "+model=big"], "config_model-big_lr-0.1"),
        (["a.lr=1", "b.lr=-2"], "config_a.lr-1_b.lr--2"),
        (["~dropout", "trainer.gpus=2", "trainer.x.y=1"], "config_no-dropout"),
    ],
)
def test_tags(overrides, name):
    assert tagged_name("config", overrides, ["trainer"]) == name
    assert tagged_name("config", overrides[::-1], ["train*.*"]) == name


def test_an_altered_name_has_a_stable_hash():
    assert tagged_name("c", ["data=../../x"]) == "c_data-x_" + safe_component("c_data-../../x")[-8:]
    assert re.fullmatch(r"latest_[0-9a-f]{8}", safe_component("latest"))


@given(st.text(), st.text())
def test_any_value_gives_one_safe_and_distinct_component(one, other):
    name = tagged_name("c", [f"k={one * 9}"])
    assert 0 < len(name.encode()) <= 120
    assert not re.search(r"[=\[\](){},/\\\s\0]|^\.|\.\.", name)
    assert (name == tagged_name("c", [f"k={other * 9}"])) == (one == other)
