"""Whether an expression can hold nothing but a config: a backward walk that meets nothing unknown."""

import ast

from cfgkit.migrate.read.python.bindings import Unknown
from cfgkit.migrate.read.python.flow.following import Flow
from cfgkit.migrate.read.python.graph import STARTED_BY_OTHERS, GuessedArgument, Step, Vertex
from cfgkit.migrate.read.python.module import Expression, Module, is_constant

_FOREIGN = Unknown("no config")


class Certainty:
    def __init__(self, flow: Flow, *, as_composed: bool = False) -> None:
        """With `as_composed`, it must be a section as Hydra made it: no lone value, copy or merge."""
        self._flow, self._as_composed = flow, as_composed
        self._known: dict[Vertex, bool] = {}

    def is_certain(self, module: Module, node: ast.expr) -> bool:
        start = Expression(module, node)
        seen: set[Vertex] = {start}
        pending = list(seen)
        while pending:
            where = pending.pop()
            if self._known.get(where) or (isinstance(where, Expression) and is_constant(where.node, None)):
                continue
            for source in [_FOREIGN] if where in self._known else self._sources(where):
                if isinstance(source, Unknown):
                    self._known[start] = self._known[where] = False
                    return False
                if source not in seen:
                    seen.add(source)
                    pending.append(source)
        self._known.update(dict.fromkeys(seen, True))
        return True

    def _sources(self, where: Vertex) -> list[Vertex | Unknown]:
        flow = self._flow
        if isinstance(where, GuessedArgument):
            return [edge.source for edge in flow.program.graph.into(where)]
        if not flow.origins.get(where, True) or (self._as_composed and not flow.held.get(where)):
            return [_FOREIGN]
        if isinstance(where, Expression) and where in flow.origins:
            return []
        # What is set on a config is one of its keys, and no attribute of an object.
        edges = [
            edge for edge in flow.program.graph.into(where) if not (edge.owner and flow.places(*edge.owner))
        ]
        if not isinstance(where, Expression):
            is_started = where in flow.origins or where in flow.constructor_arguments
            sources = [edge.source for edge in edges if not (is_started and edge.source == STARTED_BY_OTHERS)]
            return [*sources, *flow.constructor_arguments.get(where, ())] or (
                [] if is_started else [_FOREIGN]
            )
        configs = [edge for edge in edges if edge.step is not Step.SAME and flow.held.get(edge.source)]  # type: ignore[arg-type]
        is_part = any(edge.step is Step.PART for edge in configs)
        if configs and not is_part:
            return [_FOREIGN] if self._as_composed else [edge.source for edge in configs]
        if is_part:
            return [edge.source for edge in edges if isinstance(edge.source, Expression)]
        is_a_key = isinstance(where.node, ast.Call) and any(edge.step is Step.PART for edge in edges)
        return [edge.source for edge in edges if edge.step is Step.SAME and not is_a_key] or [_FOREIGN]
