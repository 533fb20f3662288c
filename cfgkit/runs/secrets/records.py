"""A record as it may be shown. Those of cfgkit 0.1 hold secrets, and so may a directory's name."""

import glob
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from cfgkit.runs.directory.names import last_word, split_override, tag_value
from cfgkit.runs.secrets.keys import HIDDEN, is_certain_key
from cfgkit.runs.secrets.texts import hidden_in_text, without_values
from cfgkit.runs.secrets.values import has_no_tag, hidden_in_overrides, hidden_in_value, secrets_in_overrides

_COMMAND_LINES = ("overrides", "seed_overrides", "hydra_overrides", "command", "program", "grid")


def without_secrets(record: dict[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """As it is stored."""
    stored = dict(record)
    for field in _COMMAND_LINES if known else ():
        if record.get(field) and field != "overrides":
            stored[field] = hidden_in_overrides(record[field], known)
    if record.get("overrides"):  # by themselves, so that the next attempt finds them the same
        stored["overrides"] = hidden_in_overrides(record["overrides"])
    if error := record.get("error"):
        stored["error"] = {part: hidden_in_text(str(text), known) for part, text in error.items()}
    if known and record.get("result") is not None:
        stored["result"] = _hidden_in_result("", record["result"], known)
    return stored


def _hidden_in_result(key: str, value: Any, known: Sequence[str]) -> Any:
    """A number is a score, whatever its name."""
    if isinstance(value, dict):
        return {inner: _hidden_in_result(inner, each, known) for inner, each in value.items()}
    if isinstance(value, list):
        return [_hidden_in_result(key, each, known) for each in value]
    return hidden_in_value(key, value, known) if isinstance(value, str) else value


def hidden_in_record(record: dict[str, Any]) -> dict[str, Any]:
    """Its `dir` stays the real path: print `shown_dir(record)`."""
    known = secrets_in_overrides([*(record.get("overrides") or ()), *(record.get("hydra_overrides") or ())])
    shown = without_secrets(record, known) if known or record.get("error") else record
    keys, secret_keys = record.get("name_keys") or [], _keys_with_secret_tags(shown)
    if not (known or secret_keys or HIDDEN in f"{record.get('home')}{record.get('overrides')}"):
        return shown
    shown = dict(shown)
    for field in ("hydra_overrides", "command"):  # `resume=PATH` holds the run's name
        shown[field] = [_hidden_in_path(word, keys, secret_keys) for word in shown.get(field) or ()]
    for field in ("name", "experiment"):
        if record.get(field):
            shown[field] = _hidden_in_name(record[field], keys, secret_keys)
    if "dir" in record:
        hidden = _hidden_in_path(record.get("shown_dir", record["dir"]), keys, secret_keys)
        shown["shown_dir"] = hidden_in_path(_like(record.get("home") or "", hidden), record, known)
    return shown


def hidden_in_path(path: str, record: dict[str, Any], known: Sequence[str]) -> str:
    """An app's own `hydra.run.dir` may hold its overrides."""
    for typed, hidden in zip(lines := record.get("overrides") or [], hidden_in_overrides(lines), strict=True):
        path = path.replace(typed.lstrip("+~"), hidden.lstrip("+~"))
        if hidden.endswith(f"={HIDDEN}"):
            path = re.sub(rf"(?<=\b{re.escape(split_override(hidden)[0])}=)[^,/]+", HIDDEN, path)
    # A password may be a word that the path has anyway, such as the user's name.
    above = [Path(record.get("cwd") or os.sep), *Path(record.get("cwd") or os.sep).parents]
    start = next((str(each) for each in above if Path(path).is_relative_to(each)), "")
    return start + without_values(path[len(start) :], known)


def _keys_with_secret_tags(shown: dict[str, Any]) -> list[str]:
    """A run keeps its name when it is resumed, also without the override."""
    typed = {split_override(line)[0]: line for line in shown.get("overrides") or ()}

    def is_secret_tag(key: str) -> bool:
        if key not in typed:
            return is_certain_key(key)
        value = typed[key].partition("=")[2]
        return has_no_tag(typed[key]) or (
            HIDDEN in value and f"-{tag_value(value)}" not in (shown.get("name") or "")
        )

    return list(filter(is_secret_tag, shown.get("name_keys") or ()))


def _like(model: str, path: str, *, revealing: bool = False) -> str:
    """`path` with the parts that `model` hides, counted from the end, hidden too; or the other way round."""
    parts, models = path.split(os.sep), model.split(os.sep)
    for index in range(-min(len(parts), len(models)), 0):
        if HIDDEN in models[index] and fnmatchcase(parts[index], _pattern(models[index])):
            parts[index], models[index] = models[index], parts[index]
    return os.sep.join(models if revealing else parts)


def real_home(record: dict[str, Any]) -> str | None:
    return _like(record["home"], record["dir"], revealing=True) if record.get("home") else None


def shown_dir(record: dict[str, Any]) -> str:
    """The run's directory with `***` for a secret."""
    return str(hidden_in_record(record).get("shown_dir", record["dir"]))


def _pattern(shown: str) -> str:
    return "*".join(map(glob.escape, shown.split(HIDDEN)))


def real_path(shown: Path) -> Path:
    """The way back from `shown_dir`, if only one path fits."""
    found = glob.glob(_pattern(str(shown))) if HIDDEN in str(shown) else []
    return Path(found[0]) if len(found) == 1 else shown


def _hidden_in_path(path: str, keys: list[str], secret_keys: list[str]) -> str:
    return os.sep.join(_hidden_in_name(part, keys, secret_keys) for part in path.split(os.sep))


def _hidden_in_name(name: str, keys: list[str], secret_keys: list[str]) -> str:
    """Hide the value in each secret key's tag, which reaches to the next key's tag."""
    words = {key: re.escape(last_word(key)) for key in keys}
    next_tag = "|".join(rf"_(?:no-)?(?:{word}|{re.escape(key)})(?:-|_|$)" for key, word in words.items())
    for key in secret_keys:
        name = re.sub(rf"(?<=[_.]){words[key]}-(.*?)(?={next_tag}|$)", _hide_value, name)
    return name


def _hide_value(tag: re.Match[str]) -> str:
    return tag[0].removesuffix(tag[1]) + HIDDEN
