"""One old Hydra file, converted apart from its tree."""

from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import engine
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import rules_in
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.settings import Settings
from cfgkit.releases import Release
from cfgkit.syntax.files import read_text

_ABOUT_VALUES = ("objects", "env-resolver", "resolver-arguments", "literal-text", "duplicate-keys")


def convert_file(path: Path, dialect: str | None) -> tuple[str, list[Finding]]:
    """The header and the defaults list stay. Without a dialect, a `_target_` node is taken as modern."""
    document = Document(path.name, read_text(path), str(path))
    if document.root and not isinstance(document.root.data, dict):
        raise CfgkitError("holds no mapping", "a config starts with keys", file=path, line=document.root.line)
    wanted = _ABOUT_VALUES if dialect else ("objects", "env-resolver", "duplicate-keys")
    skip = frozenset(rule.name for rule in rules_in(engine.RULES) if rule.name not in wanted)
    document.header = None  # the file is its own root
    tree = Tree(
        path.parent, [document], Settings(dialect or Release.V1_0.dialect, skip=skip), guessed=not dialect
    )
    conversion = engine.convert(document, tree)
    return conversion.text, conversion.findings
