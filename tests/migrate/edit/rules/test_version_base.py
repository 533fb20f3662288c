import pytest

from tests.migrate.tools import main_app, migrate


@pytest.mark.parametrize(
    ("options", "config", "target", "after"),
    [
        ("version_base='1.2'", "a: 1", "1.4", ", version_base='1.3'"),
        ("version_base=None", "a: 1", "1.4", ", version_base=None"),
        ("version_base='1.2'", "hydra: {job: {chdir: false}}", "1.4", ", version_base='1.3'"),
        ("version_base='1.2'", "hydra: {job: {chdir: false}}", "1.3", ", version_base='1.3'"),
        ("version_base='1.1'", "a: 1", "1.4", ", version_base='1.3'"),
        ("version_base=None", "a: 1", "1.4-only", ", execution_whitelist=[]"),
    ],
)
def test_it_goes_only_where_1_3_is_left_behind(project, options, config, target, after):
    migrate(
        project.write({"app.py": main_app(f"'conf', 'config', {options}"), "conf/config.yaml": config}),
        "",
        target,
    )
    assert project.read("app.py") == main_app(f"'conf', 'config'{after}")


@pytest.mark.parametrize(
    "start",
    [
        "import functools\nstart = functools.partial(hydra.main, version_base='1.2')\n@start('conf', 'config')\ndef main(cfg): pass",
        "def begin(version_base='1.2'):\n    hydra.initialize('conf', version_base=version_base)",
        "base = '1.3'\nif old:\n    base = '1.2'\n@hydra.main('conf', 'config', version_base=base)\ndef main(cfg): pass",
        "from hydra_zen import zen\nzen(train).hydra_main('conf', 'config', version_base='1.2')",
    ],
)
def test_it_is_found_where_it_is_written(project, start):
    migrate(project.write({"app.py": f"import hydra\n{start}\n", "conf/config.yaml": "a: 1\n"}), "hydra-1.3")
    assert project.read("app.py") == f"import hydra\n{start}\n".replace("'1.2'", "'1.3'")
