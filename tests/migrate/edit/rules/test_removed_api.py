import pytest

from tests.migrate.edit.rules.tools import outcome
from tests.migrate.tools import APP, CONFIG, plan_of


@pytest.mark.parametrize("name", ["omegaconf.Config", "hydra.plugins.common.utils", "hydra.types.TargetConf"])
def test_a_removed_name_is_found_after_a_plain_import(project, name):
    files = {**CONFIG, "app.py": APP, "look.py": f"import hydra, omegaconf\nkind = {name}\n"}
    [finding] = plan_of(project, files, "hydra-0.11").findings
    assert (finding.rule, finding.line) == ("removed-api", 2)


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('from omegaconf._utils import get_yaml_loader', None, 1),
        ('from hydra.types import TargetConf', None, 1),
        ('from hydra._internal.utils import get_args', None, 0),
        ('from hydra.types import RunMode', None, 0),
        ('from hydra.main import _UNSPECIFIED_', None, 1),
        ("from hydra import version\nversion.base_at_least('1.2')", None, 1),
        ('hydra.__version__, own._private', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "removed-api", before) == (after or before, findings)
