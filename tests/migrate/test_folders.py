"""Apps and their config folders, as projects really write them."""

from pathlib import Path

import pytest

from tests.migrate.tools import main_app, migrate, plan_of

CONF = {"settings/main.yaml": "a: 1\n", "src/pkg/__init__.py": ""}
IMPORTS = (
    "import os, pathlib\nfrom pathlib import Path\nfrom os.path import dirname, join\nfrom pkg import paths\n"
)


@pytest.mark.parametrize(
    "options",
    [
        "os.path.join('..', 'settings'), 'main'",
        "join(dirname(dirname(os.path.abspath(__file__))), 'settings'), 'main'",
        "config_path=str(Path(__file__).resolve().parents[1] / 'settings'), config_name='main.yaml'",
        "f'{paths.ROOT}/settings', paths.NAME",
        "pathlib.Path(__file__).parent.parent.joinpath('settings').as_posix(), 'ma' + 'in'",
        "**paths.PARAMS",
        "**dict(config_path='../settings', config_name='main')",
        "'pkg://settings', 'main'",
    ],
)
def test_a_computed_config_path(project, options):
    paths = "from pathlib import Path\nROOT = Path(__file__).parents[2]\nNAME = 'main'\n"
    paths += "PARAMS = {'config_path': str(ROOT / 'settings'), 'config_name': NAME}\n"
    plan = plan_of(
        project,
        {**CONF, "src/pkg/paths.py": paths, "src/app.py": main_app(options, above=IMPORTS)},
        "hydra-1.1",
    )
    [app] = plan.project.apps
    assert (app.folder, app.primaries, plan.findings) == (project.root / "settings", ("main",), [])


def test_reading_a_path_never_touches_a_file(project):
    plan = plan_of(
        project,
        {
            **CONF,
            "app.py": main_app(
                f"Path({str(project.root / 'settings')!r}).replace({str(project.root / 'x')!r})",
                above="from pathlib import Path",
            ),
        },
        "hydra-1.1",
    )
    assert (project.root / "settings").is_dir() and [each.rule for each in plan.findings] == ["config-path"]


@pytest.mark.parametrize(
    ("wrapper", "use"),
    [
        ("def entry(folder, name='main'):\n    return hydra.main(config_path=folder, config_name=name, version_base='1.1')\n", "'settings'"),
        ("def entry(**options):\n    def wrap(task):\n        return hydra.main(**options)(task)\n    return wrap\n", "config_path='settings', config_name='main', version_base='1.1'"),
        ("BASE = '1.1'\ndef entry(*args, **kwargs):\n    return hydra.main(*args, version_base=BASE, **kwargs)\n", "'settings', 'main'"),
    ],
)  # fmt: skip
def test_the_projects_own_wrapper(project, wrapper, use):
    app = f"from runner import entry\n@entry({use})\ndef main(cfg): pass\n"
    assert migrate(project.write({**CONF, "runner.py": "import hydra\n" + wrapper, "app.py": app}), "") == []
    code = project.read("runner.py") + project.read("app.py")
    assert (
        "chdir: true" in project.read("settings/main.yaml")
        and "'1.1'" not in code
        and code.count("'1.3'") == 1
    )


def test_folders_from_the_search_path_and_from_scripts(project):
    files = {
        "app.py": main_app(),
        "conf/config.yaml": "hydra:\n  searchpath: [pkg://pkg.shared, 'file://${oc.env:ROOT}/more']\n",
        "run.sh": "python app.py --config-dir examples/a --config-name base\npython app.py -cp other\n",
        "pkg/shared/db/a.yaml": "# @package _group_\nx: 1\n",
        "more/db/b.yaml": "x: 1\n",
        "examples/a/base.yaml": "x: 1\n",
        "other/config.yaml": "x: 1\n",
    }
    assert set(plan_of(project, files, "hydra-1.1").project.configs) == {
        project.root / name for name in ("conf", "pkg/shared", "more", "examples/a", "other")
    }
    migrate(project, "hydra-1.1")
    assert all("chdir: true" in project.read(name) for name in ("examples/a/base.yaml", "other/config.yaml"))
    assert "_group_" not in project.read("pkg/shared/db/a.yaml")


def test_configs_names_a_folder_and_links_it_to_its_code(project):
    files = {
        "app.py": main_app("find(), 'main'", "print(cfg.m.params.x)"),
        "hidden/main.yaml": "m: {cls: a.B, params: {x: 1}}\n",
    }
    assert "--configs" in plan_of(project, files, "hydra-1.0").findings[0].remedy
    plan = plan_of(project, files, "hydra-1.0", configs=(Path("hidden"),))
    assert b"print(cfg.m.x)" in plan.changes[-1].new and "config-path" not in {
        each.rule for each in plan.findings
    }


def test_old_configs_that_no_app_loads_are_reported(project):
    files = {
        "app.py": main_app(),
        "conf/config.yaml": "",
        "ex/a.yaml": "# @package _group_\na: 1\n",
        "ci/b.yaml": "a: 1\n",
    }
    assert [Path(each.file).name for each in plan_of(project, files, "hydra-1.0").findings] == ["a.yaml"]


def test_a_bare_wrapper_a_changed_dict_and_a_search_path_plugin(project):
    runner = "import hydra\nP = {'config_path': 'conf', 'config_name': 'c'}\nP['version_base'] = '1.1'\nentry = hydra.main(**P)\n"
    plugin = "class Mine(SearchPathPlugin):\n  def manipulate_search_path(self, path): path.append('me', 'file://more')\n"
    files = {
        "runner.py": runner,
        "app.py": "from runner import entry\n@entry\ndef main(cfg): cfg.a = 1, 2\n",
        "plugin.py": plugin,
    }
    migrate(
        project.write({**files, "conf/c.yaml": "a: 1\n", "more/g/a.yaml": "# @package _group_\na: 1\n"}), ""
    )
    assert (
        "'1.3'" in project.read("runner.py")
        and "[1, 2]" in project.read("app.py")
        and "_group_" not in project.read("more/g/a.yaml")
    )


def test_a_notebook_is_code(project):
    cell = '{"cell_type": "code", "source": ["%time 1\\n", "from hydra.experimental import compose, initialize\\n", "initialize(\'conf\')\\n", "compose(\'c\', [\'m.params.x=2\']).m.params.x"]}'
    notebook = f'{{"cells":  [{cell}], "nbformat": 4}}'
    migrate(
        project.write({"look.ipynb": notebook, "conf/c.yaml": "m: {cls: a.B, params: {x: 1}}\n"}), "hydra-1.0"
    )
    expected = (
        notebook.replace(".experimental", "")
        .replace(".params", "")
        .replace("'conf')", "'conf', version_base='1.3')")
    )
    assert project.read("look.ipynb") == expected
