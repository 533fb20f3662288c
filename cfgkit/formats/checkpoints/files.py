"""Find the pickle in a file. A torch file's tensors lie outside its pickle, and are never read here.

Since version 1.6, torch writes a zip archive with the member `NAME/data.pkl`. Before, it wrote five pickles
in a row and then the tensors: a magic number, a version, facts about the machine, the object, and the
keys of the tensors.
"""

import copy
import mmap
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from omegaconf.errors import OmegaConfBaseException

from cfgkit.errors import CfgkitError
from cfgkit.formats.checkpoints.screening import DamagedPickleError, UnfinishedPickleError, end_of_pickle
from cfgkit.formats.checkpoints.stand_ins import class_name, unpickle
from cfgkit.plumbing import limits
from cfgkit.plumbing.wording import first_line, shortened

TORCH_MAGIC_NUMBER = 0x1950A86A20F9469CFC6C
_SUFFIXES = (".pt", ".pth", ".ckpt", ".pkl", ".pickle")
_ZIP, _PICKLE, _LFS_POINTER = b"PK\x03\x04", b"\x80", b"version https://git-lfs"
_COPY_AGAIN = "copy or download it again, or use an earlier checkpoint"
_BYTES_PER_NUMBER = {
    f"torch.{name}Storage": size
    for size, names in {2: "Half BFloat16 Short", 4: "Float Int", 8: "Double Long"}.items()
    for name in names.split()
}


class SavedObject(NamedTuple):
    value: Any  # made of plain data and stand-ins
    is_zip: bool = False
    # In torch's older format: the order of the tensors, and where in the file they start.
    tensor_keys: tuple[str, ...] = ()
    tensors_start: int = 0


def is_checkpoint(file: Path) -> bool:
    """No UTF-8 text starts like a pickle, so the name matters only for old pickles and for damage."""
    return file.suffix.lower() in _SUFFIXES or _first_bytes(file).startswith((_ZIP, _PICKLE))


def refuse_files_without_a_config(file: Path) -> None:
    head = _first_bytes(file)
    if head.startswith(_LFS_POINTER):
        raise CfgkitError("is only a Git LFS pointer to the real file", "run `git lfs pull`", file=file)
    if head[4:10] == b'\0\0\0\0{"' or file.suffix == ".safetensors":  # the header's length, and then JSON
        remedy = (
            "open it with safetensors.torch.load_file, and give cfgkit the config file or the run beside it"
        )
        raise CfgkitError("is a safetensors file, which holds tensors and no config", remedy, file=file)


def _first_bytes(file: Path) -> bytes:
    if not os.path.isfile(file):  # reading a pipe would use its content up
        return b""
    try:
        with open(file, "rb") as stream:
            return stream.read(len(_LFS_POINTER))
    except OSError:
        return b""  # whoever opens it next will say why


@contextmanager
def opened(file: Path) -> Iterator[BinaryIO]:
    """Whatever goes wrong inside this block becomes a `CfgkitError` that names the file."""
    try:
        with open(file, "rb") as stream:
            yield stream
    except CfgkitError as error:
        raise CfgkitError(error.problem, error.remedy, file=file, key=error.key) from error.__cause__
    except OSError as error:
        raise CfgkitError(
            f"cannot be read ({error.strerror or error})", "check the path", file=file
        ) from None
    except UnfinishedPickleError:
        raise CfgkitError("is cut off or damaged: it ends too early", _COPY_AGAIN, file=file) from None
    except OmegaConfBaseException as error:
        problem = f"OmegaConf cannot hold it ({_reason(error)})"
        remedy = "choose another part of the file with key="
        raise CfgkitError(problem, remedy, file=file, key=error.full_key or None) from None
    except RecursionError:
        raise CfgkitError(limits.ENDLESS, "save flatter data", file=file) from None
    except MemoryError:
        raise CfgkitError("does not fit into memory", "use a machine with more", file=file) from None
    # After damage, any object in the pickle may be of any type.
    except (DamagedPickleError, ValueError, TypeError, LookupError, AttributeError, struct.error) as error:
        problem = f"is damaged, or is no pickle or torch file ({_reason(error)})"
        raise CfgkitError(problem, _COPY_AGAIN, file=file) from error


def _reason(error: Exception) -> str:
    return shortened(first_line(error), 200)  # it may quote the damaged bytes


def read_saved(stream: BinaryIO) -> SavedObject:
    size = os.fstat(stream.fileno()).st_size
    if not size:
        raise CfgkitError("is empty", _COPY_AGAIN)
    if stream.read(len(_ZIP)) == _ZIP:
        data = _archived_pickle(stream)
        return SavedObject(unpickle(data[: end_of_pickle(data, 0)])[0], is_zip=True)
    with mmap.mmap(stream.fileno(), min(size, limits.PICKLE_BYTES), access=mmap.ACCESS_READ) as view:
        try:
            ends = [end_of_pickle(view, 0)]
            first = unpickle(view[: ends[0]])[0]
            if first != TORCH_MAGIC_NUMBER:
                return SavedObject(first, tensors_start=size)
            while len(ends) < 5:
                ends.append(end_of_pickle(view, ends[-1]))
        except UnfinishedPickleError:
            if size > len(view):
                raise _too_large() from None
            raise
        value, storages = unpickle(view[ends[2] : ends[3]])
        keys = unpickle(view[ends[3] : ends[4]])[0]
    if not all(isinstance(key, str) for key in keys):
        raise DamagedPickleError("the list of its tensors is wrong")
    if size < ends[4] + _least_bytes(storages):
        raise UnfinishedPickleError
    return SavedObject(value, tensor_keys=tuple(keys), tensors_start=ends[4])


def pickle_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    for member in archive.infolist():
        if member.filename.split("/")[1:] == ["data.pkl"]:
            return member
    raise CfgkitError("is a zip archive, but no torch file", "unpack it, and give the file that is inside")


def _archived_pickle(stream: BinaryIO) -> bytes:
    try:
        with zipfile.ZipFile(stream) as archive:
            member: Any = copy.copy(pickle_member(archive))
            if member.file_size > limits.PICKLE_BYTES:
                raise _too_large()
            if member.file_size > max(
                limits.PICKLE_FREELY_EXPANDED, limits.PICKLE_EXPANSION * member.compress_size
            ):
                problem = f"its pickle unpacks past the limit of {limits.PICKLE_EXPANSION} times its size"
                raise CfgkitError(problem, "use the file as torch saved it, without compression")
            member.CRC = member.CRC or None  # torch can be told to leave the checksums out
            with archive.open(member) as content:
                return content.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError) as error:
        problem = f"is cut off or damaged: its zip archive does not open ({_reason(error)})"
        raise CfgkitError(problem, _COPY_AGAIN) from None


def _least_bytes(storages: list[Any]) -> int:
    """In the older format, each storage is an 8-byte count and then its numbers."""
    sizes = {}
    for _, kind, key, _, count, *_ in storages:
        sizes[key] = 8 + int(count) * _BYTES_PER_NUMBER.get(class_name(kind).replace(".cuda", ""), 1)
    return sum(sizes.values())


def _too_large() -> CfgkitError:
    problem = f"its pickle passes the size limit of {limits.PICKLE_BYTES // 2**30} GiB"
    return CfgkitError(problem, "save large arrays as tensors with torch.save, where they do not count")
