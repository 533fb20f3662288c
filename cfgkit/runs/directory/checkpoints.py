"""The newest checkpoint in a run's `models` folder."""

from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.runs.record.records import SAVED_CONFIG


def newest_match(models: Path | None, pattern: object) -> str | None:
    """The match that was changed last. A sharded checkpoint is a folder, so one counts if no file fits."""
    glob = Path(str(pattern))
    has_stray_stars = any("**" in part and part != "**" for part in glob.parts)
    if not glob.parts or glob.is_absolute() or ".." in glob.parts or has_stray_stars:
        remedy = "write it as in ${cfgkit.checkpoint:'*.ckpt'}, or '**/*.ckpt' to look into subfolders"
        raise CfgkitError(f"{pattern!r} is no pattern for files in the run's models folder", remedy)
    if models is None:
        return None
    found = [path for path in models.glob(str(glob)) if path.exists() and path != models / SAVED_CONFIG]
    files = [path for path in found if path.is_file()]
    folders = [path for path in found if path.suffix and path.is_dir() and any(path.iterdir())]
    newest = max(files or folders, key=lambda path: (path.stat().st_mtime_ns, path), default=None)
    return None if newest is None else str(newest)
