from importlib import import_module

import pytest

from cfgkit._compat.private_names import UNCHANGED_PRIVATE_NAMES


@pytest.mark.parametrize("name", UNCHANGED_PRIVATE_NAMES)
def test_the_name_still_exists(name):
    module, _, function = name.rpartition(".")
    assert callable(getattr(import_module(module), function))
