import pytest

from cfgkit import CfgkitError
from cfgkit.plumbing import limits
from cfgkit.syntax.files import read_text
from cfgkit.syntax.yaml_nodes import parse

LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)
ALIAS_TOWER = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "limit of 200,000 nodes"),
        ("a: " + "[" * 100_000, "nesting limit of 64"),
        (ALIAS_TOWER, "nesting limit of 64"),
        ("a: &a\n  b: *a\n", r"f.yaml:2: the alias \*a refers to itself"),
        ("a: *b\n", "has no anchor"),
        ("a: 1\n---\nb: 2\n", "f.yaml:2: a second YAML document"),
        ("a:\n  <<: 1\n", "merge only mappings"),
        ("a: \x00\n", "invalid YAML"),
    ],
    ids=range(8),
)
def test_refused_by_name(text, message):
    with pytest.raises(CfgkitError, match=message):
        parse(text, "f.yaml")


def test_file_size(tmp_path):
    (tmp_path / "f").write_bytes(b"#" * (limits.FILE_BYTES + 1))
    with pytest.raises(CfgkitError, match="file size limit of 4 MiB"):
        read_text(tmp_path / "f")
