"""A function's instructions, in one form for every version of Python."""

import dis
from collections.abc import Iterator
from itertools import pairwise, takewhile
from types import CodeType
from typing import Any, NamedTuple

ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
LOAD_VARIABLE = "LOAD_FAST"
_PUSHES = (LOAD_VARIABLE, "LOAD_CONST", "LOAD_SMALL_INT", "LOAD_GLOBAL", "PUSH_NULL", "KW_NAMES")
_CALLS = ("CALL", "CALL_KW", "CALL_METHOD", "CALL_FUNCTION", "CALL_FUNCTION_KW")


class Instruction(NamedTuple):
    opname: str
    argval: Any
    growth: int  # of the stack


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def steps_of(code: CodeType) -> list[Instruction]:
    steps, taken = [], 0
    for each in dis.get_instructions(code):
        growth = dis.stack_effect(each.opcode, each.arg, jump=False)
        if each.opname == "PRECALL":  # Python 3.11 makes a call in two parts
            taken = growth
        elif "LOAD_FAST" in each.opname or each.opname == "LOAD_DEREF":
            # From Python 3.13 on, one instruction may load two variables, or store one and load one.
            names = each.argval if isinstance(each.argval, tuple) else (each.argval,)
            if each.opname.startswith("STORE"):
                steps.append(Instruction("STORE_FAST", names[0], -1))
                names = names[1:]
            steps += [Instruction(LOAD_VARIABLE, name, 1) for name in names]
        elif each.opname != "EXTENDED_ARG":
            steps.append(Instruction(each.opname, each.argval, growth + taken))
            taken = 0
    return steps


def called_with(steps: list[Instruction], at: int) -> str | None:
    """The method to which the value that `steps[at]` loads is given as it is, if that is all that happens."""
    above = 0
    for step in steps[at + 1 :]:
        if step.opname in _CALLS:
            later = above - step.opname.endswith("_KW")  # the keywords' names lie on top
            if later < step.argval:
                return _method_before(steps[:at], step.argval - later - 1)
        above += step.growth
        if (step.opname not in _PUSHES and above < 1) or (
            step.opname in ATTRIBUTE_LOADS and above == step.growth
        ):
            break  # it was computed with
    return None


def _method_before(steps: list[Instruction], arguments: int) -> str | None:
    for step in reversed(steps):
        if arguments > 0:
            arguments -= step.growth
        elif step.opname != "PUSH_NULL":
            return step.argval if step.opname in ATTRIBUTE_LOADS else None
    return None


def picks(step: Instruction, place: int) -> bool:
    """Whether the step after the load of a tuple takes its last item, which is at this place."""
    return step.opname == "UNPACK_SEQUENCE" or (step.opname.startswith("LOAD") and step.argval in (place, -1))


def stored_under(steps: list[Instruction], at: int) -> list[tuple[str, str]]:
    """The object and the attribute that get what is computed from the value that `steps[at]` loads."""
    for before, step in pairwise(steps[at:]):
        if step.opname.startswith(("STORE", "POP", "RETURN")):
            return [(before.argval, step.argval)] if step.opname == "STORE_ATTR" else []
    return []


def starred_into(code: CodeType, owner: str, variable: str) -> Iterator[str]:
    """`inner.step` for `owner.inner.step(*variable)`."""
    steps = [each for each in steps_of(code) if each.opname != "PUSH_NULL"]
    for at, step in enumerate(steps):
        if step[:2] == (LOAD_VARIABLE, owner):
            names = [
                each.argval for each in takewhile(lambda s: s.opname in ATTRIBUTE_LOADS, steps[at + 1 :])
            ]
            rest = steps[at + 1 + len(names) :]
            call = next((each.opname for each in rest if each.opname.startswith(("CALL", "BINARY"))), "")
            if names and rest[0][:2] == (LOAD_VARIABLE, variable) and call == "CALL_FUNCTION_EX":
                yield ".".join(names)
