"""All rules, and those that `--only` and `--skip` leave out."""

from cfgkit.errors import CfgkitError
from cfgkit.legacy import engine
from cfgkit.legacy.rule import Rule, rules_in

CODE_RULES = "cfgkit.migrate.edit.rules"


def all_rules() -> list[Rule]:
    rules = [*rules_in(engine.RULES), *rules_in(CODE_RULES)]
    if unknown := {each.part_of for each in rules} - {each.name for each in rules}:
        raise TypeError(f"part_of names no rule: {', '.join(sorted(unknown))}")
    return rules


def skipped_rules(only: list[str], skip: list[str]) -> frozenset[str]:
    """Rules that only work together are switched on and off together."""
    whole = {rule.name: rule.part_of for rule in all_rules()}
    for name in (name for name in (*only, *skip) if name not in whole):
        raise CfgkitError(f"there is no rule `{name}`", "see cfgkit migrate --list-rules")
    wanted = {whole[name] for name in only or whole} - {whole[name] for name in skip}
    return frozenset(whole.values()) - wanted
