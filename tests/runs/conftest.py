import json

import pytest

from cfgkit.cli import main
from tests.runs.stored import Store
from tests.runs.tools import make_app


@pytest.fixture
def app(project):
    return make_app(project)


@pytest.fixture
def store(project):
    return Store(project.root / "outputs")


@pytest.fixture
def cli(project, monkeypatch, capsys):
    """`cfgkit runs` in the project, without the cost of a process. It gives all that was printed."""
    monkeypatch.chdir(project.root)

    def command(*arguments, code=0):
        assert main(["runs", *map(str, arguments)]) == code
        captured = capsys.readouterr()
        return captured.out + captured.err

    command.rows = lambda *arguments: json.loads(command("list", *arguments, "--format", "json"))
    return command
