import pytest

from tests.legacy.tools import Rules

rules = Rules("objects")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "m:\n  # why\n  name: n  # c\n  cls: a.B\n  params:\n    name: p\nz: 1\n",
            "m:\n  _target_: a.B\n  name: p\nm_meta:\n  # why\n  name: n  # c\nz: 1\n",
        ),
        ("m: {name: n, cls: a.B, params: {x: 1}}\n", "m: {_target_: a.B, x: 1}\nm_meta: {name: n}\n"),
        ("{m: {cls: a.B, params: null, name: n}}\n", "{m: {_target_: a.B}, m_meta: {name: n}}\n"),
        (
            "m:\n  name: &n x\n  cls: a.B\n  params:\n    y: *n\n",
            "m_meta:\n  name: &n x\nm:\n  _target_: a.B\n  y: *n\n",
        ),
        (
            "m:\n  cls: a.B\n  params: {}\n  n:\n    cls: c.D\n    params: {}\n    tag: t",
            "m:\n  _target_: a.B\nm_meta:\n  n:\n    _target_: c.D\n  n_meta:\n    tag: t",
        ),
    ],
)
def test_forms(before, after):
    rules.change(before, after)


def test_keys_moved_up_for_their_anchor_stay_clear_of_the_node_above():
    rules.change(
        "a:\n  n: 1\n  cls: a.B\n  params: {}\nb:\n  n: &n 2\n  cls: a.B\n  params: {}\n",
        "a:\n  _target_: a.B\na_meta:\n  n: 1\nb_meta:\n  n: &n 2\nb:\n  _target_: a.B\n",
    )


def test_only_0_11_ignored_the_keys_beside_a_class_without_params():
    text = "m:\n  cls: a.B\n  x: 1\n"
    rules.change(text, "m:\n  _target_: a.B\nm_meta:\n  x: 1\n", dialect="hydra-0.11")
    rules.change(text, "m:\n  _target_: a.B\n  x: 1\n", dialect="hydra-1.0")


def test_keys_in_another_file():
    rules.change(
        {
            "config.yaml": "defaults:\n  - g: a\nm:\n  name: n\n",
            "g/a.yaml": "m:\n  cls: a.B\n  params: {x: 1}\n",
        },
        {
            "config.yaml": "defaults:\n  - g: a\nm_meta:\n  name: n\n",
            "g/a.yaml": "m:\n  _target_: a.B\n  x: 1\n",
        },
    )


def test_a_file_that_is_the_object_moves_one_package_up():
    rules.change(
        {"m/a.yaml": "# @package _group_\nname: n\ncls: a.B\nparams:\n  x: 1\n"},
        {"m/a.yaml": "# @package _global_\nm:\n  _target_: a.B\n  x: 1\nm_meta:\n  name: n\n"},
    )


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("name: n\ncls: a.B\nparams: {x: 1}\n", 2, "the root"),
        ("l:\n  - name: n\n    cls: a.B\n    params: {x: 1}\n", 3, "a list item"),
        ("m:\n  _target_: c.D\n  p: {name: n, cls: a.B, params: {x: 1}}\n", 3, "a parameter"),
        ("m: {name: n, cls: a.B, params: {x: 1}}\nm_meta: 1\n", 1, "is taken"),
    ],
)
def test_no_room(text, line, reason):
    rules.leave(text, [(f"config.yaml:{line}", reason)])


def test_a_new_key_in_a_collection_of_objects_is_reported():
    rules.change(
        "c:\n  a: {cls: a.B, params: {}, on_cpu: 1}\n  b: {cls: a.B, params: {}}\n",
        "c:\n  a: {_target_: a.B}\n  a_meta: {on_cpu: 1}\n  b: {_target_: a.B}\n",
        [("config.yaml:2", "is a new key")],
    )
