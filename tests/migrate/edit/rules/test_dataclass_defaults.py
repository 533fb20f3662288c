import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = A()', '@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = field(default_factory=A)', 0),
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = A(2)', '@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = field(default_factory=lambda: A(2))', 0),
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = field(default_factory=A)', None, 0),
        ('@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = None', None, 0),
        ('@dataclass\nclass A:\n    ONE = 1\n@dataclass\nclass B:\n    a: A = A.ONE', None, 0),
        ('from dataclasses import field as f\n@dataclass\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = f(default_factory=A)', None, 0),
        ('@dataclass(frozen=True)\nclass A:\n    n: int = 1\n@dataclass\nclass B:\n    a: A = A()', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(
        project, "dataclass-defaults", before, above="from dataclasses import dataclass, field"
    ) == (after or before, findings)


INNER = """
@dataclass
class A:
    n: int = 1
    @classmethod
    def two(cls): return cls(2)
class Presets:
    TWO = A(2)
def two(): return A(2)
def fresh(n): return field(default_factory=lambda: A(n))
"""


@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("a: A = A.two()", "B().a.n"),
        ("a: Optional[A] = two()", "B().a.n"),
        ("a: A = Presets.TWO", "B().a.n"),
        ("a: A = replace(A(), n=2)", "B().a.n"),
        ("a: A = fresh(2)", "B().a.n"),
        ("a: A = A(2)", "B.a.n"),
        ("field: str = 'x'\n    a: A = A(2)", "B().a.n"),
        ("@dataclass\n    class C:\n        n: int = 1\n    a: C = C(2)", "B().a.n"),
    ],
)
def test_the_edited_class_works(project, body, read):
    above = "from dataclasses import dataclass, field, replace\nfrom typing import Optional"
    before = f"{INNER.strip()}\n@dataclass\nclass B:\n    {body}\nresult = {read}"
    after, findings = outcome(project, "dataclass-defaults", before, above=above)
    exec(f"import dataclasses\n{above}\n{after}", names := {"__name__": __name__})
    assert (names["result"], findings) == (2, 0) and after != before
