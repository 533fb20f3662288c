import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("x = {'cls': 'a.B', 'params': {}}", None, 1),
        ("x = {'params': weights, 'target': 'cuda'}", None, 0),
        ("x = {'_target_': 'a.B', 'w': 1}", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "python-objects", before, "1.0") == (after or before, findings)
