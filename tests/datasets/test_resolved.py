"""Sections that `instantiate` or OmegaConf resolves before they are expanded."""

import json
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import pytest
from omegaconf import OmegaConf
from omegaconf.errors import InterpolationResolutionError

from cfgkit import CfgkitError, expand_datasets, nemo
from cfgkit._compat.differences import instantiate, register_resolver
from cfgkit.datasets.expand import expand_with
from cfgkit.datasets.saving import plain_section
from cfgkit.datasets.values import readable_values
from cfgkit.plugin.resolvers import register_resolvers

TARGET = "_target_: builtins.dict"


@pytest.fixture(autouse=True)
def files_and_resolvers(project, monkeypatch):
    monkeypatch.chdir(project.write({"a.json": "", "b.json": ""}).root)
    register_resolvers()
    register_resolver("upper", lambda value: str(value).upper())
    register_resolver("count", iter(range(99)).__next__)
    yield
    OmegaConf.clear_resolver("upper")
    OmegaConf.clear_resolver("count")


def config(section, *, through_resolver=False):
    model = "'${cfgkit.datasets:ds}'" if through_resolver else f"{{{section}}}"
    outside = f"ds: {{{section}}}" if through_resolver else ""
    return OmegaConf.create(f"n: 4\nmodel: {{{TARGET}, validation_ds: {model}}}\n{outside}")


def resolved_in_place(root):
    OmegaConf.resolve(root)
    return root.model.validation_ds


def summary(section):
    datasets = expand_datasets(section)
    return [(name, readable_values(item)) for name, item in datasets], datasets.monitored


every_route = pytest.mark.parametrize(
    "route",
    [
        lambda root: instantiate(root.model, ["builtins.dict"])["validation_ds"],
        lambda root: instantiate(root.model, ["builtins.dict"], _convert_="all")["validation_ds"],
        resolved_in_place,
        lambda root: OmegaConf.to_container(root, resolve=True)["model"]["validation_ds"],
    ],
    ids=["instantiate", "convert", "resolve", "to_container"],
)
# Each with the value of `p` for each dataset.
RECOVERED = {
    "ds_item: s, s: [a, b-c], p: 'd/${.s}.csv', val_dl_idx: 1": ["d/a.csv", "d/b-c.csv"],
    "ds_item: s, s: [a], p: '${n}/${.s}/${.s}'": ["4/a/a"],
    "ds_item: s, s: {a: {k: 1}, b: {k: 2}}, p: 'd/${.s}'": ["d/a", "d/b"],
    "ds_item: [s, t], s: [a, b], t: [x, z], p: '${.s}-${.t}'": ["a-x", "b-z"],
    "ds_item: d.s, d: {s: [\"it's\", 'é \\1']}, p: 'x${.d.s}'": ["xit's", "xé \\1"],
    "p: 'd/${.s}', ds_item: s, s: [a, '${n}'], q: 'e/${.p}'": ["d/a", "d/4"],
    "ds_item: s, s: [a, {name: b, k: '${n}'}], k: 1, p: 'd/${.s}'": ["d/a", "d/b"],
    "ds_item: [a, b], name: [x, z], p: '${.name}/${.ds_item}'": ["x/a", "z/b"],
    "f: [a.json, b.json], p: 'cache/${.f}'": ["cache/a.json", "cache/b.json"],
    "ds_item: s, s: [a, b], p: \"['b', 'a'] ['a']\"": ["['b', 'a'] ['a']"] * 2,
    "ds_item: s, s: [a, b], p: 'd/${.s}', val_dl_idx: -1": ["d/['a', 'b']"],
}
LOST = {
    "ds_item: [0, 0.5], p: {q: ['snr${...ds_item}']}": [{"q": ["snr0"]}, {"q": ["snr0.5"]}],
    "ds_item: s, s: [a, b], p: '${.s}', val_dl_idx: b": ["a", "b"],
    "ds_item: s, s: [a, b], p: 'd/${upper:${.s}}'": ["d/A", "d/B"],
    "ds_item: s, s: [a, {name: b, k: 2}], k: 1, p: '${.k}'": [1, 2],
    "ds_item: s, s: [a, b], t: {a: 1, b: 2}, p: '${.t.${.s}}'": [1, 2],
    "f: [a.json, b.json], p: '${.f}'": ["a.json", "b.json"],
}


