"""The examples in the docs run. CONTRIBUTING.md says how blocks are read."""

import re
import shutil
from pathlib import Path

import pytest

from tests import doc_commands

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))


def needs_torch(page):
    examples = "".join(text for _, text in blocks(page)) if has_examples(page) else ""
    return bool(re.search(r"import (lightning|torch)|-m torch", examples))


def has_examples(page):
    return any(language in ("python", "console") for language, _ in blocks(page))


def run_page(page, project):
    """All in one process, so that a block sees the names and files of those above it."""
    steps = [
        "import pathlib as _pathlib, runpy as _runpy",
        f"_run_block = _runpy.run_path({doc_commands.__file__!r})['run_block']",
    ]
    for language, text in blocks(page):
        if named := re.match(r"(?:#|//) file: (.+)\n", text):
            steps.append(f"_path = _pathlib.Path({str(project.root / named[1])!r})")
            steps.append("_path.parent.mkdir(parents=True, exist_ok=True)")
            steps.append(f"_path.write_text({text[named.end() :]!r}, encoding='utf-8')")
        elif language == "python":
            steps.append(text)
        elif language == "console":
            steps.append(f"_run_block({text!r})")
    project.write({"_page.py": "\n".join(steps).encode()}).python("_page.py")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if has_examples(p) and not needs_torch(p)], ids=lambda p: p.name
)
def test_examples(page, project):
    run_page(page, project)


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [("a ... c\n", "a b c\n", True), ("a\n...\nd\n", "a\nb\nc\nd\n", True), ("a\n", "a\nb\n", False), ("", "a\n", False), ("a...\n", "a\nb\n", False)],
)  # fmt: skip
def test_the_wildcard(shown, printed, same):
    assert doc_commands.matches(shown, printed) == same


def test_links_lead_somewhere():
    for page in (*PAGES, ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"):
        for path, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                    page.name,
                    anchor,
                )


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == ["index.md"]


def test_the_readmes_diff_is_what_migrate_prints(project):
    shutil.copytree(ROOT / "examples" / "hydra_0_11", project.root / "examples" / "hydra_0_11")
    printed = project.cfgkit("migrate", "examples/hydra_0_11", code=1).stdout.splitlines()
    [shown] = [text.splitlines() for language, text in blocks(ROOT / "README.md") if language == "diff"]
    assert [line for line in shown if line not in printed] == []


def test_the_readmes_example(project):
    for folder in ("examples", "conf"):
        shutil.copytree(ROOT / folder, project.root / folder)
    [shown] = [text.splitlines() for language, text in blocks(ROOT / "README.md") if language == "yaml"]
    assert set(shown) <= set(project.read("conf/config.yaml").splitlines())
    run_page(ROOT / "README.md", project)
