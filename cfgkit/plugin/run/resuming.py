"""What a job says when it is resumed."""

import logging
import shlex
from typing import Any

from cfgkit.errors import printable
from cfgkit.runs.directory.names import AUTO, LATEST, override_values, split_override
from cfgkit.runs.directory.opening import Opened
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.query.commands import with_variables, without
from cfgkit.runs.record.records import SWEEP_RECORD
from cfgkit.runs.record.snapshot import differences, read_snapshot
from cfgkit.runs.secrets.values import hidden_in_overrides

log = logging.getLogger("cfgkit")


def warn_of_dropped_overrides(opened: Opened, request: RunRequest) -> None:
    """A path finds a run whatever the command line says, and people expect it to bring back the overrides."""
    settings = request.settings
    if settings.resume in (None, LATEST, AUTO) or not opened.kept:
        return
    earlier = opened.earlier.get("overrides")
    if earlier is None:
        from cfgkit.runs.query.listing import hydras_overrides

        earlier = hydras_overrides(str(opened.kept))
    given = override_values(settings.overrides)
    dropped = hidden_in_overrides(line for line in earlier if split_override(line)[0] not in given)
    if dropped:
        mode = ["--multirun"] if request.filename == SWEEP_RECORD else []
        words = [
            *request.origin.program,
            *mode,
            *dropped,
            *settings.overrides,
            *without(request.origin.hydra_overrides, ("hydra.mode",)),  # which Hydra adds by itself
        ]
        message = (
            f"the last attempt had overrides that this command lacks: {shlex.join(dropped)}\n"
            f"  Those keys now have their defaults. To keep the overrides, stop this job and run:\n"
            f"  {with_variables(words)}"
        )
        log.warning("%s", printable(message))


def explain_new_run(passed_over: RunFolders, config: dict[str, Any]) -> None:
    """Someone who expected `resume=auto` to continue a run should see at once why it did not."""
    earlier = read_snapshot(passed_over.models)
    changes = list(differences(earlier, config))[:5] if earlier is not None else []
    what = "; ".join(changes) or "a reference, or a variable or file that it reads"
    message = (
        f"this is a new run, because the config differs from that of {passed_over.dir} ({what})\n"
        f"  To continue that run, give its path as {SECTION}.resume. "
        f"List the keys that do not matter under {SECTION}.exclude."
    )
    log.info("%s", printable(message))
