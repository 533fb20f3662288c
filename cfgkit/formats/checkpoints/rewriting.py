"""Write stand-ins back as the pickle that they came from, but without the configs."""

import copyreg
import io
from collections.abc import Callable
from typing import Any

from cfgkit._compat.pickle_internals import NamingPickler
from cfgkit.formats.checkpoints import layouts
from cfgkit.formats.checkpoints.stand_ins import StandIn, StoredElsewhere, is_stand_in_class

_PROTOCOL = 2  # the only one that torch's safe loader reads


def rewritten(value: Any, call_for_config: Callable[[StandIn], tuple[Any, ...]]) -> bytes:
    """`call_for_config` gives the function and the arguments to write in place of a config."""
    stream = io.BytesIO()
    _Rewriter(stream, call_for_config).dump(value)
    return stream.getvalue()


class _Rewriter(NamingPickler):
    def __init__(self, stream: io.BytesIO, call_for_config: Callable[[StandIn], tuple[Any, ...]]) -> None:
        super().__init__(stream, _PROTOCOL)
        self._call_for_config = call_for_config

    def name_for(self, value: Any) -> tuple[str, str] | None:
        return (value.module, value.qualified_name) if is_stand_in_class(value) else None

    def persistent_id(self, value: Any, /) -> Any:
        return value.args[0] if isinstance(value, StoredElsewhere) else None

    def reducer_override(self, value: Any, /) -> Any:
        if layouts.is_config(value):
            return self._call_for_config(value)
        if not isinstance(value, StandIn):
            return NotImplemented
        new: Any = vars(copyreg)["__newobj__"]
        call = (type(value), value.args) if value.was_called else (new, (type(value), *value.args))
        return (*call, value.state, iter(value.appended), iter(value.assigned))
