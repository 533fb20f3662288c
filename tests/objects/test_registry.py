import collections
import dataclasses
import fractions
import json
import warnings

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, CfgkitWarning, Registry


class Part:
    def __init__(self, *args, **kwargs):
        self.args, self.kwargs = args, kwargs


@pytest.fixture
def registry():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield Registry(Part, fractions)


def test_paddleseg_builds_direct_values_and_items_only(registry):
    node = {"type": "Part"}
    built = registry.build(
        {
            "type": "Part",
            "one": node,
            "many": [node, [node]],
            "map": {"k": node},
            "other": {"type": "embed"},
            "text": r"\${x}",
        }
    ).kwargs
    assert [type(built.pop("one")), type(built["many"].pop(0))] == [Part, Part]
    assert json.dumps(built) == json.dumps(
        {"many": [[node]], "map": {"k": node}, "other": {"type": "embed"}, "text": "${x}"}
    )


def test_template_json_builds_nothing_nested(registry):
    inner = {"type": "Part", "args": {}}
    config = OmegaConf.create(
        {"n": 3, "m": {"type": "Part", "note": 1, "args": {"inner": inner, "n": "${n}", "type": "x"}}}
    )
    assert registry.build(config.m).kwargs == {"inner": inner, "n": 3, "type": "x"}
    assert registry.build(registry.targets(config).m).kwargs["inner"] == inner
    assert Registry(Part, dialect="paddleseg").build({"type": "Part", "args": {"a": 1}}).kwargs == {
        "args": {"a": 1}
    }


def test_the_callers_arguments_arrive_untouched(registry):
    @dataclasses.dataclass
    class Options:
        a: int = 1

    given = [{"params": iter(())}], Options()
    built = registry.build({"type": "Part"}, given[0], options=given[1])
    assert built.args[0] is given[0] and built.kwargs["options"] is given[1]


def test_targets(registry):
    config = OmegaConf.create(
        {
            "loss": {"types": [{"type": "Part", "a": "???"}]},
            "m": {"type": "Fraction", "note": 1, "args": {"numerator": 2}},
            "n": "${m.args.numerator}",
            "d": {"type": "embed"},
        }
    )
    expected = {
        "loss": {"types": [{"_target_": f"{__name__}.Part", "a": "???"}]},
        "m": {"_target_": "fractions.Fraction", "numerator": 2},
        "m_meta": {"note": 1},
        "n": 2,
        "d": {"type": "embed"},
    }
    assert OmegaConf.to_container(registry.targets(config)) == expected and config.m.type == "Fraction"
    with pytest.warns(CfgkitWarning, match="note beside `args` is left out"):
        registry.targets(config.m)


def test_registering(registry):
    @registry.register("Short")
    class Local:
        pass

    @registry.register
    def make(size):
        return [size]

    registry.register(collections)
    registry.register(collections)
    assert (type(registry.build({"type": "Short"})), registry.build({"type": "make", "size": 1})) == (
        Local,
        [1],
    )
    assert "Counter" in registry and "Decimal" not in registry
    with pytest.raises(CfgkitError, match=r"Short is registered twice, as .*Local and .*Part"):
        registry.register(Part, name="Short")


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ({"type": "fracton"}, "m.type: 'fracton' is not registered; the nearest are Fraction"),
        (
            {"type": "Part", "args": {"numerator": 1}},
            "m.numerator: is given both by the config and by the caller",
        ),
        ({"type": "Fraction", "top": 1}, "m: fractions.Fraction: .*'top'; it takes numerator"),
        ({"type": "Part", "a": [{"type": "Fraction", "top": 1}]}, "m.a.0: fractions.Fraction: .*'top'"),
        ({"_target_": "no.such"}, "m: Hydra cannot build it"),
        ({"a": 1}, "m: has no `type`"),
        ({"type": "Part", "a": "${m}"}, "m.*; correct the interpolation"),
        ({"type": "Part", "a": ["???"]}, r"m.a.0: is still \?\?\?"),
    ],
)
def test_mistakes(registry, node, message):
    with pytest.raises(CfgkitError, match=message):
        registry.build(OmegaConf.create({"m": node}).m, numerator=2)


def test_plain_python_input(registry):
    node = json.loads('{"type": "Part", "args": {"a": {"b": 1}}}', object_hook=collections.OrderedDict)
    assert repr(registry.build(node).kwargs) == "{'a': {'b': 1}}"
    with pytest.raises(CfgkitError, match="a: OmegaConf refuses it"):
        registry.build({"type": "Part", "a": "${"})
    with pytest.raises(CfgkitError, match="'fractions' cannot be registered"):
        Registry("fractions")
