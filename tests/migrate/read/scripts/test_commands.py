import random
import subprocess

import pytest

from cfgkit.legacy.command_lines.flags import CONFIG_NAME, flag_value
from cfgkit.migrate.read.scripts.commands import commands_in
from cfgkit.migrate.read.scripts.shell import is_literal, respell
from tests.migrate.read.scripts.tools import notebook, source

CI = "on: push\njobs:\n  a:\n    steps:\n"
SWEEP = "program: a.py\nmethod: grid\nparameters:\n  a.b: {values: [1]}\n"


def values(name, text):
    return [[word.value for word in words] for words in commands_in(source(name, text))]


def word_of(file, value):
    return next(word for words in commands_in(file) for word in words if word.value == value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "python a.py 2>&1 >'l g' \\\n  x=\"1\" <in # y=2"),
        ("a.sh", 'bash -c "cd b && python a.py x=1"'),
        ("a.sh", "r=$(python a.py x=1)"),
        ("Makefile", "a: b\n\t@-python a.py \\\n\t  x=1\n"),
        ("Dockerfile", "RUN --mount=a python a.py \\\n  # why\n  x=1\n"),
        ("Dockerfile", 'ENTRYPOINT ["python", \\\n "a.py"]\nCMD ["x=1"]\n'),
        ("Dockerfile", 'CMD ["sh", "-c", "python a.py \\"x=1\\""]'),
        ("Dockerfile", "RUN <<EOF\npython a.py x=1\nEOF\n"),
        ("a.md", "```console\n(env) $ python a.py \\ \n  x=1\n```"),
        ("a.md", "> ```\n> python a.py x=1\n> ```"),
        ("a.md", "```python\npython a.py x=1\n```"),
        ("a.md", "It's\n\n    python a.py x=1\n"),
        ("a.md", "It's `python a.py x=1`."),
        ("a.rst", ".. code-block:: bash\n   :caption: a\n\n   $ python a.py x=1\n\nText"),
        ("a.rst", ".. code ::\n\n  python a.py \\\n  # (optional) \\\n  x=1\n"),
        ("a.py", '"""\npython a.py \\\n  # (optional) \\\n  x=1\n"""'),
        ("a.rst", "Run::\n\n  python a.py x=1\n"),
        ("a.rst", "Run ``python a.py x=1``."),
        ("a.py", '"""Usage: python a.py \\\\\n  x=1"""'),
        ("a.py", "# python a.py \\\n#   x=1\n"),
        ("a.ipynb", notebook("a = 1\n!python a.py x=1")),
        ("a.ipynb", notebook("%%bash\npython a.py x=1")),
        ("a.ipynb", notebook("md:Run `python a.py x=1`")),
        ("a.yml", CI + "    - run: |\n        ls\n        python a.py x=1\n"),
        ("a.yml", CI + "    - run: >\n        python a.py\n        x=1\n"),
        ("a.yml", CI + "    - run: 'python a.py ''x=1'''\n"),
        ("a.yml", "apiVersion: é\nkind: a\n---\nspec:\n  command: [python, a.py]\n  args:\n  - x=1\n"),
    ],
)
def test_a_command_is_found_and_changed(name, text):
    assert ["python", "a.py", "x=1"] in values(name, text)
    file = source(name, text)
    word = word_of(file, "x=1")
    new = file.edited(respell(file, word, "+y.z=2"))
    assert ["python", "a.py", "+y.z=2"] in values(name, new)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Run python a.py x=1.\n```yaml\nx: 1\n```"),
        ("a.rst", "Run python a.py x=1.\n\n.. note::\n\n   python a.py x=1\n"),
        ("a.py", 'run("python a.py x=1")'),
        ("a.ipynb", notebook('"""\n!python a.py x=1\n"""')),
    ],
)
def test_prose_and_code_are_no_commands(name, text):
    assert values(name, text) == []


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "expected"),
    [
        ("a.sh", "db=sql/c", "db=sql/c", "db=sql_c", "db=sql_c"),
        ("a.sh", 'a.p.b="$N"/yes', "a.p.b=$N/yes", "a.b=$N/true", 'a.b="$N"/true'),
        ("a.sh", "x=1e3", "x=1e3", "x='1e3'", "\"x='1e3'\""),
        ("a.sh", "x=$A", "x=$A", "x='$A'", "x=\\'$A\\'"),
        ("a.sh", "a=null", "a=null", "~a", "\\~a"),
        ("a.sh", "'x=${env:A}'", "x=${env:A}", "x=${oc.env:A}", "'x=${oc.env:A}'"),
        ("a.sh", "x=$A", "x=$A", "x=$B", None),
        ("a.sh", "x=$A/b", "x=$A/b", "x=$A_b", None),
        ("a.sh", "a.p.x=[a|b]", "a.p.x=[a|b]", "a.x=[a|b]", "a.x=[a|b]"),
        ("Makefile", "\ta 'x=$${env:A}'", "x=${env:A}", "x=${oc.env:A}", "\ta 'x=$${oc.env:A}'"),
        ("Makefile", "\ta 'x=${A}'", "x=${A}", "x=${B}", None),
        ("Makefile", "\ta x=1", "x=1", "x=${a}", "\ta 'x=$${a}'"),
        ("Dockerfile", 'CMD ["x=a"]', "x=a", 'x="a"', 'CMD ["x=\\"a\\""]'),
        ("a.yml", CI + '    - run: "a x=1"', "x=1", "x='1'", CI + '    - run: "a \\"x=\'1\'\\""'),
        ("a.yml", CI + "    - run: a x=1", "x=1", "x={a: 1}", None),
        ("a.py", '"""python a.py x=1"""', "x=1", "x='1'", None),
        ("a.ipynb", notebook("!a x={n}"), "x={n}", "x={m}", None),
        ("a.yml", SWEEP, "a.b=<value>", "+b=<value>", SWEEP.replace("a.b", "+b")),
        ("a.yml", SWEEP, "a.b=<value>", "~a", None),
    ],
)
def test_respelling(name, text, old, new, expected):
    file = source(name, text)
    edits = respell(file, word_of(file, old), new)
    assert (edits and file.edited(edits).decode()) == expected


