import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('print(cfg.pretty())', 'print(OmegaConf.to_yaml(cfg))', 0),
        ('cfg.net.pretty(resolve=True)', 'OmegaConf.to_yaml(cfg.net, resolve=True)', 0),
        ('formula.pretty()', None, 1),
        ('pretty(cfg.name)', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "pretty", before, "1.0") == (after or before, findings)
