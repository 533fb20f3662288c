"""What Hydra 1.4 changes about a sweep, whether a command line or `hydra.sweeper.params` asks for it."""

import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.command_line_choices import option_names
from cfgkit.legacy.scan.document import Document

_RANGE = re.compile(r"\brange\(([^()]*)\)")
_MOST_VALUES = 1_000


class Doubt(NamedTuple):
    problem: str
    remedy: str


def changed_range(value: str) -> Doubt | None:
    """1.3 added up the binary floats; 1.4 counts in decimal."""
    match = _RANGE.search(value)
    if match is None:
        return None
    texts = _bounds(match[1])
    if re.search(r"\bint\(", value) and any(re.search(r"\.\d*[1-9]|[eE]-", each) for each in texts.values()):
        problem = f"`int` rounded the bounds and step of `{match[0]}`, and now rounds each value"
        return Doubt(problem, "list the values, to get the same jobs on every release")
    try:
        old, new = (_values(texts, read) for read in (lambda text: Decimal(float(text)), Decimal))
    except (KeyError, ValueError, InvalidOperation):
        return None  # the shell fills a number in, or Hydra refuses the range
    if re.search(r"\bsort\(\s*range", value) and _is_sorted_wrongly(texts, "reverse=true" in value.lower()):
        problem = f"sorting `{match[0]}` used to give values that are not in the range"
        return Doubt(problem, "list the values, to get the same jobs on every release")
    if old == new:
        return None
    if len(old) != len(new):
        problem = f"`{match[0]}` gave {len(old)} values, and gives {len(new)} on Hydra 1.4"
    else:
        was, now = next((a, b) for a, b in zip(old, new, strict=True) if a != b)
        problem = f"`{match[0]}` gave {was}, where Hydra 1.4 gives {now}"
    return Doubt(problem, "list the values, to get the same jobs on every release")


def _bounds(arguments: str) -> dict[str, str]:
    named = dict(re.findall(r"(\w+)\s*=\s*([^,\s]+)", arguments))
    plain = [text.strip() for text in arguments.split(",") if "=" not in text]
    texts = {"step": "1", **dict(zip(("start", "stop", "step"), plain, strict=False)), **named}
    return texts if "stop" in texts else {**texts, "start": "0", "stop": texts.get("start", "")}


def drawn_up_to(low: str, high: str, step: str) -> str:
    """Both of Optuna's sweepers draw `high` from this. The new one leaves out the end of a range."""
    first, last, stride = Decimal(low), Decimal(high), Decimal(step)
    if not all(re.fullmatch(r"[-+]?\d+", each) for each in (low, high, step)):
        return (
            f"range({low}, {last + stride / 2 if (last - first) % stride == 0 else high}, step={float(step)})"
        )
    if stride == 1:
        return f"int(interval({low}, {high}))"
    return f"range({low}, {last + 1 if (last - first) % stride == 0 else high}, step={step})"


def for_optuna(value: str) -> str | None:
    """The new spelling of a range whose end Optuna used to draw."""
    match = _RANGE.fullmatch(value.strip())
    texts = _bounds(match[1]) if match else {}
    try:
        start, stop, step = (Decimal(texts[name]) for name in ("start", "stop", "step"))
        return None if (stop - start) % step else drawn_up_to(texts["start"], texts["stop"], texts["step"])
    except (KeyError, InvalidOperation):
        return None


def sweepers(tree: Tree) -> set[str]:
    """Those that a defaults list or one of the project's command lines chooses."""
    listed = (name for use in tree.layout.group_uses.get("hydra/sweeper", ()) for name in use.default.options)
    typed = (each.partition("=") for line in tree.settings.command_lines for each in line.arguments)
    return {*listed, *(name for group, _, name in typed if group == "hydra/sweeper")}


def _is_sorted_wrongly(texts: dict[str, str], reverse: bool) -> bool:
    """1.3 turned a range around as if it ended exactly on `stop`."""
    start, stop, step = (Decimal(texts[name]) for name in ("start", "stop", "step"))
    return bool(step) and (step > 0) == reverse and (stop - start) % step != 0


def _values(texts: dict[str, str], read: Callable[[str], Decimal]) -> list[float]:
    current, stop, step = (read(texts[name]) for name in ("start", "stop", "step"))
    values: list[float] = []
    while (stop - current) * step > 0 and len(values) < _MOST_VALUES:
        values.append(float(current))
        current += step
    return values


def uses_a_search_sweeper(tree: Tree) -> bool:
    """For Optuna and its like, a range is a distribution, and no list of jobs."""
    uses = tree.layout.group_uses.get("hydra/sweeper", ())
    return any(use.default.options != ["basic"] for use in uses)


def swept_plugin_settings(group: str, value: str, tree: Tree) -> Doubt | None:
    """A sweep starts its launcher and sweeper before it loads a swept option. 1.3 ignored their changes."""
    layout = tree.layout
    if value.startswith("glob("):
        options = [each for each in layout.in_folder.get(group, ()) if each.folder == group]
    elif "," in value and not value.startswith("["):
        names = option_names(value.removeprefix("choice(").removesuffix(")"))
        options = [option for name in names if (option := layout.find(f"{group}/{name}"))]
    else:
        return None
    listed = (layout.paths_of(use.document, use.default) for use in layout.group_uses.get(group, ()))
    at_start = [_plugin_settings(each, tree) for paths in listed for p in paths if (each := layout.find(p))]
    for option in options:
        if _plugin_settings(option, tree) not in (at_start or [[]]):
            problem = (
                f"the swept option `{option.config_path}` changes the launcher or sweeper, which 1.4 refuses"
            )
            return Doubt(problem, "move those settings to the primary config, as a sweep never used them")
    return None


def _plugin_settings(option: Document, tree: Tree) -> list[Any]:
    found: list[Any] = []
    for document in tree.layout.loaded_with(option):
        for node in ("launcher", "sweeper"):
            if visit := document.mappings.get(("hydra", node)):
                found.append(visit.node.data)
            group = f"hydra/{node}"
            found += [d.options for d in document.defaults if d.group and d.written_folder == group]
    return found
