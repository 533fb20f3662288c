import pytest

from cfgkit import CfgkitError
from cfgkit.migrate.project import MigrateOptions, Project

APP = "import hydra\n@hydra.main({})\ndef main(cfg): pass\n"
NAMED = {"app.py": APP.format("'conf', config_name='config'"), "conf/config.yaml": "defaults:\n  - g: a\n"}
OBJECT = "m:\n  {}: a.B\n  params: {{}}\n"


@pytest.mark.parametrize(
    ("files", "dialect", "reason"),
    [
        ({"app.py": APP.format("'config.yaml'"), "config.yaml": ""}, "hydra-0.11", "names a file"),
        (
            {**NAMED, "requirements.txt": "# hydra-core==0.11\nhydra-core==1.0.0rc4\n"},
            "hydra-1.0",
            "requirements.txt:2",
        ),
        ({**NAMED, "setup.py": "x = ['hydra_core>=1.1,<1.2']\n"}, "hydra-1.1", "setup.py:1"),
        ({**NAMED, "pyproject.toml": 'hydra-core = "~1.1.1"\n'}, "hydra-1.1", "pyproject.toml:1"),
        ({**NAMED, "environment.yml": "dependencies:\n- hydra-core=1.0\n"}, "hydra-1.0", "environment.yml:2"),
        ({**NAMED, "conf/g/a.yaml": OBJECT.format("class")}, "hydra-1.0", "config_name"),
        ({**NAMED, "app.py": APP.format("'conf', version_base='1.1'")}, "hydra-1.1", "version_base"),
        ({"config.yaml": OBJECT.format("class")}, "hydra-0.11", "`class`"),
        ({"config.yaml": "", ".cfgkit.yaml": "from: hydra-1.1"}, "hydra-1.1", ".cfgkit.yaml"),
        ({"config.yaml": "defaults: [_self_]\n" + OBJECT.format("_target_")}, "modern", "_self_"),
        ({"config.yaml": OBJECT.format("_target_") + "  _partial_: true\n"}, "modern", "_partial_"),
        ({"config.yaml": OBJECT.format("_target_") + "home: ${oc.env:HOME}\n"}, "modern", "${oc"),
        ({"config.yaml": "hydra:\n  sweeper: {_target_: a.B, params: {x: 1}}\n"}, "modern", ""),
        ({**NAMED, "app.py": APP.format("'conf', version_base=None")}, "modern", "today's options"),
    ],
)
def test_release_and_reason(project, files, dialect, reason):
    found = Project(project.write(files).root, MigrateOptions())
    assert found.dialect == dialect and reason in "\n".join(found.reasons)


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({**NAMED, "requirements.txt": "hydra-core==0.11.3\n"}, "is mixed"),
        ({"config.yaml": "defaults: [_self_]\n" + OBJECT.format("cls")}, "is mixed"),
        ({**NAMED, "conf/g/a.yaml": "x: 1\n"}, "cannot tell"),
    ],
)
def test_it_asks(project, files, problem):
    with pytest.raises(CfgkitError, match=rf"(?s){problem}.*--from"):
        Project(project.write(files).root, MigrateOptions())
