"""The line that a difference comes from, where a comment can accept it."""

from collections.abc import Iterator

from cfgkit.legacy.command_lines.overrides import parse_override
from cfgkit.legacy.scan.command_line_choices import option_names
from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.prove.compose.cases import Case
from cfgkit.syntax.yaml_nodes import KeyPath


def place_of(case: Case, path: KeyPath | None) -> tuple[str, int]:
    """`path` is None for a difference in the whole composition."""
    overrides = list(filter(None, map(parse_override, case.overrides)))
    dotted = ".".join(key.strip("'") for key in path or ())  # text that looks like a number is quoted
    is_typed = any(
        f"{dotted}.".startswith(f"{each.key}.") and not _is_group(case, each.key) for each in overrides
    )
    if case.typed_at and (path is None or is_typed):
        return case.typed_at
    documents = list(_loaded(case))
    for size in range(len(path or ()), 0, -1):
        if size == 1 and path and path[0] == "hydra":
            break
        for document in documents:
            if path and (entry := document.entry_at(*path[:size])):
                return document.shown_as, entry.key.line
    if path and path[0] == "hydra":
        for document in documents:
            for default in document.defaults:
                is_hydras = default.selects_hydras_own or document.folder == "hydra"
                if is_hydras and default.path.rpartition("/")[2] in path:
                    return document.shown_as, default.item.line
    if case.typed_at:
        return case.typed_at
    return documents[0].shown_as, documents[0].root.line if documents[0].root else 1


def _is_group(case: Case, key: str) -> bool:
    return case.configs.tree.is_group(key.partition("@")[0])


def _loaded(case: Case) -> Iterator[Document]:
    """Roughly in the order in which their values win."""
    layout, groups = case.configs.tree.layout, set()
    for override in filter(None, map(parse_override, reversed(case.overrides))):
        group = override.key.partition("@")[0]
        for option in filter(
            None, (layout.find(f"{group}/{name}") for name in option_names(override.rest[1:]))
        ):
            groups.add(group)
            yield from layout.loaded_with(option)
    first, *listed = layout.loaded_with(case.primary)
    yield first
    yield from (each for each in listed[::-1] if layout.group_of(each) not in groups)
