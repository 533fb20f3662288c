import pytest

from tests.migrate.edit.rules.tools import DECORATED, migrated


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("'conf/config.yaml', True", "'conf', config_name='config', version_base='1.3'"),
        (
            'strict=True, config_path="conf/config.yaml"',
            'config_path="conf", config_name="config", version_base="1.3"',
        ),
        ('config_name="conf/config"', 'config_path=".", config_name="conf/config", version_base="1.3"'),
        (
            '\n    config_path="conf/config.yaml",  # c\n    strict=True,\n',
            '\n    config_path="conf",  # c\n    config_name="config",\n    version_base="1.3",\n',
        ),
        ('"conf", "config", version_base="1.1"', '"conf", "config", version_base="1.3"'),
    ],
)
def test_decorator(project, before, after):
    assert migrated(project, DECORATED.format(before)) == (DECORATED.format(after), [])
