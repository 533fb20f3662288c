import json
from pathlib import Path

from cfgkit.migrate.read.files.kinds import kind_of
from cfgkit.migrate.read.files.text_file import TextFile


def source(name, content):
    raw = content if isinstance(content, bytes) else content.encode()
    return TextFile(Path(name), kind_of(name, lambda: raw), raw)


def notebook(*cells):
    """As Jupyter saves it. A cell that starts with `md:` is Markdown."""
    stored = [
        {
            "cell_type": "markdown" if cell.startswith("md:") else "code",
            "outputs": [{"source": ["1.0 ü"]}],
            "source": cell.removeprefix("md:").splitlines(keepends=True),
        }
        for cell in cells
    ]
    return json.dumps({"cells": stored, "nbformat": 4}, indent=1, ensure_ascii=False) + "\n"
