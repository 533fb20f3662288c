import pytest

from tests.test_docs import PAGES, needs_torch, run_page

pytest.importorskip("lightning")
# That page is a diff, which test_lightning_project.py applies before it runs the commands.
WHOLE_PAGES = [page for page in PAGES if needs_torch(page) and page.name != "lightning-project.md"]


@pytest.mark.parametrize("page", WHOLE_PAGES, ids=lambda page: page.name)
def test_examples(page, project):
    run_page(page, project)
