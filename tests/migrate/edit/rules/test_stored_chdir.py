from tests.migrate.edit.rules.tools import DECORATED, PLACE, migrated, run, started
from tests.migrate.tools import main_app, migrate, plan_of


def test_a_bare_decorator(project):
    text, rules = migrated(project, DECORATED.format(""), dialect="hydra-1.0")
    assert (
        'main(config_path=".", config_name="config_in_run_dir", version_base="1.3")' in text and rules == []
    )


def test_two_apps_that_share_a_config_keep_their_directories(project):
    apps = {
        "old.py": main_app(body=PLACE, above="import os"),
        "new.py": main_app("'conf', 'config', version_base=None", PLACE, "import os"),
    }
    assert migrate(project.write({**started(apps), "conf/config.yaml": "a: 1\n"}), "hydra-1.3", "1.4") == []
    assert [run(project, release, script=name) for release in ("1.3", "1.4") for name in apps] == [
        "False\n",
        "True\n",
    ] * 2


def test_an_app_for_1_4_keeps_its_directory(project):
    assert (
        plan_of(project, {"app.py": main_app(), "conf/config.yaml": "a: 1\n"}, "hydra-1.4", "1.4").changes
        == []
    )
