"""The text of the file that stands in for an option with a slash."""

from cfgkit.legacy import engine
from cfgkit.legacy.model.slashes import StandInOption
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import package_header
from cfgkit.syntax.yaml_values import quoted, scalar_text


def stand_in_text(stand_in: StandInOption, tree: Tree) -> str:
    """It has the converted original's header, and includes the original. Failing that, it is a copy."""
    original, text = tree.layout.find(stand_in.target), ""
    if original:
        text = engine.convert(original, tree).text if original.layers else original.text
        if tree.slashes.needs_a_copy(stand_in):
            return text
    header = package_header(text)
    item = f"/{stand_in.target}@_here_"
    lines = [
        f"# Stands for {stand_in.target}, as Hydra 1.4 takes an option with a slash for another group.",
        "defaults:",
        f"  - {item if scalar_text(stand_in.target) == stand_in.target else quoted(item)}",
    ]
    if header:
        lines.insert(0, f"# @package {header[1]}")
    return "\n".join(lines) + "\n"
