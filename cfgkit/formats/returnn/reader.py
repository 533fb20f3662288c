"""RETURNN's three syntaxes: lines of text, JSON with comments, and Python."""

import re
from functools import partial
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.json_text import read_json
from cfgkit.formats.reading.trees import Branch, Leaf
from cfgkit.formats.returnn import network as returnn_network
from cfgkit.formats.returnn import python as returnn_python
from cfgkit.formats.returnn.values import split_items, value_over
from cfgkit.plumbing import limits

SUFFIXES = (".config", ".cfg", ".conf", ".json", ".py", "")


def read(file: Path, chain: FileChain) -> Branch:
    return returnn_network.with_network(*read_settings(file, chain), chain)


def read_settings(file: Path, chain: FileChain) -> tuple[Branch, dict[str, str]]:
    """All but the network file; and the values of text lines, as they were typed."""
    tree = Branch(Leaf({}, file, lambda: 1))
    texts: dict[str, str] = {}
    _read_into(tree, texts, file, chain)
    return tree, texts


def is_python(file: Path, text: str) -> bool:
    return text.lstrip().startswith("#!") or file.suffix == ".py"


def _read_into(tree: Branch, texts: dict[str, str], file: Path, chain: FileChain) -> None:
    with chain.reading(file) as text:
        if is_python(file, text):
            if not chain.allow_code:
                remedy = "if you trust it, use load(…, allow_code=True) or cfgkit convert --allow-code"
                raise CfgkitError("is Python, and reading it would run it", remedy, file=file)
            typed = returnn_python.run(text, file, tree)
        elif text.lstrip().startswith("{"):
            typed = read_json(text, file, comments=True)
        else:
            _read_lines(text, tree, texts, file, chain)
            return
        tree.update(typed)
        for key in typed:
            texts.pop(key, None)


def _read_lines(text: str, tree: Branch, texts: dict[str, str], file: Path, chain: FileChain) -> None:
    lines = re.split(r"\r\n?|\n", text)
    if len(lines) + text.count(",") > limits.NODES:
        raise CfgkitError(
            f"passes the limit of {limits.NODES:,} nodes", "keep bulk data out of configs", file=file
        )
    for number, line in enumerate(lines, 1):
        if not (words := line.partition("#")[0].strip().split(None, 1)):
            continue
        here = Leaf(None, file, partial(int, number), typed=False)
        if not tree and words[0].startswith(("//", "/*")):
            raise here.error("starts with a JSON comment", "move it after the opening brace, or write #")
        if len(words) == 1:
            raise here.error("has no value", "write `key value`", words[0])
        key, value = words
        if key == "include":
            for name in split_items(value):
                _read_into(tree, texts, chain.in_project(name, here), chain)
        else:
            tree[key], texts[key] = value_over(tree.get(key), key, value, here), value
