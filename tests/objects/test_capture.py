import copy
import dataclasses
import enum
import functools
import inspect
import math
import pickle
from pathlib import Path

import pytest
from hydra.utils import instantiate
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import DictConfig, OmegaConf

from cfgkit import CfgkitError, CfgkitWarning, capture_args, config_of

pytestmark = pytest.mark.filterwarnings("ignore:(?s).*whitelist")


class Colour(enum.Enum):
    RED = 1


@capture_args
class Box:
    def __init__(this, a=1, *rest, b="x", **more):
        this.held = a, rest, b, more

    def __eq__(self, other):
        return type(self) is type(other) and repr(self) == repr(other)

    def __repr__(self):
        return repr(self.held)


class Child(Box):
    def __init__(self, size, act=lambda: None):
        super().__init__(a=size * 2)


class Quiet:
    @capture_args
    def __init__(self, items, callback=None):
        items.append("changed")


class QuietChild(Quiet):
    def __init__(self, n):
        super().__init__([n])


@capture_args
class Heir(dict):
    pass


@capture_args
@dataclasses.dataclass(frozen=True)
class Frozen:
    inner: object
    sizes: list = dataclasses.field(default_factory=lambda: [1])


@dataclasses.dataclass(frozen=True)
class FrozenChild(Frozen):
    extra: int = 2


@dataclasses.dataclass
class Doubling:
    size: int

    def __post_init__(self):
        self.size *= 2


@capture_args
@dataclasses.dataclass
class CapturedDoubling(Doubling):
    pass


@dataclasses.dataclass
class DoublingChild(CapturedDoubling):
    extra: int = 0


def rebuilt(instance):
    return instantiate(OmegaConf.create(OmegaConf.to_yaml(config_of(instance))))


def test_defaults_and_keywords():
    assert config_of(Box(c=3)) == {"_target_": f"{__name__}.Box", "a": 1, "b": "x", "c": 3}
    assert list(inspect.signature(Box).parameters) == ["a", "rest", "b", "more"]


def test_the_outermost_call_counts():
    assert config_of(Child(2)) == {"_target_": f"{__name__}.Child", "size": 2}
    assert config_of(QuietChild(2)) == {"_target_": f"{__name__}.QuietChild", "n": 2}
    assert config_of(Quiet([]))["items"] == []


@pytest.mark.parametrize(
    "instance",
    [
        Box(1, 2, (3, [4]), b={5}),
        Box(Path("x"), b=Colour.RED, f=math.sqrt, kind=Box, raw=b"\0"),
        Box({"_target_": "os.getcwd"}, b={(1, 2): None}),
        Box("${x}", b=["\\${y", "???"]),
        Frozen([Box(Child(1))]),
        FrozenChild({"k": Frozen(None)}, extra=3),
        Heir(a=1),
        DoublingChild(3),
        Box(Path("${x}")),
    ],
    ids=range(9),
)
def test_an_equal_object(instance):
    for each in (instance, pickle.loads(pickle.dumps(instance)), copy.deepcopy(instance)):
        assert rebuilt(each) == instance


def test_configs_stay_configs():
    root = OmegaConf.create(
        {"n": 2, "plain": {"a": "${n}"}, "lazy": {"_target_": "os.getcwd", "t": r"\${n}"}}
    )
    a, _, b, more = rebuilt(Box(root.plain, b=root.lazy, c=[{"k": 1}], f=functools.partial(Box, 7))).held
    assert (type(a), a.a, type(b), b.t, b._target_) == (DictConfig, 2, DictConfig, "${n}", "os.getcwd")
    assert (repr(more["c"]), more["f"]()) == ("[{'k': 1}]", Box(7))


TEXT = st.lists(st.sampled_from(["${", "}", "\\", "x", "???", "%24", "1e-4", "_target_"]), max_size=4).map(
    "".join
)


@given(
    st.recursive(
        st.none() | st.integers() | TEXT,
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.tuples(inner)
            | st.dictionaries(TEXT, inner, max_size=2)
            | inner.map(Box)
        ),
        max_leaves=6,
    )
)
def test_any_plain_argument_comes_back(value):
    assert rebuilt(Box(value)) == Box(value)


def test_what_cannot_be_stored():
    loop = []
    loop.append(loop)
    with open(__file__) as file:
        instance = Box(Quiet([file, loop], callback=lambda: None))
    with pytest.warns(CfgkitWarning) as caught:
        config = config_of(pickle.loads(pickle.dumps(instance)))
    assert [str(each.message).split()[3] for each in caught] == ["a.items.0", "a.items.1.0", "a.callback"]
    assert OmegaConf.missing_keys(config) == {"a.items[0]", "a.items[1][0]", "a.callback"}


def test_what_would_come_back_changed():
    with pytest.warns(CfgkitWarning) as caught:
        config = config_of(Box(Doubling(1), _partial_=True))
    assert [str(each.message).split()[3] for each in caught] == ["_partial_", "a"]
    assert OmegaConf.missing_keys(config) == {"a"} and "_partial_" not in config


def test_mistakes():
    with pytest.raises(CfgkitError, match="decorate the class"):
        config_of(object())
    with pytest.raises(TypeError, match="size"):
        Child()
