"""The other folders on Hydra's search path."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.folder import Scan


class Surroundings(NamedTuple):
    """What a config folder can select besides its own files. These are read, and never converted."""

    roots: Sequence[Path] = ()
    documents: Sequence[Document] = ()
    # Files of a folder that lies in another. Their lists count from the inner folder.
    only_found: Sequence[Document] = ()


def surroundings(own: Scan, beside: Sequence[Scan], inner_folders: Iterable[Path] = ()) -> Surroundings:
    """`inner_folders` lie in `own`, and belong to other apps."""
    beside = [scan for scan in beside if scan.root != own.root]
    only_found = _inside(own, inner_folders)
    documents: list[Document] = []
    roots = [scan.root for scan in (own, *beside)]
    for scan in beside:
        nested = _inside(scan, roots)
        documents += [document for document in scan.documents.values() if document not in nested]
        only_found |= nested
    return Surroundings(roots[1:], documents, [document.fresh_copy() for document in only_found])


def _inside(scan: Scan, folders: Iterable[Path]) -> dict[Document, None]:
    """The scan's files that lie in one of the folders below its root, in order."""
    starts = tuple(
        f"{folder.relative_to(scan.root).as_posix()}/" for folder in folders if scan.root in folder.parents
    )
    return {document: None for name, document in scan.documents.items() if name.startswith(starts)}


def search_path_entries(scan: Scan) -> list[str]:
    """Each `hydra.searchpath` entry as it is written, such as `pkg://app.conf`, once and in order."""
    entries = (entry for document in scan.documents.values() for entry in document.search_path)
    return list(dict.fromkeys(entries))
