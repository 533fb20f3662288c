import pytest

from tests.migrate.tools import main_app, plan_of


@pytest.mark.parametrize(
    ("entry", "files", "added"),
    [
        ("pkg://site", {}, ["__init__.py"]),
        ("pkg://site", {"site/__init__.py": ""}, []),
        ("file://site", {}, []),
    ],
)
def test_only_a_namespace_package_gets_the_file(project, entry, files, added):
    config = f"hydra: {{searchpath: ['{entry}']}}\n"
    files = {
        "app.py": main_app("'conf', 'config', '1.3'"),
        "conf/config.yaml": config,
        "site/db/a.yaml": "",
        **files,
    }
    assert [each.path.name for each in plan_of(project, files).changes] == added
