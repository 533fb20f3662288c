"""Parsing a user's Python."""

import ast
import warnings


def parse_quietly(code: str) -> ast.Module:
    """Without Python's warnings about the user's code, such as an unknown escape in a string."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(code)
