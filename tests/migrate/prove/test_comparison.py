import pytest

from cfgkit.migrate.prove.compose.comparison import Comparison
from cfgkit.migrate.prove.compose.probe.values import CALL, ERROR, MISSING


def called(key, arguments, **keys):
    return {key: "a.B", **keys, CALL: {"key": key, "arguments": arguments}}


OLD = called("class", {"x": 1}, params={"x": 1}, name="n")
NEW = called("_target_", {"x": 1}, x=1)


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ({"a": [1, {"b": None}]}, {"a": [1, {"b": None}]}, None),
        ({"a": 1}, {"a": 2}, "a: was 1, is 2"),
        ({"a": 1}, {"a": 1.0}, "a: was 1, is 1.0"),
        ({"a": 1}, {"a": True}, "a: was 1, is True"),
        ({"a": [1, 2]}, {"a": [1, 3]}, "a.1: was 2, is 3"),
        ({"a": [1]}, {"a": [1, 2]}, "a: was [1], is [1, 2]"),
        ({"a": 1}, {"a": {}}, "a: was 1, is {}"),
        ({"a": ["x"]}, {"a": "x"}, "a: was ['x'], is 'x'"),
        ({"m": called("cls", {"x": 1}, x=1)}, {"m": NEW}, None),
        ({"m": called("cls", {}, name="n")}, {"m": called("_target_", {}), "m_meta": {"name": "n"}}, None),
        ({"m": called("_target_", {"x": 1}, params={"x": 1})}, {"m": NEW, "m_meta": {}}, None),
        ({"m": called("_target_", {"params": "a config"}, params={"x": 1})}, {"m": called("_target_", {"params": "a config"}, params={"x": 1})}, None),
        ({"m": called("class", None, x=1)}, {"m": {"class": "a.B", "x": 1}}, None),
        ({"m": called("_target_", {"x": "a config"}, x=1)}, {"m": called("_target_", {"x": "a built object"}, x=1)}, "m: its constructor got a config as `x`, and would get a built object"),
        ({"a": 1}, {}, "a: is gone"),
        ({}, {"a": 1}, "a: is new"),
        ({}, {"a_meta": 1}, "a_meta: is new"),
        ({}, {"_recursive_": True}, "_recursive_: is new"),
        ({"a": 1}, {"a": ERROR}, "a: was 1, is '<error>'"),
        ({"a": MISSING}, {"a": 1}, "a: was '<missing>', is 1"),
        ({"a": MISSING, "b": ERROR}, {"a": ERROR}, None),
        ({"m": OLD}, {"m": NEW, "m_meta": {"name": "n"}}, None),
        ({"m": OLD}, {"m": {**NEW, "_recursive_": False}, "m_meta": {"name": "n"}}, None),
        ({"m": OLD}, {"m": NEW}, "m_meta.name: is gone"),
        ({"m": OLD}, {"m": {**NEW, "x": 2}, "m_meta": {"name": "n"}}, "m.params.x: was 1, is 2"),
        ({"m": OLD}, {"m": {**NEW, "_target_": "c.D"}, "m_meta": {"name": "n"}}, "m.params._target_: was 'a.B', is 'c.D'"),
        ({"m": OLD}, {"m": {k: v for k, v in OLD.items() if k != CALL}}, "m: was an object, and is now plain data"),
        ({"m": NEW}, {"m": called("_target_", None, x=1)}, "m: instantiate now fails on it"),
        ({"m": NEW}, {"m": called("_target_", {"y": 1}, x=1)}, "m: its constructor got ['x'], and would get ['y']"),
        ({"m": called("_target_", None, x=1)}, {"m": NEW}, None),
    ],
)  # fmt: skip
def test_differences(old, new, difference):
    assert list(map(str, Comparison(lambda _: False).differences(old, new))) == (
        [difference] if difference else []
    )


def test_values_that_raised_before_are_counted_apart():
    comparison = Comparison(lambda _: False)
    assert not list(
        comparison.differences({"a": ERROR, "b": 1}, {"a": ERROR, "b": 1})
    ) and comparison.unreadable == ["a"]


def test_a_node_that_is_left_on_purpose_is_no_difference():
    left = {key: value for key, value in OLD.items() if key != CALL}
    assert list(Comparison(lambda path: path == ("m",)).differences({"m": OLD}, {"m": left})) == []
