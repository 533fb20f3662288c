import pytest

from tests.runs.tools import make_app


@pytest.fixture
def app(project):
    return make_app(project)
