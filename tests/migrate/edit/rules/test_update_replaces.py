import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("OmegaConf.update(cfg, 'net', {'w': 2})", "OmegaConf.update(cfg, 'net', {'w': 2}, merge=False)", 0),
        ("OmegaConf.update(cfg, 'net', value=new)", "OmegaConf.update(cfg, 'net', value=new, merge=False)", 0),
        ("OmegaConf.update(cfg, 'size', [1])", "OmegaConf.update(cfg, 'size', [1], merge=False)", 0),
        ("OmegaConf.update(cfg, 'net', new, merge=True)", None, 0),
        ("OmegaConf.update(cfg, 'net', new, True)", None, 0),
        ("OmegaConf.update(cfg, 'net', new, **options)", None, 0),
        ("OmegaConf.update(cfg, 'name', 'y')", None, 0),
        ("OmegaConf.update(cfg, 'name', f'{y}')", None, 0),
        ("other.update(cfg, 'net', new)", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "update-replaces", before, "1.0") == (after or before, findings)


def test_it_has_merged_since_1_1(project):
    call = "OmegaConf.update(cfg, 'net', {'w': 2})"
    assert outcome(project, "update-replaces", call, "1.1") == (call, 0)
