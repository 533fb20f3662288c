import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("ConfigStore.instance().store(name='top', node={'defaults': [{'db': 'a'}]})", "ConfigStore.instance().store(name='top', node={'defaults': ['_self_', {'db': 'a'}]})", 0),
        ("ConfigStore.instance().store(name='top', node={'defaults': [{'db': 'a'}, '_self_']})", None, 0),
        ("other = {'defaults': [{'db': 'a'}]}", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(
        project,
        "stored-defaults",
        before,
        "1.0",
        with_rules=["defaults-self"],
        above="from hydra.core.config_store import ConfigStore",
    ) == (after or before, findings)
