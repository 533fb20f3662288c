"""From clues to one release."""

from collections.abc import Sequence
from typing import NamedTuple

from cfgkit.migrate.decide.detection.clues import Clue, Weight, between
from cfgkit.releases import Release, Trait, last_without, since

_ANY, _SINCE_1_1, _BEFORE_1_1 = (
    frozenset(Release),
    between(since(Trait.NESTED_DEFAULTS)),
    between(min(Release), last_without(Trait.NESTED_DEFAULTS)),
)
_WITH_ONE_MODE = between(since(Trait.ONE_MODE))


class Verdict(NamedTuple):
    release: Release | None  # None where the user has to say
    reasons: list[str]
    is_known: bool = True  # False where it is only the likeliest
    is_mixed: bool = False  # the clues contradict each other


def _agreed(clues: Sequence[Clue], *weights: Weight) -> frozenset[Release]:
    return _ANY.intersection(*(clue.releases for clue in clues if clue.weight in weights))


def allowed_by_code(clues: Sequence[Clue]) -> frozenset[Release]:
    return _agreed(clues, Weight.CODE) or _ANY


def _is_settled(possible: frozenset[Release]) -> bool:
    """From 1.1 on, it is `version_base` that tells how an app behaves."""
    return len(possible) == 1 or possible <= _SINCE_1_1


def weigh(clues: Sequence[Clue], *, has_defaults: bool) -> Verdict:
    """`has_defaults`: a config has a defaults list, which 1.0 and 1.1 compose differently."""
    possible = by_code = allowed_by_code(clues)
    used = [clue for clue in clues if clue.weight is Weight.CODE]

    def narrow(weight: Weight, releases: frozenset[Release]) -> bool:
        nonlocal possible
        if not possible & releases:
            return False
        if not possible <= releases:
            used.extend(clue for clue in clues if clue.weight is weight and not possible <= clue.releases)
        possible &= releases
        return True

    def ask(*, is_mixed: bool) -> Verdict:
        return Verdict(
            None, [str(clue) for clue in clues if clue.weight is not Weight.WEAK_HINT], False, is_mixed
        )

    narrow(Weight.CHDIR, _agreed(clues, Weight.CHDIR))
    pins = [clue.releases for clue in clues if clue.weight is Weight.PIN]
    narrow(Weight.PIN, _ANY.intersection(*pins) or frozenset().union(*pins))
    is_known = _is_settled(possible) and not (min(_SINCE_1_1) in possible and possible & _WITH_ONE_MODE)
    was_settled = _is_settled(possible)
    if not narrow(Weight.NEW_SYNTAX, _agreed(clues, Weight.NEW_SYNTAX)) and by_code & _SINCE_1_1:
        return ask(is_mixed=True)
    old_syntax = _agreed(clues, Weight.OLD_SYNTAX)
    looks_newer = bool(possible & _SINCE_1_1) and any(map(_is_hint_at_1_1, clues))
    if not was_settled and old_syntax <= _BEFORE_1_1 and looks_newer:
        return ask(is_mixed=True)
    if not narrow(Weight.OLD_SYNTAX, old_syntax) and not was_settled:
        return ask(is_mixed=True)
    for weight in (Weight.HINT, Weight.WEAK_HINT):
        if not _is_settled(possible):
            fitting = [clue for clue in clues if clue.releases & possible]
            narrow(weight, _agreed(fitting, weight))
    reasons = list(dict.fromkeys(map(str, used)))
    if possible == _BEFORE_1_1:
        return Verdict(max(possible), reasons, is_known=False)
    if not _is_settled(possible) and has_defaults:
        return ask(is_mixed=False)
    # With nothing that only 1.4 allows, the app is taken to have run before it.
    return Verdict(max(possible - _WITH_ONE_MODE or possible), reasons, is_known or len(possible) == 1)


def _is_hint_at_1_1(clue: Clue) -> bool:
    return clue.weight is Weight.HINT and clue.releases == _SINCE_1_1
