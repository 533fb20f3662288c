"""Telling two datasets of one name apart, such as `en/dev.json` and `de/dev.json`, each listed alone."""

import filecmp
import os

from cfgkit.datasets.ambiguity import SPLIT_KEYS
from cfgkit.datasets.items import Dataset, Datasets, weights_of
from cfgkit.datasets.names import name_of
from cfgkit.datasets.values import peek, texts_in

# By a dataset's name: the path that gave it that name, and its split. Either may be empty.
Origins = dict[str, list[str]]


def monitored_origins(datasets: Datasets) -> Origins:
    weights = weights_of(datasets) or {datasets[datasets.monitored].name: 1}
    return {each.name: [_path_of(each), _split_of(each)] for each in datasets if weights.get(each.name)}


def changed_origin(earlier: Origins, now: Origins) -> tuple[str, str] | None:
    """The old and the new one, if a name certainly stands for other data."""
    for name in sorted(earlier.keys() & now.keys()):
        (old_path, old_split), (path, split) = earlier[name], now[name]
        if old_split and split and old_split != split:
            return old_split, split
        if _are_other_data(old_path, path):
            return old_path, path
    return None


def _path_of(dataset: Dataset) -> str:
    texts = (str(value) for _, _, _, value in texts_in(dataset.config))
    paths = (text for text in texts if os.path.exists(text) and name_of(text) == dataset.name)
    return next(map(os.path.realpath, paths), "")


def _split_of(dataset: Dataset) -> str:
    words = (peek(dataset.config, key) for key in SPLIT_KEYS)
    return next((each for each in words if isinstance(each, str) and "/" not in each), "")


def _are_other_data(old: str, new: str) -> bool:
    """Jobs copy their data to a scratch disk, whose path differs each time."""
    if not (os.path.exists(old) and os.path.exists(new)) or os.path.samefile(old, new):
        return False
    if os.path.isdir(old) and os.path.isdir(new):
        compared = filecmp.dircmp(old, new)
        # A loader may have left a cache in one of them.
        has_other_files = bool(compared.left_only and compared.right_only)
        return has_other_files or len(compared.diff_files) > len(compared.same_files)
    return not filecmp.cmp(old, new)
