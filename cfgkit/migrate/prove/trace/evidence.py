"""What the original program was seen to do, for the rules that cannot tell from its source."""

import os
from collections.abc import Sequence
from pathlib import Path

from cfgkit.migrate.prove.trace.alignment import Alignment
from cfgkit.migrate.prove.trace.recording import TracedRun
from cfgkit.migrate.prove.trace.tracer.nodes import ELSEWHERE
from cfgkit.syntax.yaml_nodes import KeyPath


class OldEvidence:
    def __init__(self, root: Path, runs: Sequence[TracedRun]) -> None:
        self._root, self._alignment = root, Alignment(root, [])
        self._run = {self._statement(*place) for run in runs for place in run.lines}
        self._keys: dict[tuple[str, int], set[KeyPath]] = {}
        for run in runs:
            for use in run.uses:
                if use.kind in ("get", "set", "in", "is_missing") and use.reader == "project":
                    self._keys.setdefault(self._statement(*use.place), set()).add(use.path)
            for place in run.crowded:
                self._keys.setdefault(self._statement(*place), set()).add((ELSEWHERE,))

    def _statement(self, name: str, line: int) -> tuple[str, int]:
        passage = self._alignment.passage((name, line), is_new=False)
        return name, passage.line if passage else 0

    def _name(self, file: Path) -> str:
        return os.path.relpath(os.path.realpath(file), self._root)

    def keys_read(self, file: Path, first_line: int, last_line: int) -> frozenset[KeyPath]:
        """The keys that the statements on these lines read, wrote or tested for.

        Each step counts: `cfg.net.width` gives `("net",)` and `("net", "width")`. A key of a config that
        Hydra did not compose, such as a loaded one, starts with `ELSEWHERE`. Plain dicts are not seen.
        """
        name = self._name(file)
        statements = {self._statement(name, line) for line in range(first_line, last_line + 1)}
        return frozenset(path for statement in statements for path in self._keys.get(statement, ()))

    def ran(self, file: Path, line: int) -> bool:
        """Whether the statement on this line ran."""
        return self._statement(self._name(file), line) in self._run
