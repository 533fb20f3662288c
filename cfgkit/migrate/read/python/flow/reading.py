"""What reading the source shows about a program's configs, with what a run has added."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from cfgkit.migrate.prove.trace.tracer.nodes import ELSEWHERE
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.apps import App
from cfgkit.migrate.read.python.flow.certainty import Certainty
from cfgkit.migrate.read.python.flow.chains import KeyChain, chain_from, config_chains
from cfgkit.migrate.read.python.flow.exits import Exit
from cfgkit.migrate.read.python.flow.following import Flow
from cfgkit.migrate.read.python.flow.places import ConfigPlace, Shapes
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.steps import ANY
from cfgkit.syntax.yaml_nodes import KeyPath

# For a file and a range of its lines: the whole key paths that the old program read there.
KeysRead = Callable[[Path, int, int], frozenset[KeyPath]]


class Reading:
    def __init__(self, program: Program, apps: Sequence[App], configs: Mapping[Path, Configs]) -> None:
        self.shapes = Shapes(configs)
        self.flow = Flow(program, apps, self.shapes)
        self.is_certain = Certainty(self.flow).is_certain
        self.is_as_composed = Certainty(self.flow, as_composed=True).is_certain
        self.keys_read: KeysRead | None = None

    @cached_property
    def chains(self) -> list[KeyChain]:
        return sorted(config_chains(self.flow), key=lambda c: (c.module.path, c.end.lineno, c.end.col_offset))

    def exits(self) -> Iterator[tuple[Module, ast.expr, Exit, set[ConfigPlace]]]:
        for (module, node), how in self.flow.exits.items():
            yield module, node, how, self.flow.places(module, node)

    def seen_in_run(self, chain: KeyChain) -> KeyChain | None:
        """The chain with the places that the old run saw it read, if it saw any."""
        lines = chain.base.lineno, chain.end.end_lineno or chain.end.lineno
        read = self.keys_read(chain.module.path, *lines) if self.keys_read else frozenset()
        # The first steps may be attributes of an ordinary object, as in `job.spec.name`.
        for skipped in range(len(chain.keys)):
            keys = chain.keys[skipped:]
            starts = {path[: -len(keys)] for path in read if _ends_with(path, keys)}
            if any(start[:1] == (ELSEWHERE,) for start in starts):
                return None  # it also read a config that Hydra did not compose
            places = {ConfigPlace(folder, None, start) for folder in self.shapes.configs for start in starts}
            if known := frozenset(place for place in places if self.shapes.nodes(place)):
                return chain_from(chain.module, (chain.base, *chain.steps)[skipped], known)
        return None


def _ends_with(path: KeyPath, keys: KeyPath) -> bool:
    return len(path) >= len(keys) and all(k in (ANY, p) for k, p in zip(keys[::-1], path[::-1], strict=False))
