import ast
import random
import subprocess
from pathlib import Path

import pytest
import yaml
from hydra.plugins.config_source import ConfigSource

from cfgkit.errors import Finding
from cfgkit.migrate.edit import todos
from cfgkit.migrate.edit.todo_text import same_finding
from cfgkit.migrate.edit.todos import is_dismissed, open_todos, with_todos
from cfgkit.migrate.read.scripts.commands import commands_in
from tests.migrate.read.scripts.tools import notebook, source

TODO = "# TODO(cfgkit): strict: `a. B` is gone. Use b."


def finding(name, line, problem="`a. B` is gone", remedy="use b"):
    return Finding(name, line, "", "strict", problem, remedy)


def line_of(text, word="HERE"):
    return text[: text.index(word)].count("\n") + 1


def noted(name, old, new=None, **parts):
    findings = [finding(name, line_of(old), **parts)]
    return with_todos(Path(name), old.encode(), (new or old).encode(), findings).decode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "if a:\n    @\n    HERE\n"),
        ("a.py", "f(\r\n  @\r\n  HERE,\r\n)"),
        ("a.py", '@\nx = f"""\n{HERE}\n"""\n'),
        ("a.py", "@\nx = 1 + \\\n  HERE\n"),
        ("a.py", "#!/bin/python HERE\n# coding: utf-8\n@\nx\n"),
        ("a.yaml", "# (at)package HERE\n\n@\na: 1\n"),
        ("a.yaml", "# (at)package HERE\n@\n"),
        ("a.yaml", "a:\n  @\n  b: |\n    x\n    HERE\n"),
        ("a.yaml", "a:\n  b: |\n    x\n  @\n  c: HERE\n"),
        ("a.yaml", "@\na: one\n  HERE\n"),
        ("a.sh", "a # it's\n@\nb \\\n  HERE\n"),
        ("a.sh", "a\n@\ncat <<'EOF'\nHERE\nEOF\n"),
        ("a.sh", "@\na 'x\nHERE'\n"),
        ("Makefile", "a:\n@\n\tHERE\n"),
        ("Makefile", "@\ndefine A\nHERE\nendef\n"),
        ("Dockerfile", "# syntax=HERE\n@\nFROM a\n"),
        ("Dockerfile", "@\nRUN a \\\n# why\n  HERE\n"),
        ("pyproject.toml", '@\na = """\nHERE"""\n'),
        ("requirements.txt", "a\n@\nHERE\n"),
        ("a.md", "Text\n\n```bash\n@\nHERE\n```\n"),
    ],
)
def test_where_the_comment_goes(name, text):
    """`@` marks the place."""
    before = "".join(line for line in text.splitlines(True) if line.strip() != "@").replace("(at)", "@")
    after = text.replace("@", TODO).replace("(at)", "@")
    assert noted(name, before) == noted(name, before, after) == noted(name, after) == after
    (todo,) = open_todos(Path(name), after.encode())
    assert (todo.rule, todo.problem, todo.remedy) == ("strict", "`a. B` is gone", "Use b")
    assert todo.line == min(line_of(after, TODO) + 1, after.count("\n"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "```bash\na\n```\n`HERE`\n```console\nb\n```\n"),
        ("a.rst", "::\n\n  HERE\n"),
        ("a.json", '"HERE"'),
        ("a.py", "print 'HERE'\n"),
        ("a.yaml", "a: [HERE\n"),
        ("a.ipynb", notebook("a", "md:HERE")),
    ],
)
def test_no_comment_where_it_is_not_safe(name, text):
    assert noted(name, text) == text


def test_a_wrong_place_is_caught_by_parsing_again(monkeypatch):
    monkeypatch.setattr(todos, "comment_places", lambda lines: list(lines.numbers))
    for name, text in {
        "a.py": '"""\nHERE"""',
        "a.yaml": "a: |\n  HERE",
        "b.yaml": "# @package HERE\n",
    }.items():
        assert noted(name, text) == text


def test_the_comment_follows_its_line():
    new = noted("a.py", "a\nf(HERE, strict=1)\nb\n", "import os\na\nx = 1\nf(HERE)\nb\n")
    assert new == f"import os\na\nx = 1\n{TODO}\nf(HERE)\nb\n"


@pytest.mark.parametrize("cell", ["a\n@HERE", "%%bash\n@a \\\n HERE", "@!a \\\n HERE"])
def test_notebooks(cell):
    new = noted("a.ipynb", notebook("md:Text", cell.replace("@", "")))
    assert new == notebook("md:Text", cell.replace("@", TODO + "\n")) == noted("a.ipynb", new)
    assert [todo.line for todo in open_todos(Path("a.ipynb"), new.encode())] == [line_of(new, TODO) + 1]


