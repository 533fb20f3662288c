import pytest
from omegaconf import OmegaConf

import cfgkit


@pytest.fixture
def load(project):
    """Write the files, and load the first as plain, resolved data."""

    def load(files, *arguments, **options):
        config = cfgkit.load(project.write(files).root / next(iter(files)), *arguments, **options)
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)

    return load
