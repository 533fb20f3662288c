import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("x = '${env:HOME}'", None, 1),
        ("x = '${oc.env:HOME}'", None, 0),
        ("'${env:HOME} in a docstring'", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "env-in-code", before, "1.1") == (after or before, findings)
