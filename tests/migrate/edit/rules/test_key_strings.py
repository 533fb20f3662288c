import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("log('old.params.w')", None, 1),
        ("log('${old.params.w}')", None, 1),
        ("log('model.params.w')", None, 0),
        ("log('net.w')", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "key-strings", before, "1.0") == (after or before, findings)
