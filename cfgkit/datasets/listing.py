"""Which key of a section lists its datasets."""

import os
from typing import Any, NamedTuple

from omegaconf import DictConfig

from cfgkit.datasets.ambiguity import refuse_alike_mappings, refuse_listed_splits
from cfgkit.datasets.globbing import refuse_unmatched_patterns
from cfgkit.datasets.misspelling import check_spelling, uses_as_value
from cfgkit.datasets.path_values import SUFFIX, as_text, is_path, is_surely_path, looks_like_path
from cfgkit.datasets.values import keys_of, peek, value_at, written_texts
from cfgkit.errors import CfgkitError
from cfgkit.syntax.interpolations import alias_target
from cfgkit.syntax.resolving import dotted, is_list, read

DS_ITEM, NAME = "ds_item", "name"


class Column(NamedTuple):
    """A key that differs between the datasets, with one entry for each."""

    path: tuple[str, ...]  # from the section
    entries: list[Any]


class Listing(NamedTuple):
    columns: list[Column]  # several, for lists that go in step
    is_list: bool
    names: list[str] | None = None  # where a mapping gives them
    detected: bool = False  # found by its paths, and not named by `ds_item`
    others_shared: bool = False  # `ds_item` lists the keys, so it leaves out the others on purpose


def find_listing(section: DictConfig, launch: str) -> Listing | None:
    refuse_unmatched_patterns(section)
    choice = read(section, DS_ITEM)
    if choice is None:
        listing = _detect(section, launch)
        refuse_listed_splits(section, listing and value_at(section, listing.columns[0].path))
        refuse_alike_mappings(section)
        return listing
    if is_list(choice) and (paths := _keys_in_step(section, _entries(choice))):
        return _in_step(section, paths, launch)
    path = _named_key(section, choice)
    if path is None:
        if isinstance(choice, str) and not is_surely_path(choice, DS_ITEM, launch):
            check_spelling(section, DS_ITEM, choice)
        path = (DS_ITEM,)
    value = _read_at(section, path)
    if isinstance(value, DictConfig) and _gives_names(section, value, path):
        sets = {str(key): each for key in keys_of(value) if (each := read(value, key)) is not None}
        return Listing([_column(section, path, list(sets.values()), launch)], True, list(sets))
    entries = _entries(value) if is_list(value) else [] if value in (None, "") else [value]
    return Listing([_column(section, path, entries, launch)], is_list(value))


