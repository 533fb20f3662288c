from tests.migrate.tools import main_app, plan_of


def test_only_the_choice_of_a_group_with_slashes_is_reported(project):
    app = main_app(
        "'conf', 'config', version_base=None", "job.runtime.choices.net\njob.runtime.choices['db']"
    )
    files = {
        "conf/config.yaml": "defaults:\n  - db: sql/c\n  - net: a\n",
        "conf/db/sql/c.yaml": "a: 1\n",
        "conf/net/a.yaml": "a: 1\n",
    }
    assert [(each.line, each.rule) for each in plan_of(project, {**files, "app.py": app}).findings] == [
        (6, "runtime-choices")
    ]
