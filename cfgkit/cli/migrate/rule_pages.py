"""`--list-rules` and `--explain`."""

import json
import re
import textwrap
from pathlib import Path

import cfgkit
from cfgkit.errors import CfgkitError
from cfgkit.migrate.edit.rule_choice import all_rules
from cfgkit.releases import Era, Release

_PAGES = ("rules.md", "code-rules.md", "findings.md")


def print_rules(form: str) -> None:
    rules = all_rules()
    if form == "json":
        described = [
            {
                "name": rule.name,
                "summary": rule.summary,
                "dialects": [release.dialect for release in Release if rule.concerns(Era(release, True))],
                "part_of": rule.part_of,
                "changed_in": str(rule.changed_in or max(Release)),
                "upstream": rule.upstream,
            }
            for rule in rules
        ]
        print(json.dumps(described, indent=2))
        return
    for rule in rules:
        tie = "" if rule.part_of == rule.name else f"; part of {rule.part_of}"
        print(f"{rule.name} (changed in Hydra {rule.changed_in or max(Release)}{tie})")
        print(textwrap.fill(rule.summary, 79, initial_indent="    ", subsequent_indent="    "))


def sections() -> dict[str, str]:
    package = Path(cfgkit.__file__).parent
    # The wheel carries the pages inside the package; a checkout has them beside it.
    folder = package / "docs" if (package / "docs").is_dir() else package.parent / "docs"
    texts = ((folder / page).read_text(encoding="utf-8") for page in _PAGES)
    return dict(each for text in texts for each in re.findall(r"(?ms)^### (\S+)\n(.*?)(?=^##+ |\Z)", text))


def explain(name: str) -> None:
    section = sections().get(name)
    if section is None:
        raise CfgkitError(f"there is no rule `{name}`", "see cfgkit migrate --list-rules")
    without_page_links = re.sub(r"\[([^\]]*)\]\((?!https:)[^)]*\)", r"\1", section)
    print(name, re.sub(r"\[([^\]]*)\]\((https:[^)]*)\)", r"\1: \2", without_page_links).rstrip(), sep="\n")
