"""Put values and errors into words, without the secrets of the environment."""

import re
from collections.abc import Iterable
from pathlib import Path

from cfgkit.migrate.proof.trace.values import (
    Absent,
    MappingValue,
    Opaque,
    Raised,
    Scalar,
    SequenceValue,
    Value,
)
from cfgkit.wording import shortened

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|_PWD|PIN\b|AUTH|CREDENTIAL|PRIVATE", re.IGNORECASE)
# Hiding every "1" or "true" that some variable holds would leave nothing to read.
_SHORTEST_HIDDEN, _SHORTEST_HIDDEN_SECRET = 8, 3
_SHELLS_OWN = ("PWD", "OLDPWD", "_")
_LONGEST_VALUE, _LONGEST_ERROR = 100, 300
_EXCEPTION = re.compile(r"[\w.]+(Error|Exception|Interrupt|Exit|Value)\b")
_NOISE = re.compile(r"HYDRA_FULL_ERROR|^make(\[\d+\])?: \*\*\*")


class Wording:
    def __init__(self, environment: Iterable[tuple[str, str]], copy: Path) -> None:
        self._copy = str(copy)
        self._names: dict[str, str] = {}
        for name, value in sorted(environment):
            shortest = _SHORTEST_HIDDEN_SECRET if _SECRET_NAME.search(name) else _SHORTEST_HIDDEN
            value = self._without_copy(value)
            # An error may quote it, and a resolver may have made a number of it.
            for form in (value, repr(value)[1:-1], value.lstrip("0"), *value.splitlines()):
                if len(form) >= shortest and name not in _SHELLS_OWN:
                    self._names[form] = name
        longest_first = sorted(self._names, key=len, reverse=True)
        self._hidden = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def _without_copy(self, text: str) -> str:
        return text.replace(self._copy, ".")

    def text(self, text: str) -> str:
        return self._hidden.sub(lambda match: f"<${self._names[match[0]]}>", self._without_copy(text))

    def value(self, value: Value, with_type: bool = False) -> str:
        if isinstance(value, Raised):
            return f"an error ({value.type_name})"
        if isinstance(value, Absent):
            return "absent"
        shown = shortened(self._literal(value), _LONGEST_VALUE)
        if with_type and isinstance(value, MappingValue | SequenceValue):
            return f"the {value.type_name} {shown}"
        return shown

    def _literal(self, value: Value) -> str:
        match value:
            case Scalar(str(text)):
                return repr(self.text(text))
            case Scalar(_, spelling):
                return self.text(spelling)
            case MappingValue(_, pairs):
                return (
                    "{" + ", ".join(f"{self.text(key)}: {self._literal(item)}" for key, item in pairs) + "}"
                )
            case SequenceValue(_, items):
                return "[" + ", ".join(map(self._literal, items)) + "]"
            case Opaque(type_name):
                return f"<{type_name}>"
        return "..."

    def error(self, output: str) -> str:
        """The last exception in a command's output, or else its last lines."""
        lines = [line for line in self.text(output).splitlines() if line.strip() and not _NOISE.search(line)]
        starts = [index for index, line in enumerate(lines) if _EXCEPTION.match(line)]
        if not starts:
            # Hydra prints its own errors without a traceback, with indented lists below them.
            lines = [line for line in lines if not line[0].isspace() and not line.endswith(":")] or lines
        chosen = lines[starts[-1] :][:3] if starts else lines[-3:]
        return shortened(" ".join(" ".join(chosen).split()), _LONGEST_ERROR) or "it printed no error"
