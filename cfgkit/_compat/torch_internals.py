"""Every use of torch's private API. `tests/with_torch/test_checkpoints.py` pins each.

They only look at torch's allow-list. What is safe to build is decided by `torch.load` itself.
"""

import io
from importlib import import_module
from typing import Any


def _safe_loader() -> Any:
    return import_module("torch._weights_only_unpickler")


def allowed_by_user() -> dict[str, Any]:
    """What was passed to `torch.serialization.add_safe_globals`, by its full name."""
    return dict(_safe_loader()._get_user_allowed_globals())


def names_not_allowed(pickled: bytes) -> list[str]:
    """The classes and functions in a pickle that `weights_only=True` refuses."""
    loader = _safe_loader()
    names = loader.get_globals_in_pkl(io.BytesIO(pickled))
    return sorted(names - loader._get_allowed_globals().keys() - allowed_by_user().keys())
