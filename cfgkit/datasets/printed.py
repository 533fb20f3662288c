"""Giving each dataset its own text, in a section that was resolved before we saw it.

`instantiate` turns `data/${.splits}.csv` into `data/['a', 'b'].csv`. The printed list shows where the
reference stood.
"""

import re
from pathlib import PurePath
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import put
from cfgkit.datasets.composed import composed_config
from cfgkit.datasets.values import keys_of, peek, written_texts
from cfgkit.syntax.interpolations import escape

# A list prints an entry such as `${other}` as it is written, and not as its value.
_UNRESOLVED_ENTRY = r"""'[^']*\$\{[^']*'|"[^"]*\$\{[^"]*\""""


def find_printed_list(section: DictConfig, entries: Any) -> re.Pattern[str] | None:
    """A pattern for `entries`, the section's list, as it prints. None if the section is not resolved."""
    if not OmegaConf.is_config(entries):
        return None  # a resolver has just made the list, so the section is not resolved
    if not any("[" in text or "(" in text for _, _, text in written_texts(section)):
        return None
    printed = re.compile(_pattern_of(entries))
    for holder, key, written in written_texts(section):
        value = peek(holder, key) if "${" in written else None
        # An interpolation that still works, outside a printed list, shows that nothing was resolved.
        if value is not None and escape(printed.sub("", str(value))) != printed.sub("", written):
            return None
    return printed


def replace_printed_list(config: DictConfig, printed: re.Pattern[str], own: Any) -> None:
    """In one dataset's config, write its `own` value wherever the whole list was printed."""
    for holder, key, written in list(written_texts(config)):
        value = peek(holder, key)
        text = value if isinstance(value, str) else written
        if (found := printed.search(text)) and not _is_users_own(text, found[0]):
            text = str(own).join(printed.split(text))
            put(holder, key, type(value)(text) if isinstance(value, PurePath) else escape(text))


def _is_users_own(text: str, printed: str) -> bool:
    """A list of numbers can appear in a text by chance, as in `outputs[0]` beside `folds: [0]`."""
    composed = None if "'" in printed else composed_config()
    return composed is not None and any(text == written for _, _, written in written_texts(composed))


def _pattern_of(value: Any) -> str:
    if isinstance(value, DictConfig):
        pairs = [f"{re.escape(repr(key))}: {_entry_pattern(value, key)}" for key in keys_of(value)]
        return r"\{" + ", ".join(pairs) + r"\}"
    inner = ", ".join(_entry_pattern(value, index) for index in keys_of(value))
    return rf"\[{inner}\]" if OmegaConf.is_list(value) else rf"\({inner},?\)"


def _entry_pattern(holder: Any, key: Any) -> str:
    value = peek(holder, key)
    if OmegaConf.is_interpolation(holder, key):
        return f"(?:{_UNRESOLVED_ENTRY})"
    if OmegaConf.is_config(value):
        return f"(?:{_pattern_of(value)}|{_UNRESOLVED_ENTRY})"
    # Where the text was resolved a second time, the entry's value stands between its quotes.
    forms = dict.fromkeys([repr(value), f"'{value}'"])
    return f"(?:{'|'.join(map(re.escape, forms))}|{_UNRESOLVED_ENTRY})"