def test_of_two_flags_the_last_counts():
    assert flag_value(["-cn", "a", "--config-name=b", "x=1", "-cn"], CONFIG_NAME) == ("b", 2)
    assert flag_value(["x=1"], CONFIG_NAME) == ("", None)


def test_literal_words():
    file = source("a.sh", "'a=${b}' a=\\$b a=??? a=${b} \"a=$b\" a=<b> a={b,c}")
    assert [is_literal(file, word) for word in next(commands_in(file))] == [True] * 3 + [False] * 4


def test_a_sweeps_keys_stand_where_its_command_has_the_arguments():
    text = SWEEP + "command:\n  - ${env}\n  - ${program}  # it\n  - ${args_no_hyphens}\n  - x=1\n"
    assert values("a.yml", text) == [["env", "a.py", "a.b=<value>", "x=1"]]


def test_bash_reads_what_was_written():
    rng = random.Random(0)
    spellings = ["a.b=c", "'a.b=c d'", 'a.b="c"d', "a'.b='\\ c", '"a.b=$V/c"', "a.b=${V}/c"]
    script, expected = "V=value\n", []
    for _ in range(400):
        file = source("a.sh", f"printf '%s\\n' {rng.choice(spellings)}\n")
        word = next(commands_in(file))[-1]
        extra = "".join(rng.choices("a~'\"\\ !#&(*{,}é" + "$" * ("$" not in word.value), k=rng.randrange(4)))
        new = word.value.replace(rng.choice(["a", ".b", "=", "b=", "c"]), extra or "x", 1)
        script += file.edited(respell(file, word, new)).decode()
        expected += [new.replace("${V}", "value").replace("=$V", "=value").replace("$V/", "value/")]
    output = subprocess.run(["bash"], input=script.encode(), capture_output=True, check=True).stdout
    assert output.decode().splitlines() == expected
