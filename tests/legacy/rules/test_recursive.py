import pytest

from tests.legacy.tools import Rules

rules = Rules("objects")


def test_nested_three_deep():
    rules.change(
        "a:\n  cls: a.A\n  params:\n    b:\n      cls: a.B\n      params:\n        c:\n          - cls: a.C\n",
        "a:\n  _target_: a.A\n  _recursive_: false\n  b:\n    _target_: a.B\n    _recursive_: false\n"
        "    c:\n      - _target_: a.C\n",
    )


def test_through_a_chain_of_interpolations():
    rules.change(
        "a: {_target_: a.A, p: '${b.x}'}\nb: ${c}\nc:\n  x: ${d}\nd: {_target_: a.D}\n",
        "a: {_target_: a.A, _recursive_: false, p: '${b.x}'}\nb: ${c}\nc:\n  x: ${d}\nd: {_target_: a.D}\n",
    )


def test_held_through_another_file():
    files = {
        "config.yaml": "defaults:\n  - g: a\nm:\n  _target_: a.A\n",
        "g/a.yaml": "m:\n  p:\n    _target_: a.B\n",
    }
    rules.change(files, {"config.yaml": "defaults:\n  - g: a\nm:\n  _target_: a.A\n  _recursive_: false\n"})


def test_an_argument_named_params_is_not_flattened_twice():
    rules.change(
        "m:\n  cls: a.B\n  params:\n    params: {x: 1}\n",
        "m:\n  _target_: a.B\n  _recursive_: false\n  params: {x: 1}\n",
    )


@pytest.mark.parametrize(
    "text",
    [
        "a:\n  _target_: a.A\n  p: ${d.x}\nd: {_target_: a.D, x: 1}\n",
        "a:\n  _target_: a.A\n  p: ${b}\nb: ${c}\nc: ${b}\n",
        "a:\n  _target_: a.A\n  p: {x: [1]}\n",
    ],
)
def test_near_misses(text):
    rules.leave(text)


def test_1_1_was_recursive_already():
    rules.leave("a:\n  _target_: a.A\n  p: {_target_: a.B}\n", dialect="hydra-1.1")
