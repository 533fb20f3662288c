import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('hydra.utils.instantiate(cfg.old, x=cfg)', 'hydra.utils.instantiate(cfg.old, x=cfg, _recursive_=False)', 0),
        ('hydra.utils.instantiate(cfg.old, x=1)', None, 0),
        ('hydra.utils.instantiate(cfg.old, w=2)\nprint(cfg.old.name)', 'hydra.utils.instantiate(cfg.old, w=2)\nprint(cfg.old_meta.name)', 0),
        ('hydra.utils.instantiate(cfg.old, w=2)\nprint(cfg.old.params.w)', 'hydra.utils.instantiate(cfg.old, w=2)\nprint(cfg.old.w)', 1),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "instantiate-arguments", before, "0.11") == (after or before, findings)
