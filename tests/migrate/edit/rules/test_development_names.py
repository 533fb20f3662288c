import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("hydra.utils.instantiate(cfg.flat, _target_whitelist_=['a.*'])", "hydra.utils.instantiate(cfg.flat, _execution_whitelist_=['a.*'])", 0),
        ("hydra.utils.target_whitelist('a.*')", "hydra.utils.execution_whitelist('a.*')", 0),
        ("own.target_whitelist('a.*')", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "development-names", before) == (after or before, findings)
