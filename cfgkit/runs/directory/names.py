"""Directory names that are readable, and safe whatever the overrides hold."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

NAME_BYTES = 120
LATEST = "latest"
AUTO = "auto"
_VALUE_LENGTH = 32
_UNSAFE = re.compile(r"(?:[^\w.+-]|\.{2,})+")
_RESERVED = re.compile(rf"{LATEST}|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def digest(text: str, length: int = 8) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:length]


def _plain(text: str) -> str:
    return _UNSAFE.sub("-", text).strip("-.")


def safe_component(text: str, original: str | None = None) -> str:
    """`text` as one path component. If that is not `original`, a hash of `original` keeps it distinct."""
    original = text if original is None else original
    name = _plain(text)
    if name and name == original and len(name.encode()) <= NAME_BYTES and not _RESERVED.fullmatch(name):
        return name
    mark = digest(original)
    head = name.encode()[: NAME_BYTES - len(mark) - 1].decode(errors="ignore")
    return f"{head}_{mark}" if head else mark


def split_override(override: str) -> tuple[str, str | None]:
    """The key without its `+` or `~`, and the value as typed; None for a deletion."""
    key, _, value = override.partition("=")
    return key.lstrip("+~").strip(), None if key.startswith("~") else value


def override_values(overrides: Iterable[str]) -> dict[str, str | None]:
    return dict(map(split_override, overrides))


def with_short_floats(overrides: Iterable[str]) -> list[str]:
    """A sweeper such as Optuna draws `lr=0.03745401188473625`. For a name, `lr=0.03745` is enough."""
    short = []
    for line in overrides:
        key, _, value = line.partition("=")
        is_long = re.fullmatch(r"-?\d+\.\d{10,}(e[-+]?\d+)?", value)
        short.append(f"{key}={float(value):.4g}" if is_long else line)
    return short


def matches(key: str, globs: Iterable[str]) -> bool:
    """A glob that matches a section matches the keys inside it too."""
    return any(fnmatchcase(key, glob) or fnmatchcase(key, f"{glob}.*") for glob in globs)


def tagged_keys(overrides: Iterable[str], exclude: Sequence[str]) -> list[str]:
    """The whole keys behind a name's tags, which are the same for `encoder.lr` and `decoder.lr`."""
    return sorted(key for key in override_values(overrides) if not matches(key, exclude))


def tagged_name(stem: str, overrides: Iterable[str], exclude: Sequence[str] = ()) -> str:
    """`stem` and a short tag for each override, in an order that does not depend on the command line."""
    values = {key: value for key, value in override_values(overrides).items() if not matches(key, exclude)}
    last_words = {key: last_word(key) for key in values}
    uses = Counter(last_words.values())
    short, whole = [stem], [stem]
    for key, value in sorted(values.items()):
        word = last_words[key]
        label = word if uses[word] == 1 and not word.isdigit() else key
        if value is None:
            short.append(f"no-{label}")
            whole.append(f"no-{label}")
        else:
            short.append(f"{label}-{tag_value(value)}")
            whole.append(f"{label}-{value}")
    return safe_component("_".join(short), "_".join(whole))


def tag_value(value: str) -> str:
    return (f"-{_plain(value)}" if value.startswith("-") else _plain(value))[-_VALUE_LENGTH:]


def family_parts(name: str, group: str | None, seed: object) -> tuple[str, ...]:
    """The folders above a run's timestamp."""
    below = (group, None if seed is None else f"seed-{seed}")
    return name, *(safe_component(part) for part in below if part)


def last_word(key: str) -> str:
    """What a key's tag in a name starts with, unless another key ends in it too."""
    return re.split(r"[./@]", key)[-1]
