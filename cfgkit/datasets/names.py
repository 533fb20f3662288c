"""Short, distinct names from paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from cfgkit.datasets.path_values import SUFFIX, URI

DEFAULT_NAME = "default"
_FILLER = re.compile(r"(?:^|[_.])(?:manifest|dataset)(?=$|[_.])", re.I)
_COMPRESSION = re.compile(r"(?<=.)\.(?:gz|bz2|xz|zst)$")


def _word(text: str) -> str:
    return re.sub(r"[-\s]", "_", re.sub(r"(?:^|(?<=[_=]))-(?=\.?\d)", "minus_", text))


def _parts(source: str) -> tuple[list[str], str]:
    """The words that a name can be made of, outermost first, and the file's suffix."""
    if URI.match(source):  # a password or a signed query must not end up in a metric's name
        source = re.sub(r"^[^/]*//(?:[^/]*@)?|[?#].*", "", source)
    *folders, file = [part for part in re.split(r"[/\\]", source) if part.strip(".~ ")] or [DEFAULT_NAME]
    stem = SUFFIX.sub("", _COMPRESSION.sub("", file))
    words = [_FILLER.sub("", _word(part)).strip("_.") for part in (*folders, stem)]
    return [word for word in words if word] or [_word(stem)], file[len(stem) + 1 :].replace(".", "_")


def name_of(source: str) -> str:
    return _parts(source)[0][-1]


def distinct_names(sources: list[str], taken: Iterable[str] = ()) -> list[str]:
    """Names that collide get their folders in front, else their suffix behind, else a number."""
    parts = list(map(_parts, sources))
    names = [words[-1] for words, _ in parts]
    groups = defaultdict(list)
    for index, name in enumerate(names):
        groups[name].append(index)
    for group in groups.values():
        for index, name in zip(group, _tell_apart([parts[index] for index in group]), strict=True):
            names[index] = name
    used = set(taken)
    wanted = set(names)
    last: Counter[str] = Counter()
    for index, name in enumerate(names):
        while names[index] in used or (names[index] != name and names[index] in wanted):
            last[name] += 1
            names[index] = f"{name}_{last[name] + 1}"
        used.add(names[index])
    return names


def _tell_apart(group: list[tuple[list[str], str]]) -> list[str]:
    possible = len({"_".join(words) for words, _ in group})
    depth = 1
    while len(set(names := ["_".join(words[-depth:]) for words, _ in group])) < possible:
        depth += 1
    suffixes = defaultdict(set)
    for name, (_, suffix) in zip(names, group, strict=True):
        suffixes[name].add(suffix)
    return [
        f"{name}_{suffix}" if suffix and len(suffixes[name]) > 1 else name
        for name, (_, suffix) in zip(names, group, strict=True)
    ]
