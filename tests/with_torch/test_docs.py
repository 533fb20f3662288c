import pytest

from tests.test_docs import PAGES, needs_torch, run_page

pytest.importorskip("lightning")


@pytest.mark.parametrize("page", [page for page in PAGES if needs_torch(page)], ids=lambda page: page.name)
def test_examples(page, project):
    run_page(page, project)
