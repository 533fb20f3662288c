"""Whether someone has copied or renamed a run, which is how people mark the ones that they care about."""

from pathlib import Path

from cfgkit.runs.directory.names import family_parts
from cfgkit.runs.directory.places import TIMESTAMP
from cfgkit.runs.record import first_release
from cfgkit.runs.record.records import SWEEP_RECORD, Record
from cfgkit.runs.secrets.records import real_home


def is_in_place(record: Record, root: Path) -> bool:
    """It stands where it was started, or all of `root` has been moved with it."""
    directory = Path(record["dir"])
    noted = real_home(record) or first_release.home_of(directory)
    if not noted:
        return _fits_its_name(record, directory)
    home = Path(noted)
    if home.is_relative_to(root):  # so the root has not moved
        return home == directory
    # `root` may be a folder inside the real root, so the path from the run's name on must fit too.
    name = (record.get("sweep") or {}).get("name") or record.get("name")
    start = max((index for index, part in enumerate(home.parts) if part == name), default=-1)
    return _ends_with(directory, home.parts[start:]) and _ends_with(home, directory.relative_to(root).parts)


def _fits_its_name(record: Record, directory: Path) -> bool:
    """For an old record without Hydra's files: whether cfgkit would give it this path."""
    if sweep := record.get("sweep"):
        is_numbered = directory.name.partition("_")[0] == str(sweep.get("job"))
        return is_numbered and (directory.parent / SWEEP_RECORD).is_file()
    family = family_parts(str(record.get("name")), record.get("group"), record.get("seed"))
    return _ends_with(directory.parent if TIMESTAMP.fullmatch(directory.name) else directory, family)


def _ends_with(path: Path, parts: tuple[str, ...]) -> bool:
    return not parts or path.parts[-len(parts) :] == parts