def _read_at(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        value = read(value, key)
    return value


def _column(section: DictConfig, path: tuple[str, ...], entries: list[Any], launch: str) -> Column:
    where = dotted(section, *path)
    if not entries or any(entry is None or entry == "" for entry in entries):
        problem = "has an empty entry" if entries else "lists no dataset"
        raise CfgkitError(problem, "name a dataset, or set the whole section to null", key=where)
    values = _values(entries, path[-1], only_own=True)
    if any(is_surely_path(each, path[-1], launch) for each in values):
        _refuse_absent(values, where, launch, "correct the path")
    return Column(path, entries)


def _keys_in_step(section: DictConfig, words: list[Any]) -> list[tuple[str, ...]]:
    """The keys that `ds_item: [src, tgt]` names. Empty if its words are the datasets themselves."""
    paths = [_named_key(section, word) for word in words]
    if not any(paths) or uses_as_value(section, DS_ITEM):
        return []
    lists = [path for path in paths if path and is_list(value_at(section, path))]
    if len(lists) == len(words) or not (lists or (all(paths) and len(words) > 1)):
        return list(dict.fromkeys(lists))
    word, path = next((word, path) for word, path in zip(words, paths, strict=True) if path not in lists)
    if path:
        _read_at(section, path)  # a ??? has a message of its own
    raise CfgkitError(
        f"may name lists that go in step, but {f'`{word}` holds no list' if path else f'{word!r} is no key'}",
        "give each of these keys a list; for datasets of these names, write `ds_item: splits` "
        "and list them under `splits`",
        key=dotted(section, DS_ITEM),
    )


def _in_step(section: DictConfig, paths: list[tuple[str, ...]], launch: str) -> Listing:
    columns = [_column(section, path, _entries(_read_at(section, path)), launch) for path in paths]
    if len({len(column.entries) for column in columns}) > 1:
        lengths = " and ".join(f"`{'.'.join(path)}` has {len(entries)}" for path, entries in columns)
        problem = f"lists that go in step need as many entries each, but {lengths}"
        raise CfgkitError(problem, "give each one entry for every dataset", key=dotted(section, DS_ITEM))
    return Listing(columns, is_list=True, others_shared=True)


def _gives_names(section: DictConfig, mapping: DictConfig, path: tuple[str, ...]) -> bool:
    """`{wiki: {…}, code: {…}}` names datasets. `{name: long, batch_size: 4}` is one, with its settings."""
    values = {key: peek(mapping, key) for key in keys_of(mapping)}
    mappings = [key for key, value in values.items() if isinstance(value, DictConfig)]
    names = [key for key in mappings if key not in keys_of(section)]
    settings = [key for key, value in values.items() if value is not None and key not in names]
    if not settings:
        return bool(names) or not set(values) & set(keys_of(section))
    if not names and len(settings) > 1 and not {NAME, *keys_of(section)} & set(settings):
        _refuse_names_of_files(section, path, {key: values[key] for key in settings})
    is_entry = NAME in settings or path[-1] in settings or not names
    if is_entry or (len(names) == 1 and not set(settings) <= set(mappings)):
        return False
    raise CfgkitError(
        f"`{names[0]}` may be a dataset's name, but `{settings[0]}` is a setting",
        f"for several datasets, move `{settings[0]}` to the section or rename it; "
        "for one, put the mapping in a list",
        key=dotted(section, *path),
    )


def _refuse_names_of_files(section: DictConfig, path: tuple[str, ...], values: dict[Any, Any]) -> None:
    """As one dataset's settings, `{wiki: w.txt, code: c.txt}` would leave a reference to its key empty."""
    key, (name, value) = path[-1], next(iter(values.items()))
    if uses_as_value(section, key):
        raise CfgkitError(
            f"`{name}` may be a dataset's name, or a setting of one dataset",
            f"for several, write `{name}: {{{key}: {value}}}`; for one, put the mapping in a list",
            key=dotted(section, *path),
        )


def _named_key(section: DictConfig, choice: Any) -> tuple[str, ...] | None:
    if not isinstance(choice, str):
        return None
    if choice in keys_of(section):
        return (choice,)
    *parents, last = choice.split(".")
    holder: Any = section
    for key in parents:
        holder = peek(holder, key) if isinstance(holder, DictConfig) else None
    return (*parents, last) if isinstance(holder, DictConfig) and last in keys_of(holder) else None


def _entries(value: Any) -> list[Any]:
    return [read(value, index) for index in keys_of(value)]


def _values(entries: Any, key: str, *, only_own: bool = False, depth: int = 0) -> list[Any]:
    """What each entry would put under `key`. An entry may be a list, as for sharded data."""
    values = []
    for index in keys_of(entries):
        entry = peek(entries, index)
        if isinstance(entry, dict | DictConfig):
            entry = peek(entry, key)
            if entry is None and only_own:
                continue
        values += _values(entry, key, depth=depth + 1) if is_list(entry) and depth < 2 else [entry]
    return values


def _refuse_absent(values: list[Any], where: str, launch: str, remedy: str) -> None:
    if absent := [repr(as_text(each) or each) for each in values if not is_path(each, launch)]:
        verb = "does" if len(absent) == 1 else "do"
        raise CfgkitError(f"{', '.join(absent)} {verb} not exist (seen from {launch})", remedy, key=where)


def _detect(section: DictConfig, launch: str) -> Listing | None:
    """Without `ds_item`, the datasets are those of the section's one list of paths."""
    written = {key: text for holder, key, text in written_texts(section) if holder is section}
    references = {key for key, text in written.items() if alias_target(text, (str(key),))}
    lists: dict[str, Any] = {}
    # Where one key only refers to another's list, the one that holds it counts.
    for key in sorted(keys_of(section), key=references.__contains__):
        value = peek(section, key) if isinstance(key, str) and key != NAME else None
        if is_list(value) and not (key in references and value in lists.values()):
            lists[key] = value
    values = {key: _values(value, key) for key, value in lists.items()}
    keys = [key for key in values if _lists_paths(values[key], key, launch)]
    if len(keys) > 1:
        problem = f"{' and '.join(f'`{key}`' for key in keys)} each list paths"
        remedy = (
            f"write `ds_item: [{', '.join(keys)}]` if they go in step, "
            f"or `ds_item: [{keys[0]}]` to loop over one and share the rest"
        )
        raise CfgkitError(problem, remedy, key=dotted(section))
    keys = keys or [key for key in values if _lists_absent_files(values[key], launch)]
    if not keys:
        return None
    entries = _entries(read(section, keys[0]))
    remedy = "correct the path, or name the key that lists the datasets with `ds_item`"
    _refuse_absent(values[keys[0]], dotted(section, keys[0]), launch, remedy)
    return Listing([Column((keys[0],), entries)], is_list=True, detected=True)


def _lists_paths(values: list[Any], key: str, launch: str) -> bool:
    found = [each for each in values if is_path(each, launch)]
    # One label of many may happen to be the name of a folder.
    return bool(found) and (
        2 * len(found) >= len(values)
        or all(map(looks_like_path, values))
        or any(is_surely_path(each, key, launch) for each in found)
    )


def _lists_absent_files(values: list[Any], launch: str) -> bool:
    """Such as `[data/dev.jsno]`, where the folder is there and the file is not."""
    texts = list(map(as_text, values))
    return bool(texts) and all(
        SUFFIX.search(text) and is_path(os.path.dirname(text), launch) for text in texts
    )
