"""Which files are started as primary configs, as far as the folder and the project's code show it."""

from enum import Enum, auto

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import Document


class Role(Enum):
    PRIMARY = auto()
    LOOKALIKE = auto()  # it has the keys of a primary config, but nothing shows that it is started
    OTHER = auto()  # an option, an included file, or data


def role_of(document: Document, tree: Tree) -> Role:
    layout = tree.layout
    if not document.primary:
        return Role.OTHER
    keys = _keys(document)
    if document.config_path in layout.named_primaries or document.defaults or "hydra" in keys:
        return Role.PRIMARY
    named = [primary for name in layout.named_primaries if (primary := layout.find(name))]
    if document.header or not named:
        return Role.PRIMARY
    if document.name in tree.settings.loaded_by_hand:
        return Role.OTHER
    shared = max(len(keys & _keys(primary)) for primary in named)
    return Role.LOOKALIKE if keys and 2 * shared >= len(keys) else Role.OTHER


def _keys(document: Document) -> set[str]:
    return set(document.root.data) if document.root and not document.holds_a_list else set()


def gets_chdir(document: Document, tree: Tree) -> bool:
    """Whether it is the primary config of jobs that used to run in their output directory."""
    return changed_directory(document, tree) and role_of(document, tree) is Role.PRIMARY


def changed_directory(document: Document, tree: Tree) -> bool:
    """Whether a job with this primary config would have, in an app that behaves as on 1.1."""
    return "chdir" not in tree.settings.skip and document.config_path not in tree.settings.without_chdir
