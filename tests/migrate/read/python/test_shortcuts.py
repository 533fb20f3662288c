"""What is read from a file's text, to spare it a parse, must agree with the slow way."""

import random
from pathlib import Path

import pytest

from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.python.codebase import Codebase, Variable
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.scripts.splitting import letters_of, script_commands


def module(code, name="app.py"):
    return Module(TextFile(Path("/project", name), Kind.PYTHON, code.encode()))


@pytest.mark.parametrize(
    "code",
    [
        "import a.b, c as d",
        "from .import a",
        "from.a import b",
        "from .. a import(b, c)",
        "from a import*",
        "from a import (\n    b,  # noqa (unused)\n    c,\n)",
        "from a \\\n    import b, \\\n    c",
        "from a import \\\n    (b,\n    c)",
        "try: import a\nexcept ImportError: b = 1; from c import d",
        "from importlib import import_module",
        "from_here = important = 1",
    ],
)
def test_imports_are_found_without_a_parse(code):
    assert module(code).loads == [each.loads for each in module(code).all_imports]


def test_a_name_of_the_same_spelling_parses_no_file():
    home, user = module("def run(): pass", "tools/jobs.py"), module("from tools.jobs import run\nrun()")
    other = module("from others.jobs import run\nrun()", "other.py")
    uses = Codebase([home, user, other]).references(Variable(home, home.tree, "run"))
    assert [each.module for each in uses] == [user] and not other.is_parsed


def test_mentions_are_those_of_a_plain_search():
    chance = random.Random(0)

    def text(size):
        return "".join(chance.choices("ab_é. (", k=size))

    modules = [module(text(30), f"file{number}.py") for number in range(20)]
    codebase = Codebase(modules)
    for wanted in (text(chance.randint(1, 4)) for _ in range(300)):
        assert codebase.mentioning(wanted) == [each for each in modules if wanted in each.text]


def test_a_words_value_is_that_of_its_letters():
    chance, pieces = (
        random.Random(0),
        ["a", "k=", '"', '"', "'", " ", "$", "${x}", "$(", ")", "`", "\\", "<", ">"],
    )
    for _ in range(3000):
        script = "".join(chance.choices(pieces, k=6))
        for word in (word for command in script_commands(script) for word in command):
            assert word.value == "".join(each.text for each in letters_of(script[word.start : word.end]))
