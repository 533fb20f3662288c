"""One state of a module for each dataset, of which the module shows one at a time.

Whatever changes while a dataset is shown is that dataset's, and is taken back before the next one is
shown. Between validations, the module shows the monitored dataset's state.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.lightning.apart.holders import (
    ABSENT,
    WHOLE,
    Cell,
    Checksum,
    Enclosed,
    Holder,
    Items,
    MetricState,
    equal,
    is_blank,
)
from cfgkit.lightning.apart.snapshots import CellChange, Snapshot, attributes_of, lineage, path_of
from cfgkit.lightning.hook_code import HookCode

TELL_APART = "keep one for each dataset yourself, by self.current_dataset.name"
_RESETS = {"clear", "reset", "zero_"}


@dataclass
class Versions:
    """What one cell holds for each dataset."""

    first: Any  # before any dataset wrote to it
    contents: dict[str, Any]
    writers: set[str] = field(default_factory=set)
    # Other code has changed it while the datasets differed, and that was no reset.
    mixed: bool = False

    def agree(self, holder: Holder) -> bool:
        one, *others = self.contents.values()
        return all(holder.matches(one, other) for other in others)


class Separation:
    def __init__(
        self,
        take_snapshot: Callable[[set[Holder]], Snapshot],
        is_read: Callable[[Cell], bool],
        outside: HookCode,
        replaced_outside: set[str],
    ) -> None:
        """`is_read` tells whether a score may depend on a cell. `outside` runs once for all datasets."""
        self._take_snapshot, self._is_read, self._outside = take_snapshot, is_read, outside
        self._replaced_outside = replaced_outside
        self.names: list[str] = []
        self.home = ""  # the dataset whose state the module shows outside its hooks
        self.cells: dict[Cell, Versions] = {}
        # The module's own attributes under which a dataset has ever written.
        self.written: set[str] = set()
        # In a module that tells the datasets apart itself, each one's own metric shows outside its hooks.
        self.shows_sole_writers = False
        self.snapshot = Snapshot([])
        self._reached: set[Holder] = set()

    def begin(self, names: list[str], home: str) -> None:
        """At the start of a validation, whose datasets may differ from those of the last one."""
        self.share()
        self.names, self.home = names, home
        for versions in self.cells.values():
            versions.contents = {name: versions.contents.get(name, versions.first) for name in names}
            versions.writers &= set(names)
        self._look_again()
        self.show(None)

    def show(self, name: str | None) -> None:
        """Changes since the last snapshot must have been claimed. None shows the state for other code."""
        wrote = False
        for (holder, key), versions in self.cells.items():
            content = versions.contents[name or self._shown_outside(versions)]
            now = self.snapshot.contents.get(holder)
            if now is None or not holder.matches(now.get(key, ABSENT), content):
                holder.write(key, content)
                wrote = True
        if wrote:
            self._look_again()

    def claim(self, name: str, is_apart: Callable[[Cell], bool]) -> None:
        """What has changed since the last snapshot is this dataset's, where `is_apart` says so."""
        changes, known = list(self.snapshot.changes()), self.snapshot.contents
        if not changes:
            return
        for change in changes:
            self._claim(name, change, is_apart)
        self._look_again()
        for holder in self.snapshot.contents.keys() - known.keys():
            # A metric that a step has made, under an attribute that all datasets share.
            if isinstance(holder, MetricState) and not any(map(is_apart, lineage(holder.parent))):
                self._claim(
                    name, CellChange((holder, WHOLE), holder.read_as_new(), holder.read()[WHOLE]), is_apart
                )

    def _claim(self, name: str, change: CellChange, is_apart: Callable[[Cell], bool]) -> None:
        cell, before, after = change
        if cell not in self.cells and not is_apart(cell):
            return
        names = self.snapshot.names_reaching([cell])
        if len(names) < 2 and any(isinstance(holder, Enclosed) for holder, _ in lineage(cell)):
            return  # a function that hands results to the script, with none beside it that reads them back
        if isinstance(before, Checksum) and len(self.names) > 1:
            problem = "is changed in place, and is too large to copy for each dataset"
            raise CfgkitError(problem, TELL_APART, key=path_of(cell))
        versions = self.cells.setdefault(cell, Versions(before, dict.fromkeys(self.names, before)))
        versions.contents[name] = after
        versions.writers.add(name)
        versions.mixed &= not is_blank(after)
        self.written |= names

    def share(self) -> None:
        """What has changed since the last snapshot was done once for all datasets."""
        changes = list(self.snapshot.changes())
        for change in changes:
            for cell in lineage(change.cell):
                if cell in self.cells:
                    self._share(cell, change)
        if changes:
            self._look_again()

    def _share(self, cell: Cell, change: CellChange) -> None:
        """`cell` is the one that has changed, or one under which that was found."""
        (holder, key), versions, is_itself = cell, self.cells[cell], cell == change.cell
        if not is_itself and (key is WHOLE or versions.agree(holder)):
            return  # no dataset has another object in place of the one that has changed
        now = change.after if is_itself else holder.read().get(key, ABSENT)
        is_reset = is_blank(now) or (is_itself and equal(now, versions.first))
        is_replaced = is_itself and holder.has_attributes and key in self._replaced_outside
        if is_reset or is_replaced or versions.agree(holder):
            versions.contents, versions.mixed = dict.fromkeys(self.names, now), False
        elif self.shows_sole_writers and len(versions.writers) == 1:
            versions.contents[self._shown_outside(versions)] = now
        elif isinstance(holder, Items) and holder.same(now[: len(change.before)], change.before):
            added = now[len(change.before) :]
            versions.contents = {name: [*own, *added] for name, own in versions.contents.items()}
        elif self._is_read(cell):
            versions.contents[self.home], versions.mixed = now, True
        else:  # such as a layer's cache
            versions.contents = dict.fromkeys(self.names, now)

    def check_carried(self) -> None:
        """Before a validation's first step: stop if what a dataset brings from the last one is in doubt."""
        for cell, versions in self.cells.items():
            if versions.agree(cell[0]) or cell[0] not in self.snapshot.contents:
                continue
            if versions.mixed:
                problem = "differs between the datasets, and code outside their hooks changes it too"
                raise CfgkitError(problem, f"use another attribute there, or {TELL_APART}", key=path_of(cell))
            if self._is_read(cell) and self._may_hide_a_reset(cell, versions):
                problem = f"is empty for {self.home}, so cfgkit cannot tell whether other code has reset it"
                raise CfgkitError(
                    problem, "reset it at the start or the end of validation", key=path_of(cell)
                )

    def _may_hide_a_reset(self, cell: Cell, versions: Versions) -> bool:
        name, outside = attributes_of(cell)[0], self._outside
        resets = name in outside.stored or (name in outside.loaded and outside.loaded & _RESETS)
        is_shown_blank = is_blank(versions.contents[self._shown_outside(versions)])
        return bool(resets) and is_shown_blank and not all(map(is_blank, versions.contents.values()))

    def differing(self) -> set[str]:
        """The module's own attributes under which the datasets differ now."""
        cells = [cell for cell, versions in self.cells.items() if not versions.agree(cell[0])]
        return self.snapshot.names_reaching(cells)

    def reset_for_all(self, metrics: Iterable[Any]) -> None:
        for metric in metrics:
            metric.reset()
            for part in metric.modules():
                self.cells.pop((MetricState(part, "", None), WHOLE), None)
        self.share()

    def end(self) -> None:
        """After a validation, keep only what the next one needs, since the copies hold memory."""

        def differs(holder: Holder, versions: Versions) -> bool:
            own = versions.contents[self.home]
            all_are_reset = is_blank(own) and all(equal(own, each) for each in versions.contents.values())
            return holder in self._reached and not all_are_reset and not versions.agree(holder)

        self.cells = {cell: versions for cell, versions in self.cells.items() if differs(cell[0], versions)}
        holders, self._reached = {holder for holder, _ in self.cells}, set()
        self.snapshot.contents = {
            holder: contents
            for holder, contents in self.snapshot.contents.items()
            if holder in holders or any(each in self.cells for each in lineage(holder.parent))
        }

    def _shown_outside(self, versions: Versions) -> str:
        is_sole = self.shows_sole_writers and len(versions.writers) == 1
        return next(iter(versions.writers)) if is_sole else self.home

    def _look_again(self) -> None:
        # What a dataset has put into an empty list is its alone, and may be thousands of tensors.
        collecting: set[Holder] = {
            holder for (holder, _), each in self.cells.items() if isinstance(holder, Items) and not each.first
        }
        self.snapshot = self._take_snapshot(collecting)
        self._reached.update(self.snapshot.contents)
