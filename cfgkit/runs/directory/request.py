"""What is known of a run or a sweep before it has a directory, and whether an earlier run is the same."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cfgkit.runs.directory.names import split_override
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.settings import RunSettings
from cfgkit.runs.process.ranks import SchedulerJob
from cfgkit.runs.record.identity import Identity, config_hashes, program_name, repository_of
from cfgkit.runs.record.origin import Origin
from cfgkit.runs.record.provenance import content_id, git
from cfgkit.runs.record.records import Record, last_identity
from cfgkit.runs.secrets.values import has_no_tag


class RunRequest(NamedTuple):
    filename: str  # of the record, which tells a run from a sweep
    settings: RunSettings
    origin: Origin
    identity: Identity
    job: SchedulerJob | None
    secrets: Sequence[str] = ()  # every value that must not be written
    is_private: bool = False  # Hydra's own files will hold one

    def other_keys(self, record: Record) -> list[str]:
        """The keys of a run that only shares its default name with ours, as `a.lr=1` does with `b.lr=1`."""
        secrets = [split_override(line)[0] for line in record.get("overrides") or () if has_no_tag(line)]
        keys = [key for key in record.get("name_keys") or () if key not in secrets]
        return keys if self.settings.name_keys and keys != self.settings.name_keys else []

    def is_of_program(self, record: Record) -> bool:
        """Whether this program ran in any of its attempts."""
        known = [each for each in record.get("identities") or () if each]
        if not known:
            from cfgkit.runs.record.first_release import may_be_of_program

            return may_be_of_program(record, self.origin.script, self.identity.program)
        return any(self._is_ours(each, record) for each in known)

    def _is_ours(self, identity: dict[str, str], record: Record) -> bool:
        is_our_script = identity.get("program") == self.identity.program or (
            identity is record["identities"][-1] and record.get("script") == self.origin.script
        )
        return is_our_script and identity.get("task") == self.identity.task and not self._is_namesake(record)

    def _is_namesake(self, record: Record) -> bool:
        """Whether it ran another project's script of the same name. A copy of ours knows its commit."""
        theirs, ours = record.get("script") or "", self.origin.script
        if theirs == ours or not os.path.exists(theirs):
            return False
        folder, commit = os.path.dirname(ours), (record.get("git") or {}).get("commit")
        if commit and repository_of(folder):
            return git(folder, "cat-file", "-e", commit) is None
        return content_id(Path(theirs)) != content_id(Path(ours))

    def is_same_experiment(self, place: RunFolders, record: Record) -> bool:
        """Whether its last attempt had this program, config and seed."""
        ours = [self.identity.config, self.identity.seeds]
        if last := last_identity(record):
            return self._is_ours(last, record) and [last.get("config"), last.get("seeds")] == ours
        from cfgkit.runs.record.first_release import written_config

        written = written_config(place)
        if written is None or not self.is_of_program(record):
            return False
        return config_hashes(written, self.settings.exclude, self.settings.seed_keys) == ours


def identify(written: dict[Any, Any], settings: RunSettings, origin: Origin) -> Identity:
    hashes = config_hashes(written, settings.exclude, settings.seed_keys)
    return Identity(program_name(origin.script, str(settings.cwd)), origin.task, *hashes)
