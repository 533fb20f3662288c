"""`${…}` inside a config value."""

import re
from collections.abc import Callable

from cfgkit.syntax.yaml_nodes import KeyPath

MISSING = "???"
# The innermost references to keys, such as ${a.b}, ${..a} and ${a[0].b}, unless escaped.
REFERENCE = re.compile(
    r"(?<!\\)(?:\\\\)*\$\{\s*(?P<dots>\.*)(?P<key>[^\s${}:'\"\\().][^\s${}:'\"\\()]*)\s*\}"
)


def split_key(key: str) -> KeyPath:
    return tuple(re.findall(r"[^.\[\]]+", key))


def target_of(reference: re.Match[str], holder: KeyPath) -> KeyPath:
    """The absolute path that a reference means, when it stands in the value at `holder`."""
    dots = len(reference["dots"])
    return (holder[:-dots] if dots else ()) + split_key(reference["key"])


def alias_target(value: object, holder: KeyPath) -> KeyPath | None:
    """Where a value leads that is nothing but one reference."""
    reference = REFERENCE.fullmatch(value) if isinstance(value, str) and value.startswith("${") else None
    return target_of(reference, holder) if reference else None


def spell(target: KeyPath, seen_from: KeyPath | None = None) -> str:
    """A reference to `target`: absolute, or relative to the value at `seen_from`."""
    if seen_from is None:
        return "${" + ".".join(target) + "}"
    shared = 0
    while shared < min(len(target), len(seen_from)) - 1 and target[shared] == seen_from[shared]:
        shared += 1
    return "${" + "." * (len(seen_from) - shared) + ".".join(target[shared:]) + "}"


def rewrite_references(value: str, rewrite: Callable[[re.Match[str]], str | None]) -> str:
    """`rewrite` gives the new `${…}`, or None to keep the old."""

    def replace(reference: re.Match[str]) -> str:
        new = rewrite(reference)
        return reference[0] if new is None else reference[0][: reference[0].index("$")] + new

    return REFERENCE.sub(replace, value)


def escape(text: str) -> str:
    """Text that OmegaConf reads back as it is, though it holds `${`."""
    return re.sub(r"(\\*)\$\{", lambda match: match[1] * 2 + r"\${", text)
