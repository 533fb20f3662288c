"""A result against a config key, with the spread over seeds."""

import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cfgkit.errors import CfgkitError, printable
from cfgkit.runs.query.columns import config_values
from cfgkit.runs.query.experiments import distinctions
from cfgkit.runs.query.seeds import SeedSummary, over_seeds
from cfgkit.runs.record.records import Record
from cfgkit.syntax.files import write_atomically


class Point(NamedTuple):
    x: Any
    summary: SeedSummary


def curves(records: Sequence[Record], x: str, result: str) -> dict[str, list[Point]]:
    """Experiments that differ in more than `x` get curves of their own, labelled by the difference."""
    summaries = list(over_seeds(records, result))
    values = config_values([each.runs[-1] for each in summaries], [x])
    points = [Point(row[x], each) for row, each in zip(values, summaries, strict=True) if x in row]
    if not points:
        raise CfgkitError("no completed run has a result to draw", "see what there is with cfgkit runs list")
    for point in points:
        if any(row.get(x) != point.x for row in config_values(point.summary.runs, [x])):
            problem = f"{x} differs among the seeds of one experiment, which are drawn as one point"
            raise CfgkitError(problem, "choose a key that is neither a seed nor excluded")
    last_runs = [point.summary.runs[-1] for point in points]
    has_groups = len({run.get("group") for run in last_runs}) > 1
    found: dict[str, list[Point]] = defaultdict(list)
    for point, run, words in zip(points, last_runs, distinctions(last_runs, [x]), strict=True):
        label = " ".join(words)
        if has_groups and any(other.x == point.x for other in points if other is not point):
            label = f"{run.get('group') or ''} {label}".strip()
        if any(other.x == point.x for other in found[label]):  # what differs is not in the config
            label = f"{label} {run.get('experiment')}, {Path(run['dir']).name}".strip()
        found[label].append(point)
    return dict(found)


def draw(lines: dict[str, list[Point]], x: str, result: str, file: Path) -> None:
    """The format is the one that the file's suffix names."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise CfgkitError("plotting needs matplotlib", "run: pip install 'hydra-cfgkit[plot]'") from None

    figure = Figure(layout="constrained")
    formats, form = figure.canvas.get_supported_filetypes(), file.suffix.lower().lstrip(".")
    if form not in formats:
        raise CfgkitError("has no suffix of a picture", "end it in .png, .svg or .pdf", file=file)
    axes = figure.subplots()
    xs = [point.x for points in lines.values() for point in points]
    is_numeric = all(type(each) in (int, float) for each in xs)
    drawn = []
    for points in lines.values():
        if is_numeric:
            points = sorted(points, key=lambda point: point.x)
        places = [point.x if is_numeric else _plain(point.x) for point in points]
        means = [point.summary.mean for point in points]
        spread = [point.summary.deviation or 0 for point in points]
        bars = axes.errorbar(places, means, spread, fmt="o-" if is_numeric else "o", capsize=4)
        drawn.append(bars)
        for place, point in zip(places, points, strict=True):
            seeds = point.summary.values
            axes.plot([place] * len(seeds), seeds, ".", color=bars[0].get_color(), alpha=0.35)
            if point.summary.code_spanned:
                place_of_note = (place, point.summary.mean)
                axes.annotate("mixed code", place_of_note, (6, 6), textcoords="offset points", color="red")
    if is_numeric and min(xs) > 0 and max(xs) / min(xs) >= 100:  # as learning rates are
        axes.set_xscale("log")
    axes.set(xlabel=_plain(x), ylabel=f"{_plain(result or 'result')} (mean and deviation over seeds)")
    if len(lines) > 1:
        axes.legend(drawn, [_plain(label or "the others") for label in lines], fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format=form, dpi=150)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, picture.getvalue())


def _plain(value: object) -> str:
    """matplotlib takes text between dollar signs for a formula."""
    return printable(value).replace("$", r"\$")
