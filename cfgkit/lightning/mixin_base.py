"""Telling whether an object has the mixin, without importing it."""

from typing import Any


class HasDatasets:
    """The base of `DatasetsMixin`, by which the modules that it imports can recognise it."""


def uses_mixin(owner: Any) -> bool:
    return isinstance(owner, HasDatasets)