@every_route
@pytest.mark.parametrize("section", RECOVERED)
def test_the_printed_list_is_recovered(section, route):
    wanted = summary(config(section).model.validation_ds)
    assert [values["p"] for _, values in wanted[0]] == RECOVERED[section]
    assert summary(route(config(section))) == wanted


@every_route
@pytest.mark.parametrize("section", [each for each in LOST if ".t." not in each])
def test_the_resolver_keeps_the_other_forms(section, route):
    wanted = summary(config(section).model.validation_ds)
    assert [values["p"] for _, values in wanted[0]] == LOST[section]
    assert summary(route(config(section, through_resolver=True))) == wanted


@dataclass
class WithPath:
    ds_item: str = "s"
    s: list[str] = field(default_factory=lambda: ["a", "b"])
    p: Path = "d/${.s}.csv"


@every_route
def test_the_printed_list_is_recovered_in_a_field_of_the_type_path(route):
    root = config("")
    root.model.validation_ds = OmegaConf.structured(WithPath)
    assert [item.config.p for item in expand_datasets(route(root))] == [Path("d/a.csv"), Path("d/b.csv")]


def test_an_unresolved_section_keeps_its_text():
    section = "ds_item: s, s: [0], p: 'out[0]', q: '${.s}', r: \"['${.s}']\""
    [(_, item)] = expand_datasets(config(section).model.validation_ds)
    assert (item.p, item.q, item.r) == ("out[0]", 0, "['0']")


def test_the_expanded_section_is_plain_data_with_text_kept_as_text():
    root = config(r"ds_item: [a, b], p: '\${x}', m: '???', val_dl_idx: 1", through_resolver=True)
    data = json.loads(json.dumps(OmegaConf.to_container(root.model, resolve=True)["validation_ds"]))
    wanted = [(name, {"ds_item": name, "p": "${x}", "m": "???"}) for name in "ab"], 1
    assert summary(data) == summary(root.model.validation_ds) == wanted
    assert OmegaConf.is_missing(expand_datasets(data)[0].config, "m")
    with pytest.raises(CfgkitError, match="val_dl_idx: has no effect in a section that is already expanded"):
        expand_datasets({**data, "val_dl_idx": 0})
    with pytest.raises(CfgkitError, match="_recursive_: false"):
        expand_datasets({"cfgkit_datasets": [{"name": "a", "config": object()}]})


def test_each_dataset_gets_its_own_objects_through_the_resolver():
    root = config(f"ds_item: [a, b], o: {{{TARGET}, p: '${{..ds_item}}'}}", through_resolver=True)
    section = instantiate(root.model, ["builtins.dict"])["validation_ds"]
    assert [item.config.o for item in expand_datasets(section)] == [{"p": "a"}, {"p": "b"}]


def test_mistakes_with_the_resolver():
    with pytest.raises(InterpolationResolutionError, match=r"ds: .*(from itself|Recursive)"):
        OmegaConf.create({"ds": "${cfgkit.datasets:ds}"}).get("ds")
    root = OmegaConf.create(
        {"ds": {"ds_item": "s", "s": ["a"], "p": "${.s}"}, "use": "${cfgkit.datasets:ds}"}
    )
    with pytest.raises(InterpolationResolutionError, match=r"ds\.p: holds all of `s`"):
        OmegaConf.resolve(root)


def test_nemo_takes_an_expanded_section():
    class Model:
        _cfg = config("ds_item: [a, b], val_dl_idx: 1", through_resolver=True).model

        def setup_validation_data(self, config):
            self._validation_dl = config.ds_item

    nemo.resolve_validation_dataloaders(model := Model())
    assert (model._validation_dl, model._validation_names, model._val_dl_idx) == (["a", "b"], ["a_", "b_"], 1)


