"""The files that an attempt writes, protects or clears at its start and end."""

import logging
from pathlib import Path

from cfgkit.errors import printable
from cfgkit.runs.directory.opening import Opened
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.record import notes, provenance
from cfgkit.runs.record.recording import only_a_warning
from cfgkit.runs.record.records import PATCH, Record
from cfgkit.runs.secrets.files import HYDRA_FILES, keep_private, without_secret_files
from cfgkit.syntax.files import write_atomically

log = logging.getLogger("cfgkit")


def save_code(request: RunRequest, opened: Opened) -> Record:
    """Write the patch, and give the record's fields about the code."""
    source, file = Path(request.origin.source), opened.place.dir / PATCH
    git = provenance.git_state(str(source.parent))
    fields: Record = {"git": git, "source": {"file": str(source), "id": provenance.content_id(source)}}
    with only_a_warning(file):
        if opened.kept:  # that attempt has its own copy
            file.unlink(missing_ok=True)
        wanted = git and git["dirty"] and request.settings.patch
        patch = (provenance.uncommitted_changes(str(source.parent)) if wanted else None) or b""
        if len(patch) > provenance.LARGEST_PATCH:
            log.warning("the uncommitted changes are larger than 1 MiB, so %s is not saved", PATCH)
            return fields
        patch, left_out = without_secret_files(patch, request.secrets)
        if left_out:
            fields["not_in_patch"] = left_out
            log.warning("%s", printable(f"{PATCH} leaves out what may hold a secret: {', '.join(left_out)}"))
        if patch:
            write_atomically(file, patch)
    return fields


def keep_hydras_files_private(opened: Opened, hydra_folder: str | None) -> None:
    """An earlier attempt of cfgkit 0.1 has its secrets in every file."""
    folder = opened.place.dir / (hydra_folder or ".hydra")
    keep_private([folder / name for name in HYDRA_FILES])
    keep_private([] if folder == opened.place.dir else [folder])
    keep_private(each for each in (opened.kept.rglob("*") if opened.kept else ()) if each.is_file())


def begin_again(opened: Opened, request: RunRequest) -> list[str]:
    """For a directory that has had an attempt. Gives what has changed since then, apart from the config."""
    from cfgkit.runs.query.code_changes import changes_since

    with only_a_warning(opened.place.dir):
        notes.begin_attempt(opened.place.dir, resumed=opened.resumed)
    if not opened.resumed:
        delete_the_spare(opened.place)
    return changes_since(opened.earlier, request.origin.source, str(request.settings.cwd))


def code_changed(opened: Opened, request: RunRequest) -> Record:
    """The record's field for a result that comes from two versions of the code."""
    if not (opened.resumed and opened.earlier):
        return {}
    from cfgkit.runs.query.code_changes import as_now, other_code

    files = other_code(
        opened.earlier, as_now(opened.earlier, request.origin.source, str(request.settings.cwd))
    )
    return {"code_changed": files} if files else {}


def delete_the_spare(place: RunFolders) -> None:
    from cfgkit.runs.checkpoints.spare import Spare

    with only_a_warning(place.models):
        Spare(place.models).delete(with_marks=True)
