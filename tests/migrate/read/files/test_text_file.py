import ast
import json

import pytest

from cfgkit.errors import CfgkitError
from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import read_source
from cfgkit.plumbing import limits
from cfgkit.syntax.edits import Edit
from tests.migrate.read.scripts.tools import notebook, source


def replacing(file, old, new):
    start = file.text.index(old)
    return Edit(start, start + len(old), new)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", b"\xef\xbb\xbfold\r\nz", b"\xef\xbb\xbfx\r\ny\r\nz"),
        ("a.py", b"a\r\nb\nc\nold\nd\r\n", b"a\r\nb\nc\nx\ny\nd\r\n"),
        ("a.py", b"# coding: latin-1\n'\xe9'\nold", b"# coding: latin-1\n'\xe9'\nx\ny"),
        ("a.sh", b"# \xe9\nold\n", b"# \xe9\nx\ny\n"),
        ("requirements.txt", "old\r\n".encode("utf-16"), "x\r\ny\r\n".encode("utf-16")),
    ],
)
def test_an_edit_keeps_the_other_bytes(name, before, after):
    file = source(name, before)
    assert "\r" not in file.text and "\ufeff" not in file.text
    assert file.edited([replacing(file, "old", "x\ny")]) == after


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.py", b"\n\n'\xe9'", "a.py:3: cannot be read as text"),
        ("a.py", b"# coding: nothing", "unknown encoding"),
        ("a.ipynb", b'{"cells": [{"source": ', "cannot be read as a notebook"),
        ("a.ipynb", b"version 1", "cannot be read as a notebook"),
    ],
)
def test_unreadable_files(name, content, message):
    with pytest.raises(CfgkitError, match=message):
        source(name, content)


def test_a_missing_file(tmp_path):
    with pytest.raises(CfgkitError, match="cannot be read"):
        read_source(tmp_path / "a.py", Kind.PYTHON)


CELLS = (
    "md:# Título",
    "%%time\nimport hydra\n%matplotlib inline",
    "if a:\n    !echo don't \\\n  go\nb = !ls\nc = (1\n% 2)\n%time old(é)\nf?",
    "%%bash\nls -l",
    "  !ls",
    "def broken(:",
)


def test_a_notebook_is_python():
    file = source("a.ipynb", notebook(*CELLS))
    assert [len(line) for line in file.python.split("\n")] == [len(line) for line in file.text.split("\n")]
    assert ast.unparse(ast.parse(file.python)) == "import hydra\nif a:\n    0\nb = 0\nc = 1 % 2\n0\nold(é)"
    assert [file.text[start:end] for start, end in file.unread_cells] == ["def broken(:\n"]
    for word in ("Título", "import hydra", "old(", "ls -l"):
        line = file.finding(file.text.index(word), "problem", "remedy").line
        assert word in notebook(*CELLS).split("\n")[line - 1]


@pytest.mark.parametrize(
    "save", [str, lambda text: text.replace("\n", "\r\n"), lambda text: json.dumps(json.loads(text))]
)
def test_edits_go_into_their_cells(save):
    file = source("a.ipynb", save(notebook(*CELLS, "one")).replace('", "', '","'))
    after_cell = file.text.index("one\n") + 4
    edits = [Edit(0, 0, "import os\n"), replacing(file, "old", 'ü"'), Edit(after_cell, after_cell, "two\n")]
    cells = [cell.replace("%%time\n", "%%time\nimport os\n").replace("old", 'ü"') for cell in CELLS]
    assert file.edited(edits).decode().replace('", "', '","') == save(notebook(*cells, "one\ntwo")).replace(
        '", "', '","'
    )


def test_a_cell_that_is_one_string_with_crlf():
    file = source("a.ipynb", '{"cells": [{"source": "a\\r\\nb", "cell_type": "code"}]}')
    assert json.loads(file.edited([replacing(file, "b", "c\nd")]))["cells"][0]["source"] == "a\r\nc\r\nd"


def test_an_edit_across_cells_is_refused():
    file = source("a.ipynb", notebook("a", "b"))
    with pytest.raises(CfgkitError, match="one cell"):
        file.edited([Edit(0, file.text.index("\nb\n") + 2)])


def test_large_outputs_do_not_matter(tmp_path):
    (tmp_path / "a.ipynb").write_text(notebook("a = 1").replace("1.0 ü", "x" * limits.FILE_BYTES))
    assert read_source(tmp_path / "a.ipynb", Kind.NOTEBOOK).python.startswith("a = 1\n")
