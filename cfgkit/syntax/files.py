"""Text files in and out."""

import os
import stat
from pathlib import Path
from typing import IO, NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.plumbing import limits

YAML_SUFFIXES = (".yaml", ".yml")
_BOM = "\ufeff"
_TYPICAL_BYTES = 64 * 1024


class Spelling(NamedTuple):
    """How a file was saved. Edits work on plain `\\n` text, and this puts the rest back."""

    bom: bool = False
    newline: str = "\n"

    def restore(self, text: str) -> str:
        return (_BOM if self.bom else "") + text.replace("\n", self.newline)


def read_stream(stream: IO[bytes], name: str | Path) -> tuple[str, Spelling]:
    raw = stream.read(_TYPICAL_BYTES)  # asking for the limit at once would allocate that much
    if len(raw) == _TYPICAL_BYTES:
        raw += stream.read(limits.FILE_BYTES)
    if len(raw) > limits.FILE_BYTES:
        problem = f"larger than the file size limit of {limits.FILE_BYTES // 2**20} MiB"
        raise CfgkitError(problem, "keep bulk data out of configs", file=name)
    try:
        text = raw.decode()
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise CfgkitError("not UTF-8 text", "save it as UTF-8", file=name, line=line) from None
    bom, text = text.startswith(_BOM), text.removeprefix(_BOM)
    returns, feeds = text.count("\r"), text.count("\n")
    if returns and (not feeds or returns == feeds == text.count("\r\n")):
        newline = "\r\n" if feeds else "\r"
        return text.replace(newline, "\n"), Spelling(bom, newline)
    return text, Spelling(bom)


def read_spelled(path: str | Path) -> tuple[str, Spelling]:
    try:
        with open(path, "rb") as stream:
            return read_stream(stream, path)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise CfgkitError(f"cannot be read ({reason})", "check the path", file=path) from None


def read_text(path: str | Path) -> str:
    return read_spelled(path)[0]


def write_atomically(path: Path, content: bytes, *, mode_of: Path | None = None) -> None:
    """A reader sees the old file or the new one, whole, whatever happens to this process."""
    draft = path.with_name(f".cfgkit-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        model = mode_of or path
        if model.exists():
            draft.chmod(stat.S_IMODE(model.stat().st_mode))
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
