"""What a section loses when `instantiate` resolves it before it is expanded."""

from collections.abc import Iterator
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import child_containers, key_path
from cfgkit.datasets.expand import expand_datasets
from cfgkit.datasets.expanded import is_expanded
from cfgkit.datasets.items import Datasets
from cfgkit.datasets.values import keys_of, peek, readable_values, written_texts
from cfgkit.errors import CfgkitError, printable
from cfgkit.resolving import as_written, dotted
from cfgkit.syntax.interpolations import alias_target

_TARGET = "_target_"


def instantiate_warning(root: DictConfig, section: DictConfig, datasets: Datasets) -> str | None:
    """None if `instantiate` does not reach the section, or leaves each dataset's values as they are."""
    places = {} if is_expanded(section) else dict(_places_under_targets(root, section, recursive=None))
    source = dotted(section)
    if source in places and any(_spelling(source) in text for _, _, text in written_texts(root)):
        del places[source]  # the app takes it through the resolver
    if not places:
        return None
    lost = _lost_keys(section, datasets)
    if any(places.values()):
        lost += _objects_built_once(section, datasets)
    # A resolver such as a random seed differs each time, whoever resolves it.
    changing = set(_differences(readable_values(section), readable_values(section)))
    if not (keys := [f"`{key}`" for key in dict.fromkeys(lost) if key not in changing]):
        return None
    place = next(iter(places))
    remedy = f"Write `{place}: {_spelling(source)}`."
    if place == source:
        name = key_path(section)[-1]
        name = f"{name}_section" if name in keys_of(root) else name
        remedy = f"Move the section to the top-level key `{name}`, and write `{place}: {_spelling(name)}`."
    problem = f"instantiate resolves {', '.join(keys)} once for the whole list, and not for each dataset"
    return printable(f"{place}: {problem}\n  {remedy}")


def _spelling(key: str) -> str:
    return f"${{cfgkit.datasets:{key}}}"


def _places_under_targets(
    node: Container, section: DictConfig, recursive: bool | None
) -> Iterator[tuple[str, bool]]:
    """The keys below a `_target_` that hold the section, or a reference to it.

    With each comes whether `instantiate` builds the objects there. `recursive` is None above all targets.
    """
    if isinstance(node, DictConfig) and _TARGET in keys_of(node) and recursive is not False:
        recursive = peek(node, "_recursive_") is not False
    path = key_path(section)
    if node is section:
        if recursive is not None and path:
            yield dotted(node), recursive
        return
    if recursive is not None:
        for holder, key, text in written_texts(node):
            target = alias_target(text, (*key_path(node), str(key))) if holder is node else None
            if target == path:
                yield dotted(node, key), recursive
            elif target and target == path[: len(target)]:  # such as `data: ${data}`, with the section in it
                yield dotted(section), recursive
    for key, child in child_containers(node):
        if dotted(node, key) != "hydra":
            yield from _places_under_targets(child, section, recursive)


def _lost_keys(section: DictConfig, datasets: Datasets) -> list[str]:
    """Found by trying it: expand a resolved copy, and compare."""
    try:
        late = expand_datasets(as_written(readable_values(section)))
    except CfgkitError:
        late = Datasets([])
    if len(late) != len(datasets):
        # It no longer expands, as when `path: ${.files}` has become a second list of paths.
        references = [str(key) for key in keys_of(section) if OmegaConf.is_interpolation(section, key)]
        return references or [dotted(section)]
    return [
        key
        for wanted, found in zip(datasets, late, strict=True)
        for key in _differences(readable_values(wanted.config), readable_values(found.config))
    ]


def _objects_built_once(section: DictConfig, datasets: Datasets) -> list[str]:
    """An object in the section is built before the section is expanded, so it keeps the printed list."""
    built = dict(_objects_in(readable_values(section)))
    return [
        key
        for item in datasets
        for path, wanted in _objects_in(readable_values(item.config))
        for key in _differences(wanted, built.get(path, wanted), path)
    ]


def _objects_in(values: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if path and isinstance(values, dict) and _TARGET in values:
        yield path, values
    elif isinstance(values, dict | list):
        for key in keys_of(values):
            yield from _objects_in(values[key], (*path, str(key)))


def _differences(one: Any, other: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one:
            yield from _differences(one[key], other.get(key), (*path, str(key)))
    elif one != other and repr(one) != repr(other):  # a NaN differs from itself
        yield ".".join(path)