def test_same_finding():
    (todo,) = open_todos(Path("a.py"), noted("a.py", "HERE", problem="`a` moved. It is b").encode())
    assert same_finding(todo, finding("a.py", 9, "`a` moved. It is b", "another remedy"))
    assert not same_finding(todo, finding("a.py", 2, "`a` moved. It is c"))
    assert not same_finding(todo, finding("b.py", 2, "`a` moved. It is b"))
    assert not same_finding(todo, finding("a.py", 2, "`a` moved. It is b")._replace(rule="other"))


def test_a_command_in_a_todo_is_no_command():
    assert list(commands_in(source("a.py", noted("a.py", "HERE", remedy="run python a.py b=1")))) == []


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "HERE  @", True),
        ("a.py", "f(HERE,\n  1)  @\n", True),
        ("a.py", "a  @\nHERE\nb  @\n", False),
        ("a.py", "if HERE:\n  b  @\n", False),
        ("a.py", "# TODO(cfgkit): x. Add @.\nHERE\n", False),
        ("a.sh", "a HERE \\\n  b @\n", True),
        ("a.sh", "@\na \\\n  HERE\n", True),
        ("a.yaml", "a: HERE @\nb: 1\n", True),
        ("a.yaml", "a: HERE\nb: 1 @\n", False),
        ("a.ipynb", notebook("HERE @"), True),
    ],
)
def test_dismissing(name, text, expected):
    ignoring = text.replace("@", "# cfgkit: ignore")
    assert is_dismissed(Path(name), ignoring.encode(), line_of(text)) is expected
    assert (noted(name, ignoring) == ignoring) is expected
    later = noted(name, text.replace("@", "# later")).replace("# later", "# cfgkit: ignore")
    assert (open_todos(Path(name), later.encode()) == []) is expected


def output_of(*command):
    return lambda text: subprocess.run(command, input=text, capture_output=True, check=True).stdout


FORMATS = {
    "a.py": (
        lambda text: ast.dump(ast.parse(text)),
        ["", "#!/bin/python\n", "\n# coding: latin-1\n"],
        [
            '"""é\nb"""',
            "x = 1 + \\\n  2",
            "f(a,\n  'b\\\n c')",
            "if a:\n\tb\nelse:\n\tc",
            "",
            "# a \\",
            "@a\ndef f(): 0",
        ],
    ),
    "a.yaml": (
        lambda text: (yaml.safe_load(text), ConfigSource._get_header_dict(text.decode())),
        ["", "# @package a\n", "\n# @a b\n\n# @package c\n", "---\n"],
        [
            "- |+\n  é\n\n",
            "- a: >\n    b\n  c: d",
            "- a\n  b",
            '- "a\\\n b"',
            "- [a,\n  b]",
            "- |\n",
            "- a:\n    'b\n\n    c'",
        ],
    ),
    "a.sh": (
        output_of("bash"),
        ["", "#!/bin/sh\n"],
        [
            "echo 'a\nb' # it's",
            'echo "a $(echo "b\nc")\nd"',
            "echo a \\\n b",
            "cat <<A - <<-'B'\n'\nA\n\"\n\tB",
            "echo $((1 << 2)) ${#a} $'\\'\n' `echo a\n`",
            "case a in\na) echo ${b:-c\nd};;\nesac",
            "echo a |\ncat",
        ],
    ),
}
AWKWARD = [
    "a\nb: 1",
    "coding: utf-16",
    "\\",
    "'\"`$(a",
    "\r\x1b\x85\u2028\ufffe",
    "@package x",
    "中",
    "\udce9",
]


@pytest.mark.parametrize("name", FORMATS)
def test_comments_never_change_the_content(name):
    parse, headers, pieces = FORMATS[name]
    for seed in range(40):
        rng = random.Random(seed)
        text = rng.choice(headers) + "\n".join(rng.choices(pieces, k=4)) + rng.choice(["", "\n"])
        old = text.encode()
        lines = range(1, text.count("\n") + 2)
        findings = [finding(name, n, f"{n} {rng.choice(AWKWARD)}", rng.choice(AWKWARD)) for n in lines]
        new = with_todos(Path(name), old, old, findings)
        assert parse(new) == parse(old), seed
        assert with_todos(Path(name), old, new, findings) == new, seed
        stored = open_todos(Path(name), new)
        assert all(any(same_finding(todo, each) for todo in stored) for each in findings), seed
        assert with_todos(Path(name), new, new, stored) == new, seed
