"""Values, spelled for Hydra's command line."""

import re
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.syntax.interpolations import escape

_WORD = re.compile(r"(?!(?:true|false|null|inf|nan)\Z)[a-z_/][\w./-]*", re.IGNORECASE | re.ASCII)


def quoted(text: str) -> str:
    """Text that neither Hydra nor OmegaConf reads anything into."""
    from hydra.core.override_parser.types import Quote, QuotedString  # slow to import

    return QuotedString(escape(text), Quote.double).with_quotes()


def spelled(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{','.join(map(spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_key(key)}:{spelled(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str) or value.lstrip("\\") == "???":
        raise CfgkitError(f"an override cannot hold {value!r}", "set it in a file")
    return value if _WORD.fullmatch(value) else quoted(value)


def _key(key: Any) -> str:
    if type(key) is int or (isinstance(key, str) and _WORD.fullmatch(key)):
        return str(key)
    raise CfgkitError(f"an override cannot hold the key {key!r}", "set it in a file")
