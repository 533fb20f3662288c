"""Whether a kill has cut a checkpoint off. Only headers and indexes are read, never tensors."""

import json
import os
import pickletools
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

_ZIP = b"PK\x03\x04"
# Other files in a folder may be empty on purpose, as a mark that it is complete.
_NEVER_EMPTY = (".pt", ".pth", ".bin", ".ckpt", ".safetensors", ".json", ".pkl", ".npz", ".npy", ".distcp")
_DRAFT = re.compile(r"^tmp[-_]|[.-](tmp|partial|incomplete)(-\d+)?$")
_TRAINER_STATE = "trainer_state.json"  # Hugging Face's Trainer writes it last
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_LARGEST_PREFACE = 2**20
# What a script may write beside one checkpoint and not the next.
_REPORT = re.compile(
    r"\.(txt|log|[ct]sv|jsonl|html|png|jpe?g|gif|pdf|svg|wav|mp4)$|^(best|sample|pred|eval|metric|result)"
    r"|^(?!.*(state|index|meta)).*\.json$"
)
_LARGEST_HEADER = 100 * 2**20


def files_in(path: Path) -> list[Path]:
    return [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]


def has_end_mark(folder: Path) -> bool:
    return (folder / _TRAINER_STATE).exists() or (folder / ".metadata").exists()


def damage_of(path: Path, earlier: Sequence[Path] = ()) -> str | None:
    """None if it is whole, as far as one can tell. `earlier` are checkpoints of the same kind."""
    if _DRAFT.search(path.name):
        return "it is a draft"
    if not path.is_dir():
        return (damage := _damage_of_file(path)) and f"it is {damage}"
    files = files_in(path)
    for file in files:
        if file.suffix in _NEVER_EMPTY and (damage := _damage_of_file(file)):
            return f"its {file.name} is {damage}"
    if not files:
        return "it is empty"
    lacking = None if has_end_mark(path) else _lacking(path, {each.name for each in files}, earlier)
    return lacking and f"it has no {lacking}, so it was not finished"


def _lacking(folder: Path, names: set[str], earlier: Sequence[Path]) -> str | None:
    if any(name.endswith(".distcp") for name in names):
        return ".metadata"
    is_trainers = "training_args.bin" in names or "transformers.trainer" in sys.modules
    others = [{each.name for each in files_in(other)} for other in earlier if other.is_dir()]
    if (
        re.fullmatch(r"checkpoint-\d+", folder.name)
        and is_trainers
        and not others
        and "random_states_0.pkl" not in names
    ):
        return _TRAINER_STATE
    if shard := next(_lacking_shards(names), None):
        return shard
    # Names may hold the step, or a rank.
    own, *counts = [Counter(map(_shape, each)) for each in (names, *others)]
    usual = (name for name in (others[-1] - names if others else ()) if not _REPORT.search(name))
    return min(
        (name for name in usual if all(own[_shape(name)] < e[_shape(name)] for e in counts)), default=None
    )


def _shape(name: str) -> str:
    return re.sub(r"\d+", "#", name)


def _lacking_shards(names: set[str]) -> Iterator[str]:
    """Of files such as `model-00001-of-00002.bin`."""
    counts = Counter(re.sub(r"0\d+(?=-of-0)", "#", name) for name in names)
    for shape, count in counts.items():
        if (total := re.search(r"#-of-(\d+)", shape)) and count < int(total[1]):
            yield f"full set of {shape}"


def _damage_of_file(file: Path) -> str | None:
    size = file.stat().st_size
    if not size:
        return "empty"
    try:
        with open(file, "rb") as stream:
            head = stream.read(8)
            if _ZIP.startswith(head[:4]):
                zipfile.ZipFile(stream).close()
            elif file.suffix == ".safetensors" and head[4:].strip(b"\0") == b"":
                length = int.from_bytes(head, "little")
                header = json.loads(stream.read(min(length, _LARGEST_HEADER)))
                ends = [each["data_offsets"][1] for name, each in header.items() if name != "__metadata__"]
                return "cut off" if size < 8 + length + max(ends, default=0) else None
            elif file.name == _TRAINER_STATE:
                json.loads(head + stream.read())
            elif _PICKLE.match(head):
                return None if _is_a_whole_pickle(stream, head, file.suffix) else "cut off"
    except (zipfile.BadZipFile, ValueError, LookupError, TypeError, AttributeError):
        return "cut off"
    return None


def _is_a_whole_pickle(stream: BinaryIO, head: bytes, suffix: str) -> bool:
    stream.seek(-1, os.SEEK_END)
    if stream.read() == b".":  # the end of a pickle
        return True
    if suffix in (".pkl", ".pickle") and head[2:4] != b"\x8a\n":
        return False
    # Raw numbers may follow a short one, as in torch's old format.
    stream.seek(0)
    try:
        list(pickletools.genops(stream.read(len(head) + _LARGEST_PREFACE)))
    except ValueError:
        return False
    return True


def holds_only_weights(path: Path) -> bool:
    """Whether it is a trainer's, and lacks the optimizer that training needs to go on."""
    if path.is_dir():
        names = [each.name for each in path.iterdir()]
        return _TRAINER_STATE in names and not any(n.startswith(("optimizer", "global_step")) for n in names)
    try:
        with zipfile.ZipFile(path) as archive:
            index = b"".join(archive.read(name) for name in archive.namelist() if name.endswith("/data.pkl"))
    except (zipfile.BadZipFile, OSError):
        return False
    return b"pytorch-lightning_version" in index and b"optimizer_states" not in index
