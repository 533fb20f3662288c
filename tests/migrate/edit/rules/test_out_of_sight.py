import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('send(cfg)', None, 1),
        ('f(**cfg.old)', None, 1),
        ('for key in cfg.old: pass', None, 1),
        ('print(cfg)', None, 0),
        ('send(cfg.flat)', None, 0),
        ('send(cfg.name)', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "out-of-sight", before, "1.0") == (after or before, findings)
