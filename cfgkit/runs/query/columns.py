"""A run's config values, for the columns of a listing and the axis of a plot."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import override_values
from cfgkit.runs.query.listing import config_of_run
from cfgkit.runs.record.identity import leaves
from cfgkit.runs.record.records import Record
from cfgkit.runs.record.snapshot import ABSENT
from cfgkit.runs.secrets.values import hidden_in_value, secrets_in
from cfgkit.syntax.interpolations import split_key


def config_values(records: Sequence[Record], keys: Sequence[str]) -> list[dict[str, Any]]:
    """For each run, the keys that it has. A key that no run has is an error."""
    configs = [config_of_run(record) or {} if keys else {} for record in records]
    rows = [
        {key: value for key in keys if (value := _value(record, config, key)) is not ABSENT}
        for record, config in zip(records, configs, strict=True)
    ]
    for key in keys:
        if rows and not any(key in row for row in rows):
            known = {name for config in configs for name, _ in leaves(config)}
            near = sorted(name for name in known if name.endswith(f".{key}")) or get_close_matches(key, known)
            remedy = (
                f"did you mean {' or '.join(near[:3])}?" if near else "give a dotted key, such as optim.lr"
            )
            raise CfgkitError(f"no run's config has the key {key!r}", remedy)
    return rows


def _value(record: Record, config: dict[str, Any], key: str) -> Any:
    value: Any = config
    for name in split_key(key):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(name, ABSENT) if isinstance(value, dict) else ABSENT
    # For a config group, the chosen option says more than the section that it fills.
    option = override_values(record.get("overrides") or ()).get(key)
    if option and (value is ABSENT or isinstance(value, dict)) and not option.startswith("{"):
        value = option
    return value if value is ABSENT else hidden_in_value(key, value, secrets_in(config))
