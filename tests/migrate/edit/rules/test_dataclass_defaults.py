import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = A()', '@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = field(default_factory=A)', 0),
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = A(2)', '@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = field(default_factory=lambda: A(2))', 0),
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = field(default_factory=A)', None, 0),
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = None', None, 0),
        ('@dataclass(frozen=True)\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = A()', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(
        project, "dataclass-defaults", before, above="from dataclasses import dataclass, field"
    ) == (after or before, findings)
