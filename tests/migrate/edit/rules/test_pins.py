import pytest

from tests.migrate.tools import main_app, migrate


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("requirements.txt", "hydra-core>=1.1\n", "hydra-core>=1.3\n"),
        ("pixi.toml", '[dependencies]\nhydra-core = "==1.1.2"\n', '[dependencies]\nhydra-core = ">=1.3,<1.5"\n'),
        ("pyproject.toml", '[tool.poetry.dependencies.hydra-core]\nversion = "1.1.2"\n', '[tool.poetry.dependencies.hydra-core]\nversion = ">=1.3,<1.5"\n'),
        ("setup.sh", "pip install hydra-core==1.1.2\n", "pip install 'hydra-core>=1.3,<1.5'\n"),
        ("other/pyproject.toml", '[project]\nrequires-python = ">=3.7,<3.9"\n', None),
        ("requirements.txt", "hydra-zen==0.9\nhydra==2.5\n", None),
    ],
)  # fmt: skip
def test_pins_of_a_project(project, name, before, after):
    migrate(
        project.write({"app.py": main_app(), "conf/config.yaml": "a: 1\n", name: before}), "hydra-1.1", "1.4"
    )
    assert project.read(name) == (after or before)


def test_python_3_14_gets_hydra_1_4(project):
    files = {
        "app.py": main_app(),
        "conf/config.yaml": "a: 1\n",
        ".python-version": "3.14\n",
        "requirements.txt": "hydra-core\n",
    }
    migrate(project.write(files), "hydra-1.3", "1.4")
    assert project.read("requirements.txt") == "hydra-core>=1.4.0rc3,<1.5\n"
