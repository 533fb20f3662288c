"""Which keys hold a secret, so that its value stays out of names, listings and logs."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from cfgkit.runs.directory.names import last_word

HIDDEN = "***"
_ENDINGS = (
    *("password", "passwd", "passphrase", "secret"),
    *("apikey", "accesskey", "secretkey", "privatekey", "authkey", "wandbkey", "openaikey"),
    # Not every `*_token`: `pad_token` and `eos_token` belong to a tokenizer.
    *("hftoken", "huggingfacetoken", "hubtoken", "accesstoken", "authtoken", "apitoken", "bearertoken"),
    *("refreshtoken", "sessiontoken", "secrettoken", "gitlabtoken", "wandbtoken", "slacktoken"),
)
_SHORTEST_SEARCHED = 6  # a shorter value may stand in other text by chance
_NO_SECRETS = ("", "true", "false", "null", "none", "???")  # as in `use_auth_token=true`


def is_secret(key: str, value: object) -> bool:
    letters = key.lower().replace("_", "").replace("-", "")
    if letters.replace(".", "").endswith(_ENDINGS) or letters.rpartition(".")[2] == "token":
        return str(value).lower() not in _NO_SECRETS
    return False


def holds_secret(override: str) -> bool:
    """Also where the secret is inside the value, as in `+logger={api_key:abc}`."""
    key, _, value = override.partition("=")
    if is_secret(key.lstrip("+~").strip(), value):
        return True
    return "{" in value and any(is_secret(inner, "set") for inner in re.findall(r"([\w.-]+)\s*:", value))


def hidden_in_overrides(words: Iterable[str]) -> list[str]:
    return [f"{word.partition('=')[0]}={HIDDEN}" if holds_secret(word) else word for word in words]


def hidden_in_value(key: str, value: Any, known: Sequence[str] = ()) -> Any:
    """`known` are the config's secrets, which a reference such as `${api_key}` brings under other keys."""
    if isinstance(value, dict):
        return {inner: hidden_in_value(f"{key}.{inner}", each, known) for inner, each in value.items()}
    if isinstance(value, list):
        return [hidden_in_value(key, each, known) for each in value]
    if is_secret(key, value):
        return HIDDEN
    return _without(known, value) if isinstance(value, str) else value


def secrets_in(value: Any, key: str = "") -> list[str]:
    if isinstance(value, dict):
        return [found for inner, each in value.items() for found in secrets_in(each, f"{key}.{inner}")]
    if isinstance(value, list):
        return [found for each in value for found in secrets_in(each, key)]
    return [str(value)] if is_secret(key, value) else []


def hidden_in_record(record: dict[str, Any]) -> dict[str, Any]:
    """A record as it may be shown. Its `dir` stays the real path: print `shown_dir(record)`."""
    typed = [*(record.get("overrides") or ()), *(record.get("hydra_overrides") or ())]
    secrets = [line.partition("=") for line in typed if holds_secret(line)]
    keys = record.get("name_keys") or []
    given = [key.lstrip("+~") for key, _, _ in secrets]
    # A run keeps its name when it is resumed, also without the override.
    typed_keys = [line.partition("=")[0].lstrip("+~") for line in typed]
    absent = [key for key in keys if is_secret(key, "set") and key not in typed_keys]
    if not secrets and not absent:
        return record
    shown = dict(record)
    # An alias puts the value on the command line under another key, and an error may quote it.
    values = [value.strip("'\"") for _, _, value in secrets]
    for field in ("overrides", "hydra_overrides", "command"):
        shown[field] = [_without(values, word) for word in hidden_in_overrides(record.get(field) or ())]
    for field in ("hydra_overrides", "command"):  # `resume=PATH` holds the run's name
        shown[field] = [_hidden_in_path(word, keys, [*given, *absent]) for word in shown[field]]
    if error := record.get("error"):
        shown["error"] = {part: _without(values, str(text)) for part, text in error.items()}
    for field in ("name", "experiment"):
        if record.get(field):
            shown[field] = _hidden_in_name(record[field], keys, [*given, *absent])
    if "dir" in record:
        # The first release named runs after their secrets, and an app's own `hydra.run.dir` may do so.
        hidden = _hidden_in_path(record.get("shown_dir", record["dir"]), keys, [*given, *absent])
        for key, _, value in secrets:
            hidden = hidden.replace(f"{key.lstrip('+~')}={value}", f"{key.lstrip('+~')}={HIDDEN}")
        shown["shown_dir"] = hidden
    return shown


def shown_dir(record: dict[str, Any]) -> str:
    """The run's directory with `***` for a secret."""
    return str(hidden_in_record(record).get("shown_dir", record["dir"]))


def real_path(shown: Path) -> Path:
    """The way back from `shown_dir`, if only one path fits."""
    if HIDDEN not in str(shown):
        return shown
    found = glob.glob("*".join(map(glob.escape, str(shown).split(HIDDEN))))
    return Path(found[0]) if len(found) == 1 else shown


def _without(values: Sequence[str], text: str) -> str:
    for value in values:
        if len(value) >= _SHORTEST_SEARCHED:
            text = text.replace(value, HIDDEN)
    return text


def _hidden_in_path(path: str, keys: list[str], secret_keys: list[str]) -> str:
    return os.sep.join(_hidden_in_name(part, keys, secret_keys) for part in path.split(os.sep))


def _hidden_in_name(name: str, keys: list[str], secret_keys: list[str]) -> str:
    """Hide the value in each secret key's tag, which reaches to the next key's tag."""
    words = {key: re.escape(last_word(key)) for key in keys}
    next_tag = "|".join(rf"_(?:no-)?(?:{word}|{re.escape(key)})(?:-|_|$)" for key, word in words.items())
    for key in keys:
        if key in secret_keys:
            name = re.sub(rf"(?<=[_.]){words[key]}-(.*?)(?={next_tag}|$)", _hide_value, name)
    return name


def _hide_value(tag: re.Match[str]) -> str:
    return tag[0].removesuffix(tag[1]) + HIDDEN
