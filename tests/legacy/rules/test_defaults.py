"""The rules for defaults lists, together, as they edit the same lines."""

from itertools import permutations

import pytest
import yaml

from cfgkit.legacy import engine
from cfgkit.legacy.rule import rules_in
from tests.legacy.tools import Rules, convert, listing

rules = Rules(*(rule.name for rule in rules_in(engine.RULES) if rule.name.startswith("defaults-")))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["a: b", "_self_"], ["a: b"]),
        (["hydra/output: x  # c", "a: b"], ["a: b", "override hydra/output: x  # c"]),
        (["hydra/mine: x", "hydra: y"], ["hydra/mine: x", "hydra: y"]),
        (["a: b\n    optional: true", "optional: false\n    c: d"], ["optional a: b", "c: d"]),
        (["a@p: b", "c: ${defaults.0.a}_x"], ["a@p: b", "c: ${a@p}_x"]),
        (["a: b.yaml", "c.yml", "d: 2019", "e: v1.2"], ["a: b", "c", 'd: "2019"', "e: v1.2"]),
        (["a: b", "a: 'c.yaml'", "a@p: d"], ["a/b", "'a/c'", "a@p: d"]),
    ],
)
def test_forms(before, after):
    rules.change(listing(*before), listing("_self_", *after))


def test_flow_style():
    rules.change(
        "defaults: [{hydra/output: x}, {a: b, optional: true}, c]\n",
        "defaults: [_self_, {optional a: b}, c, {override hydra/output: x}]\n",
    )


@pytest.mark.parametrize("dialect", ["hydra-0.11", "hydra-1.0", "hydra-1.1"])
@pytest.mark.parametrize("schemas", [(), (("config", "config_schema"),), (("runs/x", "x_schema"),)])
@pytest.mark.parametrize("file", ["config.yaml", "runs/x.yaml"])
def test_a_list_in_brackets_ends_as_one_with_dashes_does(dialect, schemas, file):
    def converted(text):
        return yaml.safe_load(convert({file: text}, dialect=dialect, schemas=schemas)[file].text)

    pool = ["hydra/output: x", "hydra/launcher: y", "a: b", "c", "_self_"]
    for items in (each for size in (1, 2, 3) for each in permutations(pool, size)):
        assert converted(f"defaults: [{', '.join(items)}]\n") == converted(listing(*items)), items


def test_0_11_keeps_the_last_of_a_repeated_group_overridable():
    rules.change(listing("a: b", "a: c"), listing("_self_", "a/b", "a: c"), dialect="hydra-0.11")


def test_1_1_keeps_its_order():
    rules.leave(listing("a: b.yaml", "_self_"), dialect="hydra-1.1")
    rules.change(
        listing("hydra/output: x", "a: b"), listing("a: b", "override hydra/output: x"), dialect="hydra-1.1"
    )


def test_a_list_that_was_ignored():
    rules.change(
        {"config.yaml": listing("_self_", "a: b"), "a/b.yaml": "defaults:  # c\n  - x: y  # d\nk: 1\n"},
        {"a/b.yaml": "# defaults:\n# c\n#   - x: y\n# d\nk: 1\n"},
    )


def test_an_included_file_may_be_a_primary_too():
    files = {"config.yaml": listing("_self_", "base"), "base.yaml": listing("_self_", "a: b")}
    rules.change(
        files, {"base.yaml": "# defaults:\n#   - _self_\n#   - a: b\n"}, [("base.yaml:1", "switched off")]
    )
    rules.leave(files, [("base.yaml:1", "now counts")], primary=("base",))


def test_a_primary_in_a_folder_counted_from_the_root():
    rules.change(
        {"runs/x.yaml": listing("common", "hydra/output: o", "a: b\n    optional: true")},
        {"runs/x.yaml": listing("_self_", "/common", "optional /a: b", "override /hydra/output: o")},
    )


def test_an_optional_group_gets_a_folder(tmp_path):
    (tmp_path / "b").mkdir()
    text = listing("a: ???\n    optional: true", "b: x\n    optional: true", "stored: x")
    assert convert({"config.yaml": text}, root=tmp_path)["config.yaml"].folders == ["a"]


def test_1_1_still_took_the_optional_flag():
    Rules("defaults-optional").change(
        "defaults:\n  - g: a\n    optional: true\n", "defaults:\n  - optional g: a\n", dialect="hydra-1.1"
    )


@pytest.mark.parametrize("item", ["g: {a: 1}", "g: [a, b]", "g: []", "null: a", "'@p': null"])
@pytest.mark.parametrize("file", ["config.yaml", "runs/a.yaml"])
def test_a_malformed_item_stays_for_hydra_to_judge(item, file):
    assert f"{item}\n" in convert({file: listing(item, "g: a", "g: b")})[file].text
