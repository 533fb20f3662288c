import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('HydraConfig().hydra.job.name', 'HydraConfig.get().job.name', 0),
        ('HydraConfig.instance().hydra.job', 'HydraConfig.get().job', 0),
        ('keep(HydraConfig())', None, 1),
        ('HydraConfig.instance().set_config(cfg)', None, 0),
        ('HydraConfig().get()', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(
        project, "hydra-config", before, "1.0", above="from hydra.core.hydra_config import HydraConfig"
    ) == (after or before, findings)
