import pytest

from cfgkit import CfgkitError
from cfgkit._compat import differences


def test_bases_merge_and_the_earlier_wins(load):
    files = {
        "x/a.yml": "_base_: [../b.yml, ../c.yml]\nm: {own: 1, gone: null}\nl: [1]",
        "b.yml": "m: {k: b, gone: {x: 1}}\nl: [2, 3]",
        "c.yml": "m: {k: c, c: 1}",
    }
    assert load(files) == {"m": {"own": 1, "gone": None, "k": "b", "c": 1}, "l": [1]}


def test_inherited(load):
    own = "_base_: [b.yml, c.yml]\nfirst: {_inherited_: null, a: 1}\ntrue_: {_inherited_: true}\nnew: {_inherited_: false}\nover: {_inherited_: 0, a: 1}"
    files = {"a.yml": own, "b.yml": "first: {b: 1}\ntrue_: {b: 1}\nover: 3", "c.yml": "first: {c: 1}"}
    assert load(files) == {
        "first": {"a": 1, "c": 1},
        "true_": {"_inherited_": True, "b": 1},
        "new": {"_inherited_": False},
        "over": {"a": 1},
    }


def test_values_are_pyyamls(load):
    text = "a: 1\na: 2\nlr: 1e-4\nreal: 1.0e-4\npair: 50:25\nt: !!python/tuple [1, 2]\nday: 2020-01-02\n1: x\n2.5: y\nbase: &b {k: 1}\nm: {<<: *b}"
    expected = {
        "a": 2,
        "lr": "1e-4",
        "real": 1e-4,
        "pair": 3025,
        "t": [1, 2],
        "day": "2020-01-02",
        1: "x",
        2.5: "y",
        "base": {"k": 1},
        "m": {"k": 1},
    }
    assert load({"a.yml": text}, "paddleseg") == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.yml": "_base_: b.yml", "b.yml": "_base_: ./a.yml"}, r"cycle: .*a.yml -> .*b.yml -> .*a.yml"),
        ({"a.yml": "_base_: b.yml", "b.yml": "x: 1\n_base_: gone.yml"}, r"b.yml:2: asks for 'gone.yml'"),
        (
            {"a.yml": "_base_: b.yml\nm: {a: 1}", "b.yml": "m: null"},
            r"a.yml:2: m: .*b.yml:1; add `_inherited_: false`",
        ),
        ({"a.yml": "_base_: 3"}, "a.yml:1: _base_: is no path"),
        ({"a.yml": "a: 1\nb: !!python/object/apply:os.getcwd []"}, "a.yml:2: invalid YAML"),
        ({"a.yml": "a:\n  x: 1\n  null: 1"}, "a.yml:3: a: OmegaConf cannot hold the key None"),
        ({"a.yml": "a: !!int x"}, "invalid value"),
        ({"a.yml": "[1]"}, "holds no mapping"),
        ({"a.yml": b"a: 1\nb: \xe9"}, "a.yml:2: not UTF-8"),
    ],
)
def test_mistakes(load, files, message):
    with pytest.raises(CfgkitError, match=message):
        load(files, "paddleseg")


def test_keys_that_are_no_text(load):
    assert load({"a.yml": "on: 1"}, "paddleseg") == {True: 1}
    twins = {"a.yml": "1: a\n'1': b"}
    if differences.OMEGACONF_2_4:
        with pytest.raises(CfgkitError, match=r"a\.yml:\d: OmegaConf cannot hold the key 1"):
            load(twins, "paddleseg")
    else:
        assert load(twins, "paddleseg") == {1: "a", "1": "b"}
