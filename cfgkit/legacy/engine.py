"""Run the rules on one document, and check that the new text holds what was decided."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import yaml_restructuring
from cfgkit.legacy.model.sites import META
from cfgkit.legacy.model.slashes import StandInOption
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, NewFolder, Rename, Rule, active_rules
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.layers import under
from cfgkit.syntax import yaml_nodes, yaml_values
from cfgkit.syntax.edits import Edit, OverlappingEdits, apply_edits
from cfgkit.syntax.yaml_nodes import KeyPath, Node

RULES = "cfgkit.legacy.rules"
_ABSENT = object()


class Conversion(NamedTuple):
    text: str
    name: str
    folders: list[str]
    findings: list[Finding]
    rules: list[str]  # those that changed something
    stand_ins: list[StandInOption]  # files that the new text needs


def convert(document: Document, tree: Tree) -> Conversion:
    """Raises where the file cannot be edited to mean the same."""
    first = _run_rules(document, tree)
    text = first.text
    if text != document.text or yaml_restructuring.has_aliases(document):
        text = _checked_text(document, tree, text)
    if document.lacks_final_newline:
        text = document.as_saved if text == document.text else text.removesuffix("\n")
    return first._replace(text=text)


def _checked_text(document: Document, tree: Tree, text: str) -> str:
    worded = yaml_restructuring.prepare(document, tree)
    wrong: list[KeyPath] = []
    for attempt in range(3):
        if attempt:  # an alias shares text that now has to differ: write out the near ones, then all
            worded = yaml_restructuring.write_out_aliases(worded, tree, wrong if attempt == 1 else [()])
        if worded is not document:
            text = _run_rules(worded, tree).text
        wrong = _faults(worded, tree, text)
        if not wrong:
            return text
    problem = "cannot be converted without changing its meaning"
    remedy = "convert this node by hand, or list it under `keep:` in .cfgkit.yaml"
    key = ".".join(wrong[0]) or None
    raise CfgkitError(problem, remedy, file=document.shown_as, line=document.line_of(wrong[0]), key=key)


def _run_rules(document: Document, tree: Tree) -> Conversion:
    edits: list[Edit] = []
    changes: dict[Node, list[tuple[int, int, str]]] = defaultdict(list)
    name, folders, findings, applied, stand_ins = document.name, [], [], {}, []
    for rule in _rules_for(document, tree):
        for output in rule.apply(document, tree):
            if type(output) is Edit:  # by far the most common
                applied[rule.name] = True
                edits.append(output)
                continue
            if isinstance(output, Finding):
                findings.append(output._replace(rule=rule.name))
                continue
            if isinstance(output, StandInOption):
                stand_ins.append(output)
                continue
            applied[rule.name] = True
            if isinstance(output, Change):
                changes[output.node].append((output.start, output.end, output.new))
            elif isinstance(output, NewFolder):
                folders.append(output.name)
            elif isinstance(output, Rename):
                name = output.name
    findings = sorted(set(findings), key=lambda finding: (finding.line, finding))
    text = _edited(document, edits, changes)
    return Conversion(text, name, folders, findings, list(applied), stand_ins)


def _rules_for(document: Document, tree: Tree) -> list[Rule]:
    # A file in the folder or the package `hydra` need not spell that word.
    text = " ".join((document.folder, *document.package, document.text))
    return [rule for rule in active_rules(RULES, tree.era, tree.settings.skip) if rule.only_with in text]


def _edited(document: Document, edits: list[Edit], changes: dict[Node, list[tuple[int, int, str]]]) -> str:
    def refusal(error: OverlappingEdits, line: int) -> CfgkitError:
        return CfgkitError(error.problem, error.remedy, file=document.shown_as, line=line)

    for node, spans in changes.items():
        spans.sort(key=lambda span: (span[:2], not span[2].endswith(" ")))  # `override ` before `/`
        try:
            edits += yaml_values.change_scalar(document.text, node, spans)
        except OverlappingEdits as error:
            raise refusal(error, node.line) from None
    try:
        return apply_edits(document.text, edits)
    except OverlappingEdits as error:
        raise refusal(error, document.text.count("\n", 0, error.position) + 1) from None


def _faults(document: Document, tree: Tree, text: str) -> list[KeyPath]:
    """The paths at which `text` differs from the decided data. Interpolations count as alike."""
    try:
        root = yaml_nodes.parse(text, document.shown_as)
    except CfgkitError:
        return [()]
    layer, actual = document.layers[0], root.data if root else {}
    if layer in tree.model.sites.by_layer:
        expected = tree.model.reshape(layer, lambda _, value: value)
    else:
        expected = under(layer.package, layer.data)
    if isinstance(actual, dict):
        actual = {key: value for key, value in actual.items() if key != "defaults"}
    actual = under(document.package, actual)
    if isinstance(actual, dict):  # or it is a list that no package holds
        expected, actual = {**expected, "hydra": None}, {**actual, "hydra": None}
    return [] if expected == actual else list(_differences(expected, actual, ()))


def _differences(expected: Any, actual: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(expected, list) and isinstance(actual, list):
        expected, actual = dict(enumerate(expected)), dict(enumerate(actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if value != (found := actual.get(key, _ABSENT)):
                yield from _differences(value, found, (*path, str(key).removesuffix(META)))
        yield from ((*path, str(key).removesuffix(META)) for key in actual.keys() - expected.keys())
    elif expected is False:
        if actual != "false":
            yield path
    elif not (isinstance(expected, str) and isinstance(actual, str) and _are_alike(expected, actual)):
        yield path


def _are_alike(old: str, new: str) -> bool:
    is_the_same_number = old[:1] in "+-0123456789" and old.replace("_", "") == new
    return is_the_same_number or ("${" in old and "${" in new)
