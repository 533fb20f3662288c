import pytest

from tests.legacy.tools import Rules

rules = Rules("objects")
OLD = "m:\n  cls: a.B\n  params:\n    x: 1\n  tag: t\n"
NEW = "m:\n  _target_: a.B\n  x: 1\nm_meta:\n  tag: t\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("r: ${m.params.x}\n", "r: ${m.x}\n"),
        ("r: 'a/${m.tag}_${m.cls}'\n", "r: 'a/${m_meta.tag}_${m._target_}'\n"),
        ('r: "\\t${m.params.x}"\n', 'r: "\\t${m.x}"\n'),
        ("r: >\n  a ${m.params.x}\n  b ${m.params.x}\n", "r: >\n  a ${m.x}\n  b ${m.x}\n"),
        ("a: ${m}\nr: ${a.params.x} ${a.tag}\n", "a: ${m}\na_meta: ${m_meta}\nr: ${a.x} ${a_meta.tag}\n"),
        ("o:\n  params: {x: 1}\nr: ${o.params.x}\n", "o:\n  params: {x: 1}\nr: ${o.params.x}\n"),
        ("r: m.params.x  # ${m.params.x}\n", "r: m.params.x  # ${m.params.x}\n"),
    ],
)
def test_forms(before, after):
    rules.change(OLD + before, NEW + after)


def test_an_alias_among_arguments_leads_straight_to_the_meta_keys():
    rules.change(
        OLD + "o:\n  cls: a.O\n  params:\n    p: ${m}\nr: ${o.params.p.tag} ${o.params.p.params.x}\n",
        NEW + "o:\n  _target_: a.O\n  _recursive_: false\n  p: ${m}\nr: ${m_meta.tag} ${o.p.x}\n",
    )


def test_a_reference_to_all_of_params():
    rules.change(OLD + "r: ${m.params}\n", NEW + 'r: {x: "${m.x}"}\n', [("config.yaml:6", "is gone")])


def test_a_key_that_moves_in_only_some_options():
    rules.change(
        {"config.yaml": "defaults:\n  - g: a\nr: ${m.tag}\n", "g/a.yaml": OLD, "g/b.yaml": "m:\n  tag: u\n"},
        {
            "config.yaml": "defaults:\n  - g: a\nr: ${oc.select:m_meta.tag,${oc.select:m.tag}}\n",
            "g/a.yaml": NEW,
        },
        [("config.yaml:3", "some options")],
    )


def test_keys_that_the_directory_name_excludes():
    hydra = "hydra: {job: {config: {override_dirname: {exclude_keys: [seed, %s]}}}}\n"
    rules.change(OLD + hydra % "m.params.x, 'm.tag'", NEW + hydra % "m.x, 'm_meta.tag'")
