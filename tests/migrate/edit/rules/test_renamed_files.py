import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("open('conf/extra.yml')", None, 1),
        ("open('environment.yml')", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(
        project,
        "renamed-files",
        before,
        "1.1",
        files={"conf/extra.yml": "# @package _global_\na: 1\n"},
        with_rules=["yml-files"],
    ) == (after or before, findings)
