"""Keeps secrets out of what a proof prints: the values of the environment, and those under secret keys."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from cfgkit.runs.secrets.texts import hidden_in_text
from cfgkit.runs.secrets.values import hidden_in_overrides, hidden_in_value, secrets_in

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|_PWD|PIN\b|AUTH|CREDENTIAL|PRIVATE", re.IGNORECASE)
# Hiding every "1" or "true" that some variable holds would leave nothing to read.
_SHORTEST_HIDDEN, _SHORTEST_HIDDEN_SECRET = 8, 3
_SHELLS_OWN = ("PWD", "OLDPWD", "_")


class Secrets:
    def __init__(self, environment: Iterable[tuple[str, str]], configs: Sequence[Any] = ()) -> None:
        self._known = secrets_in(list(configs))
        self._names: dict[str, str] = {}
        for name, value in sorted(environment):
            shortest = _SHORTEST_HIDDEN_SECRET if _SECRET_NAME.search(name) else _SHORTEST_HIDDEN
            # An error may quote it, and a resolver may have made a number of it.
            for form in (
                value,
                repr(value)[1:-1],
                value.lstrip("0"),
                *_as_number(value),
                *value.splitlines(),
            ):
                if len(form) >= shortest and name not in _SHELLS_OWN:
                    self._names[form] = name
        longest_first = sorted(self._names, key=len, reverse=True)
        self._hidden = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def _named(self, text: str) -> str:
        return self._hidden.sub(lambda match: f"<${self._names[match[0]]}>", text)

    def text(self, text: str) -> str:
        return hidden_in_text(self._named(text), self._known)

    def value(self, key: str, value: Any) -> str:
        named = self._named(repr(value))
        is_all_named = re.fullmatch(r"'?<\$\w+>'?", named)
        return named if is_all_named else self.text(repr(hidden_in_value(key, value, self._known)))

    def command(self, line: str) -> str:
        return self.text(" ".join(hidden_in_overrides(line.split(" "))))


def _as_number(value: str) -> list[str]:
    try:
        return [repr(float(value)).removesuffix(".0")]
    except ValueError:
        return []
