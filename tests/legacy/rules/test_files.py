"""yml-files, duplicate-keys, number-keys, node-limit, missing-values and merged-aliases."""

from tests.legacy.tools import Rules, convert


def test_yml_is_renamed_unless_the_name_is_taken(tmp_path):
    (tmp_path / "b.yaml").touch()
    conversions = convert({"a.yml": "", "b.yml": ""}, only=["yml-files"], root=tmp_path)
    assert [(c.name, len(c.findings)) for c in conversions.values()] == [("a.yaml", 0), ("b.yml", 1)]


def test_a_yml_file_that_the_app_may_open_keeps_its_name():
    files = {"config.yml": "a: 1\n", "local.yml": "a: 2\n", "labels.yml": "cat: 0\n"}
    conversions = convert(files, only=["yml-files"], primary=("config.yml",)).values()
    assert [(c.name, len(c.findings)) for c in conversions] == [
        ("config.yaml", 0),
        ("local.yml", 1),
        ("labels.yml", 0),
    ]


def test_a_number_beside_its_text():
    rules = Rules("number-keys", "duplicate-keys")
    rules.leave("a:\n  1: x\n  '1': y\n", [("config.yaml:3", "in quotes")], dialect="hydra-0.11")
    rules.leave("a: {1: x, '2': y}\n")


def test_duplicate_keys():
    text, reports = "a:\n  x: 1\nb: 2\na: 3\n", [("config.yaml:1", "again on line 4")]
    Rules("duplicate-keys").change(text, "# a:\n#   x: 1\nb: 2\na: 3\n", reports, dialect="hydra-0.11")
    Rules("duplicate-keys").leave(text, reports)
    Rules("duplicate-keys").leave("a: &a {x: 1}\nb:\n  <<: *a\n  x: 2\n")


def test_node_limit():
    text = "a: &a [" + "0, " * 99 + "0]\nb: [{}]\n"
    Rules("node-limit").leave(text.format("*a, " * 99), [("config.yaml:1", "10,000")])
    Rules("node-limit").leave(text.format("*a, " * 90))
    nested = "a: &a [" + "0, " * 9 + "0]\nb: &b [" + "*a, " * 20 + "]\nc: [" + "*b, " * 20 + "]\n"
    Rules("node-limit").leave(nested, [("config.yaml:1", "100 times")])


def test_a_missing_value_that_used_to_erase():
    files = {
        "config.yaml": "defaults:\n  - g: a\n  - h: a\nx: 1\n",
        "g/a.yaml": "y: ???\nx: ???\n",
        "h/a.yaml": "y: 1\n",
    }
    Rules("missing-values").leave(files, [("g/a.yaml:2", "mandatory again")])


def test_a_mapping_over_an_alias():
    files = {
        "config.yaml": "defaults:\n  - g: a\nd: {x: 1}\ne: ${d}\n",
        "g/a.yaml": "e: {y: 2}\n",
        "g/b.yaml": "e: {x: 2}\n",
    }
    Rules("merged-aliases").leave(files, [("g/a.yaml:1", "today adds to it")], dialect="hydra-0.11")
    Rules("merged-aliases").leave(files)
