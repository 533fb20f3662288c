import re

from tests.migrate.tools import main_app, migrate


def test_a_schema_stored_under_the_name_from_the_command_line(project):
    store = "from hydra.core.config_store import ConfigStore\nConfigStore.instance().store(name=get_args().config_name or 'config', node=Top)"
    files = {
        "app.py": main_app(above=store),
        "conf/config.yaml": "a: 1\n",
        "ex/base.yaml": "a: 2\n",
        "run.sh": "python app.py -cd ex -cn base\n",
    }
    files |= {"b/app.py": main_app(), "b/conf/config.yaml": "a: 1\n"}
    assert migrate(project.write(files), "hydra-1.0") == []
    assert "base_schema" in project.read("ex/base.yaml") and "schema" not in project.read(
        "b/conf/config.yaml"
    )
    assert re.search(
        r"""name=\(get_args.*'config'\).replace\(".yaml", ""\) \+ "_schema",""", project.read("app.py")
    )
