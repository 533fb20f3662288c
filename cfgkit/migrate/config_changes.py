"""What the YAML rules make of one config folder. Nothing is written here."""

from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import engine
from cfgkit.legacy.scan.folder import Track
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.configs import Configs


class ConfigChanges(NamedTuple):
    changes: list[FileChange]
    findings: list[Finding]
    obstacles: list[Finding]  # with one of these, writing would leave the folder half migrated
    passed_over: list[Path]  # YAML files that are not taken for configs


def plan_configs(configs: Configs, track: Track = iter) -> ConfigChanges:
    planned = ConfigChanges([], [], [], [])
    for name, error in configs.scan.broken.items():
        if configs.owns(name):
            planned.findings.append(_as_finding(error, "unreadable"))
    folders: set[str] = set()
    for name in track(list(configs.tree.documents)):
        document, path = configs.tree.documents[name], configs.root / name
        if not configs.is_config(document):
            planned.passed_over.append(path)
            continue
        try:
            conversion = engine.convert(document, configs.tree)
        except CfgkitError as error:
            planned.obstacles.append(_as_finding(error, "objects"))
            continue
        planned.findings.extend(conversion.findings)
        folders.update(conversion.folders)
        if conversion.text != document.as_saved or conversion.name != name:
            spelling = configs.scan.spellings[name]
            old, new = (spelling.restore(text).encode() for text in (document.as_saved, conversion.text))
            new_path = configs.root / conversion.name
            planned.changes.append(FileChange(path, new_path, old, new, tuple(conversion.rules)))
    for path in (configs.root / folder / ".gitkeep" for folder in sorted(folders)):
        planned.changes.append(FileChange(path, path, None, b"", ("defaults-folder",)))
    return planned


def _as_finding(error: CfgkitError, rule: str) -> Finding:
    return Finding(error.file or "", error.line or 1, error.key or "", rule, error.problem, error.remedy)
