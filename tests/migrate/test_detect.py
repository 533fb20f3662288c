import json

import pytest

from cfgkit import CfgkitError
from cfgkit.releases import Era, Release
from tests.migrate.tools import APP, CONFIG, command, main_app, migrate, plan_of

NAMED = {"app.py": main_app(), "conf/config.yaml": "defaults:\n  - g: a\n"}
OBJECT = "m:\n  {}: a.B\n  params: {{}}\n"


def test_releases_are_ordered_and_a_mode_counts_only_from_1_2():
    assert [f"{release}" for release in sorted(Release)] == ["0.11", "1.0", "1.1", "1.2", "1.3", "1.4"]
    assert (Era(Release.V1_3, True).behaviour, Era(Release.V1_0, True).behaviour) == (
        Release.V1_1,
        Release.V1_0,
    )


@pytest.mark.parametrize(
    ("files", "era", "reason"),
    [
        ({"app.py": main_app("'config.yaml'"), "config.yaml": ""}, "0.11", "names a file"),
        ({**NAMED, "requirements.txt": "# hydra-core==0.11\nhydra-core==1.0.0rc4\n"}, "1.0", "requirements.txt:2"),
        ({**NAMED, "setup.py": "x = ['hydra_core>=1.1,<1.2']\n"}, "1.1", "setup.py:1"),
        ({**NAMED, "pyproject.toml": '[tool.poetry.dependencies]\nhydra-core = "~1.1.1"\n'}, "1.1", "pyproject.toml:2"),
        ({**NAMED, "environment.yml": "dependencies:\n- hydra-core=1.0\n"}, "1.0", "environment.yml:2"),
        ({**NAMED, "requirements.txt": "hydra-core==1.2.0\n"}, "1.2 in 1.1's mode", "requirements.txt:1"),
        ({**NAMED, "requirements.txt": "hydra-core==1.0.7\n", "far/requirements.txt": "hydra-core==1.3.2\n"}, "1.0", "1.0.7"),
        ({**NAMED, "conf/g/a.yaml": OBJECT.format("class")}, "1.0", "config_name"),
        ({**NAMED, "conf/g/a.yaml": "x: ${env:X}\n"}, "1.1", "${env"),
        ({**NAMED, "app.py": main_app("'conf', version_base='1.1'")}, "1.3 in 1.1's mode", "version_base"),
        ({**NAMED, "app.py": main_app("'conf', version_base=None"), "requirements.txt": "hydra-core==1.0.7\n"}, "1.3", "version_base"),
        ({**NAMED, "app.py": main_app("'conf', execution_whitelist=[]")}, "1.4", "execution_whitelist"),
        ({"config.yaml": OBJECT.format("class")}, "0.11", "`class`"),
        ({"config.yaml": "", ".cfgkit.yaml": "from: hydra-1.1"}, "1.1", ".cfgkit.yaml"),
        ({"config.yaml": "", ".cfgkit.yaml": "from: hydra-1.3\nversion_base: '1.1'"}, "1.3 in 1.1's mode", ".cfgkit.yaml"),
        ({"config.yaml": "defaults: [_self_]\n" + OBJECT.format("_target_")}, "1.3", "_self_"),
        ({"config.yaml": OBJECT.format("_target_") + "  _partial_: true\n"}, "1.3", "_partial_"),
        ({"config.yaml": "hydra:\n  sweeper: {_target_: a.B, params: {x: 1}}\n"}, "1.3", ""),
    ],
)  # fmt: skip
def test_release_and_reason(project, files, era, reason):
    found = plan_of(project, files).project
    [verdict] = found.eras.verdicts.values()
    assert [str(each).partition(" (")[0] for each in found.all_eras] == [f"Hydra {era}"]
    assert reason in "\n".join(verdict.reasons)


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        (
            {**NAMED, "requirements.txt": "hydra-core==1.0.7\n", "conf/g/a.yaml": "x: ${oc.env:X}\n"},
            "is mixed",
        ),
        ({**NAMED, "conf/config.yaml": "defaults: [_self_]\n" + OBJECT.format("cls")}, "is mixed"),
        (NAMED, "cannot tell"),
    ],
)
def test_it_asks_only_about_the_app_in_doubt(project, files, problem):
    clear = {"new/go.py": main_app("'conf', 'config', version_base=None"), "new/conf/config.yaml": "a: 1\n"}
    with pytest.raises(CfgkitError, match=rf"(?s)^app.py:3: .*{problem}.*--from") as raised:
        plan_of(project, {**files, **clear})
    assert "go.py" not in str(raised.value)


@pytest.mark.parametrize("dialect", ["", "hydra-0.11"])
def test_each_app_gets_only_its_own_rules(project, capsys, dialect):
    modern = {
        "new/go.py": "import helper\n" + main_app("'conf', 'config', version_base='1.3'", "helper.show(cfg)"),
        "new/conf/config.yaml": "defaults:\n  - g: a\n" + OBJECT.format("cls"),
        "new/conf/g/a.yaml": "x: 1\n",
        "helper.py": "from omegaconf import OmegaConf\ndef show(cfg):\n    OmegaConf.update(cfg, 'm', cfg.m.params)\n",
    }
    project.write({**CONFIG, "app.py": APP, **modern})
    report = json.loads(command(capsys, project.root, "--check", "--format", "json")[1])
    assert report["from"] == "hydra-0.11" and [app["from"] for app in report["apps"]] == [
        "hydra-0.11",
        "hydra-1.3",
    ]
    assert migrate(project, dialect) == [] and "_target_" in project.read("conf/config.yaml")
    assert {name: project.read(name) for name in modern} == modern


def test_from_does_not_turn_chdir_on_for_a_modern_app(project):
    migrate(
        project.write(
            {"app.py": main_app("'conf', 'config', version_base='1.2'"), "conf/config.yaml": "a: 1\n"}
        ),
        "hydra-1.1",
    )
    assert project.read("conf/config.yaml") == "a: 1\n" and "version_base='1.3'" in project.read("app.py")


def test_a_marker_answers_for_its_folder_before_from(project):
    files = {
        **NAMED,
        "conf/.cfgkit.yaml": "from: hydra-1.1\n",
        "b/app.py": main_app(),
        "b/conf/config.yaml": "",
    }
    assert [app.era.release for app in plan_of(project, files, "hydra-1.0").project.apps] == [
        Release.V1_1,
        Release.V1_0,
    ]
