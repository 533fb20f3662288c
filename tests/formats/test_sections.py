import pytest
from omegaconf import OmegaConf

from cfgkit.formats.sections import without_its_root

ROOT = {"n": 2, "text": "a,b", "alias": "${text}", "home": "${oc.env:HOME}", "other": {"k": "${s.own}"}}


def section_with(value):
    return OmegaConf.create({**ROOT, "loop": "x${loop}", "s": {"own": 1, "value": value}}).s


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("${s.own}", "${new.own}"),
        ("${.own}", "${new.own}"),
        ("${..n}", 2),
        ("${alias}/${n}", "a,b/2"),
        ("${home}/x", "${oc.env:HOME}/x"),
        ("${other}", {"k": "${new.own}"}),
        ("${oc.env:NO_SUCH_VARIABLE,${n}}", "${oc.env:NO_SUCH_VARIABLE,2}"),
        (r"\${n}", r"\${n}"),
    ],
)
def test_a_moved_section_means_the_same(value, written):
    section = section_with(value)
    moved, findings = without_its_root(section, ("new",))
    assert (OmegaConf.to_container(moved)["value"], findings) == (written, [])
    elsewhere = OmegaConf.create({"n": -1, "new": OmegaConf.to_container(moved)})
    assert OmegaConf.to_container(elsewhere.new, resolve=True) == OmegaConf.to_container(
        section, resolve=True
    )


@pytest.mark.parametrize(
    "value", ["${absent}", "${loop}", "${oc.select:n}", "${other.${text}}", "${oc.env:X,${text}}"]
)
def test_what_cannot_be_moved_is_reported(value):
    moved, [finding] = without_its_root(section_with(value))
    assert (OmegaConf.to_container(moved)["value"], finding.key) == (value, "value")
