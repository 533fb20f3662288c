import pytest

from cfgkit.legacy.scan.document import HEADER_NOTE
from tests.legacy.tools import Rules, convert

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


def test_1_1_ignored_a_header_that_is_only_group():
    rules.change({"a/b.yaml": "# @package _group_\nk: 1\n"}, {"a/b.yaml": "k: 1\n"}, dialect="hydra-1.1")


def test_keywords_in_a_header_depend_on_the_mode():
    files = {"a/b.yaml": "# @package _group_._name_\nk: 1\n"}
    rules.change(files, {"a/b.yaml": "# @package a.b\nk: 1\n"}, dialect="hydra-1.3", in_1_1_mode=True)
    rules.leave(files, dialect="hydra-1.3")


def test_keywords_follow_how_the_file_is_selected():
    header = "# @package _group_.x\n"
    for item, package in (("a: b/c", "a.x"), ("a: [b/c]", "a.b.x")):
        files = {"config.yaml": f"defaults:\n  - {item}\n", "a/b/c.yaml": header}
        rules.change(files, {"a/b/c.yaml": f"# @package {package}\n"}, dialect="hydra-1.1")
    files["config.yaml"] += "  - a: b/c\n"
    (finding,) = convert(files, "hydra-1.1", only=["packages"])["a/b/c.yaml"].findings
    assert "`a.b.x` or `a.x`" in finding.problem


def test_an_option_that_is_a_list():
    before, after = ({"sizes/small.yaml": f"# @package {name}\n- 8\n"} for name in ("_group_", "sizes"))
    rules.change(before, after)
    objects = "# @package steps\n- {cls: a.B, params: {k: 1}}\n"
    Rules("objects").change(
        {"s/a.yaml": objects}, {"s/a.yaml": "# @package steps\n- {_target_: a.B, k: 1}\n"}
    )


def test_a_primary_for_config_dir_keeps_both_of_its_meanings():
    text = "\nhydra: {verbose: true}\n"
    Rules("packages", "chdir").change(
        {"pretrain/base.yaml": "# @package _group_" + text},
        {"pretrain/base.yaml": HEADER_NOTE + text},
        [("pretrain/base.yaml:1", "--config-dir")],
    )


def test_a_primary_with_the_header_group():
    Rules("packages", "chdir").change(
        {"base.yaml": "# @package _group_\nk: 1\n"},
        {"base.yaml": "# @package _global_\nk: 1\n\nhydra:\n  job:\n    chdir: true\n"},
    )


def test_in_defaults_lists():
    rules.change("defaults:\n  - a/b@_group_.x: c\n", "defaults:\n  - a/b@a.b.x: c\n")
    rules.change(
        "defaults:\n  - a@x._name_: c\n", "defaults:\n  - a@x.c: c\n", [("config.yaml:2", "chosen option")]
    )
    before, after = (
        {"t/o.yaml": f"defaults:\n  - /a@{package}: c\n"} for package in ("_group_", "_global_.a")
    )
    rules.change(before, after, dialect="hydra-1.1")
