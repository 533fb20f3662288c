"""The engine's guards, tried with a rule that is wrong on purpose, and what a folder's plan makes of them."""

import pytest

from cfgkit import CfgkitError
from cfgkit.legacy import engine
from cfgkit.legacy.rule import Change, rules_in
from cfgkit.legacy.scan.folder import Scan
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.edit.config_changes import plan_configs
from cfgkit.migrate.read.configs import Configs
from cfgkit.syntax.edits import Edit
from tests.legacy.tools import convert, listing

TEXT = "a: 1\nb: two\n"


def use_rule(monkeypatch, apply):
    monkeypatch.setattr(engine, "active_rules", lambda *_: [rules_in(engine.RULES)[0]._replace(apply=apply)])


def planned(project, files, holds_code=False):
    settings = Settings("hydra-1.3", primary=("config",))
    return plan_configs(Configs(Scan(project.write(files).root), settings, [], holds_code))


@pytest.mark.parametrize(
    "edit", [Edit(8, 11, "three"), Edit(5, 12), Edit(12, 12, "c: 3\n"), Edit(8, 8, "[")], ids=str
)
def test_new_text_with_other_data_is_refused(monkeypatch, edit):
    use_rule(monkeypatch, lambda *_: [edit])
    with pytest.raises(CfgkitError, match="without changing its meaning"):
        convert({"config.yaml": TEXT})


@pytest.mark.parametrize("in_a_value", [False, True])
def test_overlapping_edits_are_an_obstacle(project, monkeypatch, in_a_value):
    def apply(document, tree):
        node = document.root.entry("b").value
        if in_a_value:
            return [Change(node, 0, 2, "tw"), Change(node, 1, 3, "wo")]
        return [Edit(8, 10, "tw"), Edit(9, 11, "wo")]

    use_rule(monkeypatch, apply)
    changes, findings, (obstacle,), _ = planned(project, {"config.yaml": TEXT})
    assert (changes, findings, obstacle.line) == ([], [], 2)
    assert "overlap" in obstacle.problem


def test_unreadable_files_count_only_where_they_can_be_configs(project):
    files = {"config.yaml": listing("db: a"), "db/b.yaml": "a: [", "chart/template.yaml": "a: ["}
    plan = planned(project, files, holds_code=True)
    assert [finding.file for finding in plan.findings] == [str(project.root / "db/b.yaml")]
    assert plan.passed_over == [project.root / "chart/template.yaml"]


def test_a_stand_in_is_saved_like_the_file_that_needs_it_and_replaces_nothing(project):
    files = {"config.yaml": b"defaults:\r\n  - db: sql/c\r\n", "db/sql/c.yaml": "# @package d\n"}
    lines = planned(project, files).changes[-1].new.split(b"\r\n")
    assert [lines[0], *lines[2:]] == [b"# @package d", b"defaults:", b"  - /db/sql/c@_here_", b""]
    (obstacle,) = planned(project, {"db/sql_c.yaml": "a: ["}).obstacles
    assert obstacle.file == str(project.root / "db/sql_c.yaml")


def test_deeply_nested_interpolations_give_the_limit(project):
    files = {"config.yaml": "a: " + "${b}" * 2_000 + "\nb: " + "${" * 2_000 + "x" + "}" * 2_000}
    (finding,) = planned(project, files).findings
    assert finding.line == 2 and "nesting limit of 64" in finding.problem
