"""Values that the original loaders read as Python."""

import ast
import warnings
from typing import Any


def python_literal(text: str) -> Any:
    """Raises ValueError for anything but a literal. Nothing is run."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as for an unknown escape
            return ast.literal_eval(text.strip())
    except (TypeError, SyntaxError, RecursionError, MemoryError, OverflowError) as error:
        raise ValueError(text) from error
