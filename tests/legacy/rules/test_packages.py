import pytest

from tests.legacy.tools import Rules

rules = Rules("packages")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "# @package _global_\n"),
        ("# note\n# @package x\n", "# @package _global_\n# note\n# @package x\n"),
        ("# @package _group_\n", "# @package a.b\n"),
        ("\n#@package _group_._name_\n", "\n#@package a.b.c\n"),
        ("# @package x.y\n", "# @package x.y\n"),
    ],
)
def test_headers_of_1_0(before, after):
    rules.change({"a/b/c.yaml": f"\n{before}k: 1\n"}, {"a/b/c.yaml": f"\n{after}k: 1\n"})


def test_0_11_had_no_headers():
    before, after = ({"a/b.yaml": f"# @package {package}\nk: 1\n"} for package in ("a", "_global_"))
    rules.change(before, after, [("a/b.yaml:1", "for a comment")], dialect="hydra-0.11")


def test_near_misses():
    rules.leave("k: 1\n")
    rules.leave({"a/b.yaml": "k: 1\n"}, dialect="hydra-1.1")


def test_1_1_options_with_a_slash_keep_their_package():
    files = {"config.yaml": "defaults:\n  - a: b/c\n", "a/b/c.yaml": "k: 1\n"}
    rules.change(files, {"a/b/c.yaml": "# @package a\nk: 1\n"}, dialect="hydra-1.1")


def test_in_defaults_lists():
    rules.change("defaults:\n  - a/b@_group_.x: c\n", "defaults:\n  - a/b@a.b.x: c\n")
    rules.change(
        "defaults:\n  - a@x._name_: c\n", "defaults:\n  - a@x.c: c\n", [("config.yaml:2", "chosen option")]
    )
    before, after = (
        {"t/o.yaml": f"defaults:\n  - /a@{package}: c\n"} for package in ("_group_", "_global_.a")
    )
    rules.change(before, after, dialect="hydra-1.1")
