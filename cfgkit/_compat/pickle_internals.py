"""The one use of pickle's private API. `tests/compat/test_pickle_internals.py` pins it."""

import pickle
from typing import Any


class NamingPickler(pickle._Pickler):
    """Can write the name of a class that is not importable here, which `pickle.Pickler` refuses."""

    def name_for(self, value: Any) -> tuple[str, str] | None:
        """The module and the name to write for a class or function. None writes its own."""
        return None

    def save_global(self, obj: Any, name: str | None = None) -> None:
        pickler: Any = super()
        if (names := self.name_for(obj)) is None:
            pickler.save_global(obj, name)
        else:
            vars(self)["write"](pickle.GLOBAL + f"{names[0]}\n{names[1]}\n".encode())
            pickler.memoize(obj)
