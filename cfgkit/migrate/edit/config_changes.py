"""What the YAML rules make of one config folder. Nothing is written here."""

import os
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import engine
from cfgkit.legacy.model.slashes import StandInOption
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.stand_ins import stand_in_text
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.read.configs import Configs
from cfgkit.syntax.files import Spelling


class ConfigChanges(NamedTuple):
    changes: list[FileChange]
    findings: list[Finding]
    obstacles: list[Finding]  # with one of these, writing would leave the folder half migrated
    passed_over: list[Path]  # YAML files that are not taken for configs


def plan_configs(configs: Configs, track: Track = iter) -> ConfigChanges:
    planned = ConfigChanges([], [], [], [])
    for name, error in configs.scan.broken.items():
        if configs.may_be_config(name):
            planned.findings.append(error.as_finding("unreadable"))
        elif configs.owns(name):
            planned.passed_over.append(configs.root / name)
    folders: set[str] = set()
    stand_ins: dict[StandInOption, Spelling] = {}  # each is saved like the file that needs it
    for name in track(list(configs.tree.documents)):
        document, path = configs.tree.documents[name], configs.root / name
        if not configs.is_config(document):
            planned.passed_over.append(path)
            continue
        try:
            conversion = engine.convert(document, configs.tree)
        except CfgkitError as error:
            planned.obstacles.append(error.as_finding("yaml-edits"))
            continue
        spelling = configs.scan.spellings[name]
        planned.findings.extend(conversion.findings)
        folders.update(conversion.folders)
        stand_ins.update(dict.fromkeys(conversion.stand_ins, spelling))
        if conversion.text != document.as_saved or conversion.name != name:
            old, new = (spelling.restore(text).encode() for text in (document.as_saved, conversion.text))
            new_path = path if conversion.name == name else configs.root / conversion.name
            planned.changes.append(FileChange(path, new_path, old, new, tuple(conversion.rules)))
    for path in (configs.root / folder / ".gitkeep" for folder in sorted(folders)):
        planned.changes.append(FileChange(path, path, None, b"", ("defaults-folder",)))
    for stand_in, spelling in stand_ins.items():
        _add_stand_in(planned, configs, stand_in, spelling)
    return planned


def _add_stand_in(
    planned: ConfigChanges, configs: Configs, stand_in: StandInOption, spelling: Spelling
) -> None:
    if configs.tree.layout.find(stand_in.path):
        return  # an earlier migration wrote it
    path = configs.root / f"{stand_in.path}.yaml"
    try:
        if os.path.lexists(path):
            raise CfgkitError("a new option needs this file's name", "correct or rename the file", file=path)
        text = stand_in_text(stand_in, configs.tree)
    except CfgkitError as error:
        obstacle = error.as_finding("yaml-edits")
        if obstacle not in planned.obstacles:
            planned.obstacles.append(obstacle)
    else:
        planned.changes.append(
            FileChange(path, path, None, spelling.restore(text).encode(), ("slash-options",))
        )
