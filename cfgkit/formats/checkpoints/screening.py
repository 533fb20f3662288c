"""Go through a pickle's instructions before Python's unpickler does, to keep it within the limits.

The unpickler trusts its input. One wrong byte can make it fill gigabytes for its table of objects, and a
deeply nested tuple crashes the process when it is used as a key.
"""

import pickletools
from mmap import mmap
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.plumbing import limits

_LENGTH_BYTES = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1,
    pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4,
    pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}
_ROLES = {
    **dict.fromkeys(("PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE"), "remember"),
    **dict.fromkeys(("GET", "BINGET", "LONG_BINGET"), "recall"),
    **dict.fromkeys(("TUPLE", "TUPLE1", "TUPLE2", "TUPLE3", "FROZENSET"), "nest"),
    # These leave the first object that they take on the stack.
    **dict.fromkeys(("APPEND", "APPENDS", "SETITEM", "SETITEMS", "ADDITEMS", "BUILD", "DUP"), "keep"),
    **{name: name for name in ("MARK", "POP", "FRAME", "STOP")},
}
# Extension codes name a class by a number, and the unpickler may look it up without asking us.
_REFUSED = ("EXT1", "EXT2", "EXT4", "NEXT_BUFFER", "READONLY_BUFFER")
_FLAT = (0, 1)


class DamagedPickleError(Exception):
    """The bytes are not what any pickler writes."""


class UnfinishedPickleError(Exception):
    """The bytes end before the pickle does."""


class _Instruction(NamedTuple):
    role: str
    fixed_bytes: int  # an argument is so many bytes,
    length_bytes: int  # or its length and then its content,
    lines: int  # or lines of text
    to_mark: bool  # it takes all objects since the last MARK,
    takes: int  # and so many more
    gives: int


def _describe(opcode: pickletools.OpcodeInfo) -> _Instruction:
    size = opcode.arg.n if opcode.arg else 0
    lines = int(size == pickletools.UP_TO_NEWLINE) + int(opcode.name in ("GLOBAL", "INST"))
    before = opcode.stack_before
    to_mark = pickletools.markobject in before
    takes = before.index(pickletools.markobject) if to_mark else len(before)
    role = _ROLES.get(opcode.name, "")
    return _Instruction(
        role, max(size, 0), _LENGTH_BYTES.get(size, 0), lines, to_mark, takes, len(opcode.stack_after)
    )


_INSTRUCTIONS = {ord(each.code): _describe(each) for each in pickletools.opcodes if each.name not in _REFUSED}


def end_of_pickle(data: bytes | mmap, position: int) -> int:
    """Where the pickle that starts at `position` ends."""
    stack: list[tuple[int, int]] = []  # for each object: how deep its tuples nest, and how many items in all
    marks: list[int] = []
    memo: dict[int, tuple[int, int]] = {}
    frame_end, size = 0, len(data)
    for count in range(limits.PICKLE_INSTRUCTIONS):
        start = position
        if start >= size:
            raise UnfinishedPickleError
        if data[start] not in _INSTRUCTIONS:
            raise DamagedPickleError(f"byte {start:,} is no instruction that cfgkit reads")
        role, fixed_bytes, length_bytes, lines, to_mark, takes, gives = _INSTRUCTIONS[data[start]]
        position += 1 + fixed_bytes
        if length_bytes:
            position += length_bytes + int.from_bytes(data[position : position + length_bytes], "little")
        elif lines:
            for _ in range(lines):
                position = data.find(b"\n", position) + 1 or size + 1
        if position > size:
            raise UnfinishedPickleError
        if start < frame_end and (position > frame_end or role == "FRAME"):
            raise DamagedPickleError(f"the frame around byte {start:,} has a wrong length")

        if not role and not to_mark and not takes:  # a plain value
            stack += [_FLAT] * gives
        elif role == "MARK":
            marks.append(len(stack))
        elif role in ("remember", "recall", "FRAME"):
            number = _number(data[start + 1 : position], lines) if position > start + 1 else len(memo)
            if role == "FRAME":
                frame_end = position + number
                if frame_end > size:
                    raise UnfinishedPickleError
            elif role == "recall" and number in memo:
                stack.append(memo[number])
            elif role == "remember" and stack and number <= count:
                memo[number] = stack[-1]
            else:
                raise DamagedPickleError(f"byte {start:,} refers to an object that is not there")
        elif role == "STOP":
            return position
        elif role == "POP" and marks and marks[-1] == len(stack):
            marks.pop()
        else:
            first = (marks.pop() if marks else -1) if to_mark else len(stack)
            if first < takes:
                raise DamagedPickleError(f"byte {start:,} refers to an object that is not there")
            taken = stack[first - takes :]
            result = _nested(taken, count) if role == "nest" else taken[0] if role == "keep" else _FLAT
            stack[first - takes :] = [result] * gives
    problem = f"its pickle passes the limit of {limits.PICKLE_INSTRUCTIONS:,} instructions"
    raise CfgkitError(problem, "save long lists of numbers as tensors")


def _number(argument: bytes, lines: int) -> int:
    if not lines:
        return int.from_bytes(argument, "little")
    if len(argument) > 20 or not argument.strip().isdigit():
        raise DamagedPickleError("an object has no number")
    return int(argument)


def _nested(items: list[tuple[int, int]], instructions: int) -> tuple[int, int]:
    depth, total = 1, 1
    for inner_depth, inner_total in items:
        depth, total = max(depth, inner_depth + 1), total + inner_total
    if depth > limits.NESTING:
        raise CfgkitError(f"its tuples pass the nesting limit of {limits.NESTING} levels", "flatten them")
    if total > (most := max(limits.PICKLE_FREELY_EXPANDED, instructions * limits.PICKLE_EXPANSION)):
        problem = f"a tuple in it expands past the limit of {most:,} items"
        raise CfgkitError(problem, "flatten it")
    return depth, total
