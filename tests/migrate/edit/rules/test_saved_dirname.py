import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("code", "findings"),
    [
        ("load('hydra.yaml').job.override_dirname", 1),
        ("HydraConfig.get().job.override_dirname", 0),
        ("copy('hydra.yaml', '${hydra.job.override_dirname}')", 0),
    ],
)
def test_only_the_saved_value_is_reported(project, code, findings):
    assert outcome(project, "saved-dirname", code) == (code, findings)
