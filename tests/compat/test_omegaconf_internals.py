"""Each shortcut through OmegaConf's private API gives what its public API gives."""

import copy
import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from cfgkit._compat import omegaconf_internals as internals
from cfgkit._compat.omegaconf_internals import resolvers_replaced

SCALARS = st.none() | st.integers() | st.sampled_from(["x", "???", "${a}", r"\${a}", b"b", 0.5])
KEYS = st.sampled_from(["a", "b", 1, 2.5])


@given(
    st.dictionaries(
        KEYS,
        st.recursive(
            SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
        ),
    )
)
def test_create(data):
    def shape(config):
        return [
            (internals.key_path(child), internals.root_of(child) is internals.root_of(config), shape(child))
            for _, child in internals.child_containers(config)
        ]

    fast, public = internals.create(data), OmegaConf.create(data)
    assert (OmegaConf.to_yaml(fast), shape(fast)) == (OmegaConf.to_yaml(public), shape(public))


@pytest.mark.parametrize(
    "text",
    [
        "# only a comment",
        "a: [1e-4, 2020-01-01, 50:25, no, '???', '${b}', {c: ~}]\nb: &b {d: 010}\nc: {<<: *b}",
        "a: !!python/object/apply:pathlib.Path [x]\nb: !!binary eA==\n1: one",
        "a: 1\na: 2",
        "a: ${",
        "~: 1",
        "1: a\n'1': b",
        "'1': b\n1: a",
        "a: !!set {x}",
    ],
)
def test_load(text):
    def outcome(load):
        try:
            return repr(OmegaConf.to_container(load()))
        except Exception as error:
            return type(error)

    assert outcome(lambda: internals.load(text)) == outcome(lambda: OmegaConf.load(io.StringIO(text)))


@pytest.fixture
def root():
    config = OmegaConf.create(
        {"n": 1, "alias": "${l.0.s.k}", "l": [{"s": {"k": "old", "via": "${alias}", "n": "${n}"}}]}
    )
    OmegaConf.set_readonly(config, True)
    return config


def test_places_and_flags(root):
    section = root.l[0].s
    assert (internals.key_path(section), internals.root_of(section) is root) == (("l", "0", "s"), True)
    assert (internals.flags_of(section), internals.flags_of(section, inherited=True)) == (
        {},
        {"readonly": True},
    )
    other = OmegaConf.create({"n": "${n}"})
    internals.stand_in_for(other, section)
    internals.set_flags(other, {"struct": True})
    assert (other.n, OmegaConf.is_struct(other)) == (1, True)


def test_node_at_and_clear_flag(root):
    assert internals.node_at(root, ("l", "0", "s")) is root.l[0].s
    assert [internals.node_at(root, path) for path in (("l", "1"), ("l", "x"), ("alias", "k"))] == [None] * 3
    assert internals.node_at(OmegaConf.create({1: {"a": 2}}), ("1",)) == {"a": 2}
    internals.clear_flag(root, "readonly")
    assert OmegaConf.is_readonly(root) is None


def test_a_copy_in_place(root):
    before = copy.deepcopy(root)
    item = internals.copy_in_place_of(root.l[0].s, root.l[0].s)
    internals.put(item, "k", "new")
    internals.discard(item, "n")
    assert OmegaConf.to_container(item, resolve=True) == {"k": "new", "via": "new"} and root == before
    assert internals.behind_view(internals.root_of(item)) is root
    assert b"cfgkit" not in pickle.dumps(item) and pickle.loads(pickle.dumps(item)).via == "new"


def test_replaced_resolvers_come_back_and_nothing_is_cached():
    config = OmegaConf.create({"a": "${unregistered:1,x}", "b": "${oc.decode:'2'}", "c": "${oc.select:b}"})
    with resolvers_replaced(lambda name: name == "oc.decode", lambda name, given: f"{name}{given}"):
        assert (config.a, config.b, config.c) == ("unregistered(1, 'x')", 2, "oc.select('b',)")
    assert config.c == 2 and not OmegaConf.has_resolver("unregistered")
