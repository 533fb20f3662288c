"""Where a section's list has ended up in other values, because it was resolved before we saw it.

`instantiate` turns `data/${.splits}.csv` into `data/['a', 'b'].csv`, and the printed list shows where the
reference stood. Nobody types that. `dims=[1, 2]`, or a second list like the first, may be typed.
"""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import put
from cfgkit.datasets.values import Path, keys_of, peek, readable_values, value_at, written_texts
from cfgkit.errors import CfgkitError
from cfgkit.syntax.interpolations import escape
from cfgkit.syntax.resolving import dotted

# A list prints an entry such as `${other}` as it is written, and not as its value.
_UNRESOLVED_ENTRY = r"""'[^']*\$\{[^']*'|"[^"]*\$\{[^"]*\""""
_ENTRY_IN_A_LIST = re.compile(rf"(?:(?<=[\[(])|(?<=[,:] ))(?:{_UNRESOLVED_ENTRY})(?=[,\])}}])")
EXPAND_FIRST = "pass the section as ${cfgkit.datasets:KEY}, which expands it before it is resolved"


class PrintedList(NamedTuple):
    """The texts, each by its path, in which the list at `path` was printed."""

    path: Path
    pattern: re.Pattern[str]
    texts: list[Path]


def is_unresolved(section: DictConfig) -> bool:
    """Whether an interpolation still works. One between quotes may be the entry of a printed list."""
    for holder, key, written in written_texts(section):
        value = peek(holder, key) if "${" in written else written
        is_text = value is not None and escape(str(value)) == written
        if "${" in _ENTRY_IN_A_LIST.sub("", written) and not is_text:
            return True
    return False


def find_printed_lists(
    section: DictConfig, lists: list[Path], confirmed: set[Path], *, others_shared: bool
) -> list[PrintedList]:
    """`lists` are the keys that differ between datasets. Stops where a value has two readings."""
    values = list(_values_in(section, (), {*lists, *confirmed}))
    found = []
    for path in lists:
        entries = value_at(section, path)
        if not OmegaConf.is_config(entries) or not values:
            continue
        name, whole = ".".join(path), readable_values(entries)
        may_be_shared = others_shared and "'" not in repr(whole)  # equal numbers are a likely chance
        printed = PrintedList(path, re.compile(_pattern_of(entries)), [])
        for place, value in values:
            if isinstance(value, str | PurePath):
                if _holds_list(str(value), printed.pattern, name, dotted(section, *place)):
                    printed.texts.append(place)
            elif not may_be_shared and repr(readable_values(value)) == repr(whole):
                raise _copied_list(name, ".".join(map(str, place)), dotted(section, *place), whole)
        found.append(printed)
    return found


def refuse_printed_settings(section: DictConfig, entries: list[Any], left_out: set[Path]) -> None:
    """Beside `lang: en`, which an entry changes, `data/en.txt` may have been `data/${.lang}.txt`."""
    texts = [
        (place, str(value))
        for place, value in _values_in(section, (), left_out)
        if isinstance(value, str | PurePath)
    ]
    for entry in [each for each in entries if isinstance(each, DictConfig)] if texts else ():
        for key in keys_of(entry):
            shared = peek(section, key)
            if key == "name" or not isinstance(shared, str) or not shared or shared == peek(entry, key):
                continue
            for place, text in texts:
                is_own = place[-1] == "_target_" or value_at(entry, place) is not None
                if not is_own and re.search(rf"(?<![^\W_]){re.escape(shared)}(?![^\W_])", text):
                    raise CfgkitError(
                        f"holds {shared!r}, which may be your own text, or a resolved reference to `{key}`",
                        f"for text, set it in each entry that sets `{key}`; for a reference, {EXPAND_FIRST}",
                        key=dotted(section, *place),
                    )


def _holds_list(text: str, pattern: re.Pattern[str], name: str, key: str) -> bool:
    match = pattern.search(text) if "[" in text or "(" in text or "{" in text else None
    if match and "'" not in match[0] and '"' not in match[0]:
        raise CfgkitError(
            f"holds {match[0]}, which may be your own text, or a reference to `{name}` that was resolved",
            f"for text, spell it otherwise, as in {match[0].replace(' ', '').replace('[', '[ ')}; "
            f"for a reference, {EXPAND_FIRST}",
            key=key,
        )
    if not match and "'" in text and re.search(pattern.pattern, text, re.IGNORECASE):
        raise CfgkitError(f"a resolver was given the whole list of `{name}`", EXPAND_FIRST, key=key)
    return bool(match)


def _copied_list(name: str, other: str, key: str, whole: Any) -> CfgkitError:
    shared = EXPAND_FIRST if "'" in repr(whole) else f"write `ds_item: [{name}]`"
    if name == "ds_item" or isinstance(whole, dict):
        remedy = EXPAND_FIRST
    else:
        remedy = f"write `ds_item: [{name}, {other}]` to give each dataset its own entry; or else {shared}"
    return CfgkitError(
        f"holds all of `{name}`, as a reference to it does once it is resolved", remedy, key=key
    )


def replace_printed_list(config: DictConfig, printed: PrintedList) -> None:
    """In one dataset's config, write its own value wherever the whole list was printed."""
    own = str(value_at(config, printed.path))
    for *parents, key in printed.texts:
        holder = value_at(config, tuple(parents))
        value = _value(holder, key) if OmegaConf.is_config(holder) else None
        if isinstance(value, str | PurePath):  # the entry may have set something else
            text = own.join(printed.pattern.split(str(value)))
            put(holder, key, type(value)(text) if isinstance(value, PurePath) else escape(text))


def _value(holder: Any, key: Any) -> Any:
    """An entry such as `${n}` in a printed list may no longer resolve, and the text is then as written."""
    value = peek(holder, key)
    if value is None and key in keys_of(holder) and OmegaConf.is_interpolation(holder, key):
        return next(text for owner, name, text in written_texts(holder) if owner is holder and name == key)
    return value


def _values_in(holder: Any, path: Path, left_out: set[Path]) -> Iterator[tuple[Path, Any]]:
    for key in keys_of(holder):
        if (here := (*path, key)) not in left_out:
            yield here, (value := _value(holder, key))
            if OmegaConf.is_config(value) and not OmegaConf.is_interpolation(holder, key):
                yield from _values_in(value, here, left_out)


def _pattern_of(value: Any) -> str:
    if isinstance(value, DictConfig):
        pairs = [f"{re.escape(repr(key))}: {_entry_pattern(value, key)}" for key in keys_of(value)]
        return r"\{" + ", ".join(pairs) + r"\}"
    inner = ", ".join(_entry_pattern(value, index) for index in keys_of(value))
    return rf"\[{inner}\]" if OmegaConf.is_list(value) else rf"\({inner},?\)"


def _entry_pattern(holder: Any, key: Any) -> str:
    value = peek(holder, key)
    if OmegaConf.is_config(value):
        return f"(?:{_pattern_of(value)}|{_UNRESOLVED_ENTRY})"
    # Where the text was resolved a second time, the entry's value stands between its quotes.
    forms = dict.fromkeys([repr(value), f"'{value}'"])
    return f"(?:{'|'.join(map(re.escape, forms))}|{_UNRESOLVED_ENTRY})"
