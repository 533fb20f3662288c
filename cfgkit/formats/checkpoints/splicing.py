"""A torch file with another pickle in place of its own. The file is only read, and never copied."""

import io
import os
import pickle
import zipfile
from typing import Any, BinaryIO, NamedTuple

from cfgkit.formats.checkpoints.files import TORCH_MAGIC_NUMBER, SavedObject, pickle_member

# Of torch's older format: its magic number, its version, and facts about the machine that torch ignores.
_HEADER = pickle.dumps(TORCH_MAGIC_NUMBER, 2) + pickle.dumps(1001, 2) + pickle.dumps({}, 2)


class _Piece(NamedTuple):
    source: Any
    start: int
    length: int


def with_pickle(stream: BinaryIO, saved: SavedObject, new: bytes) -> BinaryIO:
    size = os.fstat(stream.fileno()).st_size
    if saved.is_zip:
        end = _new_end_of_archive(stream, size, new)
        pieces = [_Piece(stream, 0, size), _Piece(io.BytesIO(end), 0, len(end))]
    else:  # a plain pickle becomes a file of torch's older format, with no tensors
        head = _HEADER + new + pickle.dumps(list(saved.tensor_keys), 2)
        tensors = _Piece(stream, saved.tensors_start, size - saved.tensors_start)
        pieces = [_Piece(io.BytesIO(head), 0, len(head)), tensors]
    return io.BufferedReader(_Spliced(pieces))


def _new_end_of_archive(stream: BinaryIO, size: int, new: bytes) -> bytes:
    """Readers find a zip archive's members through the list at its end. So add the pickle, and a new list."""
    with zipfile.ZipFile(stream) as old:
        replaced = pickle_member(old)
        others = [member for member in old.infolist() if member.filename != replaced.filename]
    end: Any = _Continuation(size)
    with zipfile.ZipFile(end, "w") as archive:
        archive.writestr(replaced.filename, new)
        for member in others:
            member.extra = b""  # it holds only large sizes and offsets, which are written afresh
        archive.infolist().extend(others)
    return bytes(end.written)


class _Continuation:
    """Collects what is written as if it came after the first `start` bytes of a file."""

    def __init__(self, start: int) -> None:
        self._start, self.written = start, bytearray()

    def write(self, data: bytes) -> int:
        self.written += data
        return len(data)

    def tell(self) -> int:
        return self._start + len(self.written)

    def flush(self) -> None:
        pass


class _Spliced(io.RawIOBase):
    """Pieces of other streams, read as one."""

    def __init__(self, pieces: list[_Piece]) -> None:
        self._pieces, self._position = pieces, 0
        self._size = sum(piece.length for piece in pieces)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        offset = self._position
        for source, start, length in self._pieces:
            if offset < length:
                source.seek(start + offset)
                count: int = source.readinto(memoryview(buffer)[: length - offset])
                self._position += count
                return count
            offset -= length
        return 0
