from argparse import Namespace

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, CfgkitWarning, drop_unpicklable, flatten, to_bool
from cfgkit.plugin.resolvers import register_resolvers


def test_flatten():
    config = OmegaConf.create(
        {"a": {"lr": 1}, "b": {"lr": "${a.lr}", "none": {}}, "l": [1], "m": [{"k": "???"}]}
    )
    assert flatten(config) == {"a.lr": 1, "b.lr": 1, "b.none": {}, "l": [1], "m.0.k": "???"}
    assert flatten(Namespace(a={"b": 1}), "/") == {"a/b": 1}
    assert flatten({"a.b": 1, "a": {"b": 2}}) == {"'a.b'": 1, "a.b": 2}
    assert flatten({}) == {}


@pytest.mark.parametrize("kind", [dict, Namespace])
def test_drop_unpicklable(kind):
    class Odd:
        def __reduce__(self):
            raise KeyError("odd")

    settings = kind(a=1, f=lambda: None, odd=Odd())
    with pytest.warns(CfgkitWarning) as caught:
        assert drop_unpicklable(settings) == kind(a=1) != settings
    assert [str(each.message).split()[0] for each in caught] == ["f", "odd"]


def test_to_bool():
    assert [to_bool(word) for word in ["Y", "yes", "t", "TRUE", "On", "1", 1]] == [True] * 7
    assert [to_bool(word) for word in ["n", "No", "F", "false", "OFF", "0", False]] == [False] * 7
    assert to_bool("maybe", strict=False) == "maybe"
    with pytest.raises(CfgkitError, match="'maybe' is not a boolean"):
        to_bool("maybe")
    register_resolvers()
    assert OmegaConf.create({"a": "${cfgkit.bool:${oc.env:NO_SUCH_NAME,off}}"}).a is False


def test_dropping_from_a_config():
    flags = {"allow_objects": True, "struct": True, "readonly": True}
    config = OmegaConf.create({"a": "???", "b": "${gone}", "c": {"f": lambda: 1}}, flags=flags)
    with pytest.warns(CfgkitWarning, match="c cannot be pickled"):
        assert OmegaConf.to_container(drop_unpicklable(config)) == {"a": "???", "b": "${gone}"}
    assert "c" in config
    for function in (drop_unpicklable, flatten):
        with pytest.raises(CfgkitError, match="a ListConfig"):
            function(OmegaConf.create([1]))