@every_route
@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("ds_item: s, s: [a, b], p: '${.s}'", r"p: holds all of `s`.*ds_item: \[s, p\].*cfgkit.datasets"),
        ("ds_item: [s], s: [a], d: {p: '${..s}'}", r"d\.p: holds all of `s`"),
        ("ds_item: s, s: [1, 2], p: '${.s}'", r"p: holds all of `s`.*write `ds_item: \[s\]`"),
        ("ds_item: s, s: {a: {k: 1}, b: {k: 2}}, p: '${.s}'", "p: holds all of `s`"),
        ("ds_item: s, s: [1, 2], p: 'fold${.s}'", r"p: holds \[1, 2\], which may be your own text"),
        ("ds_item: s, s: [1, 2], note: 'dims=[1, 2]'", r"note: holds \[1, 2\].*as in \[ 1,2\]"),
        ("ds_item: s, s: [a, b], p: 'd/${upper:${.s}}'", "p: a resolver was given the whole list"),
        ("f: [a.json, b.json], p: '${.f}'", "`f` and `p` each list paths"),
    ],
)
def test_outside_a_job_a_value_with_two_readings_stops(section, message, route):
    with pytest.raises(CfgkitError, match=message):
        expand_datasets(route(config(section)))


def test_equal_numbers_are_shared_where_ds_item_lists_the_keys():
    datasets = expand_datasets({"ds_item": ["folds"], "folds": [0, 1], "gpus": [0, 1]})
    assert [(item.config.folds, item.config.gpus) for item in datasets] == [(0, [0, 1]), (1, [0, 1])]


@every_route
@pytest.mark.parametrize("section", [*RECOVERED, *(each for each in LOST if ".t." not in each)])
def test_in_a_job_every_form_survives(section, route):
    wanted = summary(config(section).model.validation_ds)
    datasets = expand_with(route(config(section)), config(section))
    assert ([(name, readable_values(item)) for name, item in datasets], datasets.monitored) == wanted
    assert "${" not in "".join(OmegaConf.to_yaml(item.config) for item in datasets if "-1" not in section)


def test_in_a_job_what_the_app_has_changed_stays():
    text = "ds_item: s, s: [1, 2], p: '${.s}', q: 'f${.s}', n: '${n}', seed: '${count:}', note: 'dims=[3, 4]'"
    composed, root = config(text + ", own: 'x[3, 4]'"), config(text + ", own: 'x[3, 4]'")
    root.n, root.model.validation_ds.s = 9, [3, 4]
    section = resolved_in_place(root)
    found = [OmegaConf.to_container(item.config) for item in expand_with(section, composed)]
    same = {"ds_item": "s", "n": 9, "seed": section.seed, "note": "dims=[3, 4]", "own": "x[3, 4]"}
    assert found == [{**same, "s": each, "p": each, "q": f"f{each}"} for each in (3, 4)]


@pytest.mark.parametrize(("file", "is_shared"), [("${..s}.csv", False), ("${n}.csv", True)])
def test_in_a_job_an_object_for_all_datasets_stops_if_each_needs_its_own(file, is_shared):
    root = config(f"ds_item: s, s: [a, b], o: {{_target_: argparse.Namespace, file: '{file}'}}")
    section = instantiate(root.model, ["builtins.dict", "argparse.Namespace"])["validation_ds"]
    if is_shared:
        assert [item.config.o.file for item in expand_with(section, root)] == ["4.csv"] * 2
    else:
        with pytest.raises(CfgkitError, match=r"validation_ds\.o: differs between the datasets"):
            expand_with(section, root)


@pytest.mark.parametrize("section", [*RECOVERED, *LOST, r"ds_item: [a, b], p: '\${x}', m: '???', u: '${no}'"])
def test_a_saved_section_is_plain_and_expands_the_same(section):
    original = config(section).model.validation_ds
    saved = plain_section(original)
    assert summary(json.loads(json.dumps(saved))) == summary(original)
    assert ("cfgkit_datasets" in saved) == (section in LOST)


class Kind(Enum):
    WIDE = 1


@dataclass
class Typed:
    files: list[Path] = field(default_factory=lambda: [Path("a.json"), Path("absent.json")])
    kind: Kind = Kind.WIDE


def test_a_section_that_does_not_expand_here_is_still_saved():
    assert plain_section(Typed()) == {"files": ["a.json", "absent.json"], "kind": "WIDE"}
