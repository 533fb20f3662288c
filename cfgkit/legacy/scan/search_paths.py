"""The other folders that a folder's configs put on Hydra's search path."""

from cfgkit.legacy.scan.folder import Scan


def search_path_entries(scan: Scan) -> list[str]:
    """Each `hydra.searchpath` entry as it is written, such as `pkg://app.conf`, once and in order."""
    entries: list[object] = []
    for document in scan.documents.values():
        data = document.root.data if document.root else None
        hydra = data.get("hydra") if isinstance(data, dict) else None
        listed = hydra.get("searchpath") if isinstance(hydra, dict) else None
        if isinstance(listed, list):
            entries += listed
    return list(dict.fromkeys(entry for entry in entries if isinstance(entry, str)))
