"""Files with secrets: those that a patch leaves out, and Hydra's own, which only their owner may read."""

import codecs
import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cfgkit.runs.secrets.texts import without_values
from cfgkit.runs.secrets.values import secrets_in

HYDRA_FILES = ("config.yaml", "hydra.yaml", "overrides.yaml")
_CODE = (".py", ".pyx", ".ipynb", ".js", ".ts", ".c", ".cc", ".cpp", ".cu", ".h", ".md", ".rst")
_QUOTED = (
    r"""([\w.-]+)\\?['"]?\]?(?:: *[\w.\[\]| ]*str[\w\]| ]*)?\s*[:=]\s*(?:\(\s*\n[-+ ]\s*)?"""
    r"""[bur]?\\?['"]([^'"\\\n]+)"""
)
_OPTION = r"""['"]--([\w-]+)['"],[^()]*?\bdefault *= *['"]([^'"\n]+)"""
_BARE = r"""([\w.-]+) *[:=] *([^\s'"#$][^\s#,]*|\$\{oc\.env:[^\n]*\})"""


def without_secret_files(patch: bytes, known: Iterable[str]) -> tuple[bytes, list[str]]:
    """A patch that still applies, and the files that it lacks."""
    kept, left_out, known = [], [], list(known)
    for part in filter(None, re.split(rb"(?m)^(?=diff --git )", patch)):
        name = _name_in(part.partition(b"\n")[0])
        text = part.partition(b"\n@@")[2].decode(errors="replace")
        text = re.sub(r"#.*\w pass:", "", text)  # a comment such as `# first pass: split`
        patterns = [_QUOTED, _OPTION] if name.endswith(_CODE) else [_QUOTED, _BARE]
        pairs = [{key: value} for pattern in patterns for key, value in re.findall(pattern, text)]
        pairs += _nested_pairs(text) if name.endswith((".yaml", ".yml")) else ()
        # In code, `token=token` is no secret, so only what stands between quotes counts.
        texts = (
            re.findall(r"""['"]([^'"\n]+)|(\w+://\S+|-----BEGIN.*\n.*)""", text) + _lines_with_secrets(text)
            if name.endswith(_CODE)
            else [(text,)]
        )
        if secrets_in([pairs, texts]) or without_values(text, known) != text:
            left_out.append(name)
        else:
            kept.append(part)
    return b"".join(kept), left_out


def _lines_with_secrets(text: str) -> list[tuple[str]]:
    """Those in which a secret is not simply assigned, and commands in a document."""
    signs = r"env\w*[.(]|auth|export |login |curl |python3? \S"
    return [(line,) for line in text.splitlines() if re.search(signs, line)]


def _nested_pairs(hunks: str) -> Iterator[dict[str, str]]:
    """Each value in YAML under its whole key. Hunks are scraps, which a parser would refuse."""
    parents: list[tuple[int, str]] = []
    named = ""
    for line in re.finditer(r"(?m)^[-+ ]( *(?:- +)?)(?:([\w.-]+):(?!\S))? *([^#\n]*)", hunks):
        depth, key, value = len(line[1]), line[2], line[3].strip(" \r'\"")
        if key or value:
            parents = [each for each in parents if each[0] < depth]
            own = named if key == "value" and named else key
            yield {".".join(filter(None, [*(name for _, name in parents), own])): value}
            parents += [(depth, key)] if key and not value else []
            named = value if key == "name" else ""


def _name_in(header: bytes) -> str:
    """Of `diff --git a/NAME b/NAME`, where git may have quoted each half."""
    both = header.removeprefix(b"diff --git ")
    half = both[: len(both) // 2]
    name = codecs.decode(half[1:-1], "unicode_escape").encode("latin-1") if half.startswith(b'"') else half
    return os.fsdecode(name.removeprefix(b"a/"))


def keep_private(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):  # it may be absent, or on a file system without modes
            path.chmod(path.stat().st_mode & 0o700)
