"""Plain pins of Hydra, OmegaConf, Hydra's plugins and Python are raised."""

from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.decide.pin_goals import goals
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.scripts.pins import raise_pins
from cfgkit.releases import upgrade_note


@rule(changed_in=None, upstream=upgrade_note("1.3_to_1.4/prepare_for_1_4.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for source, goal in goals(scope.project, changes_configs=bool(scope.config_changes)):
        yield from (Patch(source, edit) for edit in raise_pins(source, goal)[0])
