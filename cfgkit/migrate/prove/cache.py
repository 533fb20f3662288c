"""What a proof keeps outside the project: environments, and the logs of the last proof."""

import hashlib
import os
import shutil
from pathlib import Path


def users_caches() -> Path:
    configured = os.environ.get("XDG_CACHE_HOME", "")
    return Path(configured) if os.path.isabs(configured) else Path.home() / ".cache"


def cache_folder() -> Path:
    return users_caches() / "cfgkit"


def fresh_log_folder(root: Path, kind: str) -> Path:
    """Only its owner may read it, as a program may print a secret."""
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
    folder = cache_folder() / "logs" / f"{root.name}-{digest}" / kind
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(0o700, parents=True)
    return folder
