"""Options whose names are paths, as in `db: sql/c`, and how each keeps its meaning on Hydra 1.4.

Hydra 1.4 reads that item as `db/sql: c`: another package, another key for overrides, and another folder for
the option's relative items. It leaves `db=sql/c` on the command line alone. So the item gets a name without
a slash, `db: sql_c`, and a short file of that name includes the original.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from cfgkit.legacy.model.defaults import single_defaults
from cfgkit.legacy.scan.document import Default, Document, without_suffix
from cfgkit.legacy.scan.layout import Layout
from cfgkit.legacy.scan.selections import Use, joined
from cfgkit.legacy.settings import Settings
from cfgkit.releases import Trait

_CHOICE = re.compile(r"\$\{\s*([^${}:]+?)\s*\}")


class StandInOption(NamedTuple):
    """The option `name` of `group`, which stands for the config at `target`."""

    group: str
    name: str
    target: str

    @property
    def path(self) -> str:
        return f"{self.group}/{self.name}"


class SlashOptions:
    def __init__(self, layout: Layout, documents: list[Document], settings: Settings) -> None:
        self._layout, self._stored = layout, settings.stored
        self.stand_ins: dict[tuple[str, str], StandInOption] = {}  # by group and old option
        self.by_target: dict[str, list[StandInOption]] = {}
        self.renamed_groups: set[str] = set()  # their entry in hydra.runtime.choices may have a new value
        self.computed_groups: set[str] = set()  # 1.4 may list them there under another key
        # The files that an interpolated item can select with a slash, and the items that do.
        self.computed: dict[Document, list[Use]] = {}
        self._for_computed: dict[tuple[str, str], list[StandInOption]] = {}
        if "slash-options" in settings.skip or layout.release.has(Trait.SLASH_MAKES_A_GROUP):
            return
        uses = [
            Use(document, default, self._layout.folder_of(document, default))
            for document in documents
            for default in single_defaults(document, layout)
            if default.group and isinstance(default.value.data, str)
        ]
        for use in uses:
            option = use.default.options[0]
            if "/" in option and "${" not in option and self._add(use.group, without_suffix(option)):
                self.renamed_groups.add(use.group)
        for choice in self._layout.typed:
            for option in choice.options:
                if goes_up(option):  # 1.4 refuses that on the command line too
                    self._add(choice.group, option)
        for use in uses:
            if "${" in use.default.options[0]:
                self._follow_computed(use)

    def _add(self, group: str, option: str) -> bool:
        target = joined(group, option)
        if self._layout.find(target) is None and target not in self._stored:
            return False
        if (group, option) not in self.stand_ins:
            name = next(name for name in _flat_names(group, target) if self._is_free(group, name, target))
            stand_in = self.stand_ins[group, option] = StandInOption(group, name, target)
            if stand_in.path != target:  # `./a` needs no file
                self.by_target.setdefault(target, []).append(stand_in)
        return True

    def _is_free(self, group: str, name: str, target: str) -> bool:
        """Also true for the target itself, and for the file that an earlier migration wrote for it."""
        path = f"{group}/{name}"
        if path == target:
            return True
        if existing := self._layout.find(path):
            return [default.options for default in existing.defaults] == [[f"/{target}@_here_"]]
        planned = (each.path for each in self.stand_ins.values() if each.target != target)
        return path not in self._stored and path not in planned

    def _follow_computed(self, use: Use) -> None:
        """For an item such as `tuned: ${db}/small`, find each file that it can select with a slash."""
        parts = _CHOICE.split(without_suffix(use.default.options[0]))
        texts = parts[::2]
        groups = [re.sub(r"^defaults\.\d+\.|@.*", "", key) for key in parts[1::2]]
        pattern = re.compile("(.+)".join(map(re.escape, texts)))
        stand_ins = self._for_computed[use.group, use.default.options[0]] = []
        for document in self._layout.in_folder.get(use.group, ()):
            option = document.config_path.removeprefix(f"{use.group}/")
            match = pattern.fullmatch(option) if "/" in option else None
            choices = list(zip(groups, match.groups(), strict=True)) if match else []
            if not choices or any(
                "/" in name and not self._layout.find(f"{g}/{name}") for g, name in choices
            ):
                continue
            self.computed.setdefault(document, []).append(use)
            self.computed_groups.add(use.group)
            names = [self.stand_ins[each].name if each in self.stand_ins else each[1] for each in choices]
            renamed = "".join(text + name for text, name in zip(texts, [*names, ""], strict=True))
            if renamed != option:
                stand_ins.append(StandInOption(use.group, renamed, document.config_path))

    def needed_by(self, group: str, option: str) -> list[StandInOption]:
        """The stand-ins that an interpolated item needs, because a choice in it has a new name."""
        return self._for_computed.get((group, option), [])

    def change_of_choice(self, group: str | None) -> str | None:
        """What is different about a group's entry in `hydra.runtime.choices`, or about any for None."""
        for (owner, option), stand_in in self.stand_ins.items():
            if owner in self.renamed_groups and group in (None, owner):
                return f"the chosen option of `{owner}` now reads `{stand_in.name}` where it read `{option}`"
        for owner in sorted(self.computed_groups):
            if group in (None, owner):
                return f"Hydra 1.4 lists a choice of `{owner}` that has a slash under `{owner}/FOLDER`"
        return None

    def needs_a_copy(self, stand_in: StandInOption) -> bool:
        """Whether a file that includes the original would mean something else."""
        original = self._layout.find(stand_in.target)
        if original is None:
            return False
        return original.holds_a_list or self.absolute_items(original, stand_in.group) is None

    def absolute_items(self, document: Document, group: str) -> list[tuple[Default, str]] | None:
        """The relative items of an option of `group`, each with the `@package` that it needs once absolute.

        None where no absolute spelling means the same.
        """
        if self._layout.ignores_defaults(document):
            return []
        items = []
        for default in (default for default in document.defaults if default.is_relative):
            package = self._package_to_keep(document, default)
            if package is None or self._layout.base_of(document) != group:
                return None
            if not goes_up(default.path):  # the rule for `..` makes those absolute
                items.append((default, package))
        return items

    def _package_to_keep(self, document: Document, default: Default) -> str | None:
        layout = self._layout
        if default.group is None and "${" in default.options[0]:
            return None  # Hydra 1.3 cannot load such a name once it is absolute
        if default.package is not None:
            return ""
        package = "@" + (default.written_folder.replace("/", ".") or "_here_")
        if default.group is None:
            target = layout.find(layout.paths_of(document, default)[0])
            return "" if target and layout.header_package(target) is not None else package
        # A package in the item wins over the options' headers, so they must agree with it.
        use = Use(document, default, layout.folder_of(document, default))
        headers = {layout.header_package(option) for option in layout.in_folder.get(use.group, ())} - {None}
        agree = not headers or len(headers | set(layout.packages_of_item(use))) == 1
        return package if agree or "override" in default.keywords else None


def goes_up(path: str) -> bool:
    return ".." in path.split("/")


def _flat_names(group: str, target: str) -> Iterator[str]:
    parts = target.removeprefix(f"{group}/").split("/")
    # YAML reads 2020_01 as a number.
    name = ("-" if re.fullmatch(r"[\d_.e]+", "".join(parts)) else "_").join(parts)
    yield name
    yield from (f"{name}_option{number}" for number in count(2))
