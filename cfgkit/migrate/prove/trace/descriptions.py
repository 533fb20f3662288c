"""Put values and errors into words, without the secrets of the environment."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cfgkit.migrate.prove.secrets import Secrets
from cfgkit.migrate.prove.trace.values import (
    Absent,
    MappingValue,
    Opaque,
    Raised,
    Scalar,
    SequenceValue,
    Value,
)
from cfgkit.plumbing.wording import shortened

_LONGEST_VALUE, _LONGEST_ERROR = 100, 300
_EXCEPTION = re.compile(r"[\w.]+(Error|Exception|Interrupt|Exit|Value)\b")
_REFUSED = re.compile(
    r"Permission denied|cannot be opened|unable to open|readonly database|cross-device link"
)
_LAST_LINES = 30
_NOISE = re.compile(r"HYDRA_FULL_ERROR|^make(\[\d+\])?: \*\*\*")


class Wording:
    def __init__(self, environment: Iterable[tuple[str, str]], copy: Path) -> None:
        self._copy = str(copy)
        self._secrets = Secrets((name, self._without_copy(value)) for name, value in environment)

    def _without_copy(self, text: str) -> str:
        return text.replace(self._copy, ".")

    def text(self, text: str) -> str:
        return self._secrets.text(self._without_copy(text))

    def value(self, value: Value, with_type: bool = False, key: str = "") -> str:
        if isinstance(value, Raised):
            return f"an error ({value.type_name})"
        if isinstance(value, Absent):
            return "absent"
        shown = shortened(self._literal(value, key), _LONGEST_VALUE)
        if with_type and isinstance(value, MappingValue | SequenceValue):
            return f"the {value.type_name} {shown}"
        return shown

    def _literal(self, value: Value, key: str = "") -> str:
        match value:
            case Scalar(plain):
                return self._secrets.value(
                    key, self._without_copy(plain) if isinstance(plain, str) else plain
                )
            case MappingValue(_, pairs):
                return "{" + ", ".join(f"{self.text(k)}: {self._literal(item, k)}" for k, item in pairs) + "}"
            case SequenceValue(_, items):
                return "[" + ", ".join(map(self._literal, items)) + "]"
            case Opaque(type_name):
                return f"<{type_name}>"
        return "..."

    def refused_write(self, output: str) -> str | None:
        """Says so, if the output ends with a write that the confinement refused."""
        lines = [line for line in output.splitlines()[-_LAST_LINES:] if _REFUSED.search(line)]
        if not lines:
            return None
        named = re.search(
            r"""(?<!\w)['"\u2018]([^'"\u2019]+)['"\u2019]|(\S+): Permission denied|File (\S+) cannot""",
            lines[-1],
        )
        if named is None:
            return "a write outside its copy was refused"
        path = os.path.realpath(os.path.join(self._copy, named[named.lastindex or 0]))
        return f"a write to {self.text(path)} was refused"

    def error(self, output: str) -> str:
        """The last exception in a command's output, or else its last lines."""
        lines = [line for line in self.text(output).splitlines() if line.strip() and not _NOISE.search(line)]
        starts = [index for index, line in enumerate(lines) if _EXCEPTION.match(line)]
        if not starts:
            # Hydra prints its own errors without a traceback, with indented lists below them.
            lines = [line for line in lines if not line[0].isspace() and not line.endswith(":")] or lines
        chosen = lines[starts[-1] :][:3] if starts else lines[-3:]
        return shortened(" ".join(" ".join(chosen).split()), _LONGEST_ERROR) or "it printed no error"
