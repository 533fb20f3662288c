import copy
import pickle
from dataclasses import dataclass, field

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, CfgkitWarning, expand_datasets
from cfgkit._compat.differences import instantiate
from cfgkit.datasets.expanded import to_data
from cfgkit.plugin.resolvers import register_resolvers


@pytest.fixture(autouse=True)
def files(project, monkeypatch):
    names = ["a.json", "b.json", "en/dev.json", "de/dev.json", "dev-clean_manifest.json", "test/x", "1/x"]
    monkeypatch.chdir(project.write(dict.fromkeys(names, "")).root)


def expand(text):
    return expand_datasets(OmegaConf.create(f"model: {{validation_ds: {{{text}}}}}").model.validation_ds)


@pytest.mark.parametrize(
    ("text", "names", "key", "values"),
    [
        ("ds_item: splits, splits: [a, b]", ["a", "b"], "splits", ["a", "b"]),
        ("ds_item: splits, splits: [a]", ["a"], "splits", ["a"]),
        ("ds_item: splits, splits: a", ["a"], "splits", ["a"]),
        ("ds_item: splits, splits: [test, dev]", ["test", "dev"], "splits", ["test", "dev"]),
        ("ds_item: snr, snr: [0, 0.5]", ["0", "0.5"], "snr", [0, 0.5]),
        ("ds_item: [a, b]", ["a", "b"], "ds_item", ["a", "b"]),
        ("ds_item: snr, snr: [-5, 0, 5, -0.5]", ["minus_5", "0", "5", "minus_0.5"], "snr", [-5, 0, 5, -0.5]),
        ("ds_item: s, k: 1, s: {w: {k: 2}, c-d: {}, off_: null}", ["w", "c-d"], "k", [2, 1]),
        ("ds_item: s, s: {w: {name: x}, c: {name: x}}", ["w", "c"], "name", ["x", "x"]),
        ("ds_item: {w: {k: 2}}", ["w"], "ds_item", ["w"]),
        ("ds_item: s, k: 1, s: {name: long, k: 4}", ["long"], "k", [4]),
        ("ds_item: s, aug: {r: 1}, s: {aug: {r: 2}}", ["default"], "aug", [{"r": 2}]),
        ("ds_item: [s, t], s: [a.json, b.json], t: [x, z]", ["a", "b"], "t", ["x", "z"]),
        ("ds_item: [s, d.t], s: [en, en], d: {t: [de, fr]}", ["de", "fr"], "s", ["en", "en"]),
        ("ds_item: [s], s: [a, b], t: [x.ref, z.ref]", ["a", "b"], "t", [["x.ref", "z.ref"]] * 2),
        ("ds_item: s, s: [a, b], t: [x.ref], u: [cat, dog]", ["a", "b"], "t", [["x.ref"]] * 2),
        ("ds_item: [s, t], s: [1], t: [2], p: '${.${.ds_item}}'", ["s", "t"], "p", [[1], [2]]),
        ("ds_item: [dev, big], big: true", ["dev", "big"], "big", [True, True]),
        ("ds_item: s, name: mnli, s: [a, {name: b}]", ["a", "b"], "name", ["mnli", "mnli"]),
        (
            "ds_item: [{name: a, min_len: 1, size_y: 2, k2: 3}], max_len: 9, size_x: 1, k1: 0",
            ["a"],
            "min_len",
            [1],
        ),
        ("splits: [a, b], val_dl_idx: -1", ["default"], "splits", [["a", "b"]]),
        ("split: [0.8, 0.2], splits: [a]", ["default"], "splits", [["a"]]),
        (
            "data: {_target_: A, path: p}, sampler: {_target_: B, n: 1}",
            ["default"],
            "sampler",
            [{"_target_": "B", "n": 1}],
        ),
        ("ds_item: a", ["a"], "ds_item", ["a"]),
        ("ds_item: dev, devices: [0, 1], val_dl_idx: dev", ["dev"], "ds_item", ["dev"]),
        ("ds_item: [split], splits: [a, b]", ["split"], "ds_item", ["split"]),
        ("ds_item: mean, means: [1], p: 'd/${.ds_item}'", ["mean"], "p", ["d/mean"]),
        ("ds_item: name, name: [a, b]", ["a", "b"], "name", ["a", "b"]),
        ("ds_item: d.s, d: {s: [a, b]}", ["a", "b"], "d", [{"s": "a"}, {"s": "b"}]),
        ("f: [a.json, b.json], v: en/dev.json", ["a", "b"], "f", ["a.json", "b.json"]),
        ("f: [a.json, b.json], g: '${.f}'", ["a", "b"], "g", ["a.json", "b.json"]),
        ("f: [a.json, b.json], name: [x, y]", ["x", "y"], "name", ["x", "y"]),
        ("f: [a.json, {name: x, f: b.json}]", ["a", "x"], "f", ["a.json", "b.json"]),
        ("f: [[a.json, b.json], [b.json]]", ["a", "b"], "f", [["a.json", "b.json"], ["b.json"]]),
        ("f: ['s3://b/x.tar', 'gs://b/y'], n: 1", ["x", "y"], "n", [1, 1]),
        ("f: [en/dev.json, de/dev.json], n: 1", ["en_dev", "de_dev"], "n", [1, 1]),
        ("mode: test, f: dev-clean_manifest.json, g: a.json", ["dev_clean"], "mode", ["test"]),
        ("a: [], b: '', c: ., d: 1, e: '???', f: [1], g: ['', .], h: '${no}'", ["default"], "d", [1]),
        ("labels: [yes_, no_, test, /], name: words", ["words"], "name", ["words"]),
        ("f: [a.json, b.json], g: [a.json], val_dl_idx: -1", ["a"], "f", [["a.json", "b.json"]]),
    ],
)
def test_what_is_looped_over(text, names, key, values):
    datasets = expand(text)
    assert [item.name for item in datasets] == names
    assert [item.config[key] for item in datasets] == values
    assert datasets.monitored == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f: [a.json], g: [b.json]", "validation_ds: `f` and `g` each list paths.*ds_item: \\[f, g\\]"),
        ("f: [a.json, c.json]", r"model.validation_ds.f: 'c.json' does not exist"),
        ("f: [en/dve.json]", "'en/dve.json' does not exist"),
        ("ds_item: f, f: [a.json, c.json]", "'c.json' does not exist"),
        ("f: [a.json, '${no}']", r"f\.1: does not resolve"),
        ("ds_item: s, s: '${.s}'", r"\.s: does not resolve"),
        ("ds_item: s, s: '???'", r"\.s: is still \?\?\?"),
        ("ds_item: split, splits: [a, b], split_at: [1]", r"\.ds_item: 'split' .*meant `splits`; write"),
        ("ds_item: Slpits, splits: [a, b]", "meant `splits`"),
        ("ds_item: splits, data: {splits: [a, b]}", r"meant `data\.splits`"),
        ("ds_item: dta.splits, data: {splits: [a, b]}", r"meant `data\.splits`"),
        ("ds_item: s, s: []", "lists no dataset"),
        ("ds_item: s, s: {a: null}", "lists no dataset"),
        ("ds_item: s, s: {a: {k: 1}, b: '???'}", r"s\.b: is still \?\?\?"),
        ("ds_item: s, s: {a: {k: 1}, b: {k: 2}, k: 3}", "`a` may be a dataset's name, but `k` is a setting"),
        ("ds_item: [s, t], s: [a, b], t: [x]", "`s` has 2 and `t` has 1"),
        ("ds_item: [s, t], s: [a, b], t: x", "`t` holds no list"),
        ("ds_item: [src, trg], src: [a, b], tgt: [x, z]", "'trg' is no key"),
        ("splits: [a, b]", "add `ds_item: splits` for one each, or `val_dl_idx: -1`"),
        ("split: [a, b], f: a.json", "add `ds_item: split`"),
        (
            "w: {path: p, n: 1}, c: {path: q}",
            "`w` and `c` may be one dataset each.*ds_item: sets.*val_dl_idx: -1",
        ),
        (
            "ds_item: s, s: [a, b], t: [x.ref, z.ref]",
            r"t: lists as many files.*ds_item: \[s, t\].*ds_item: \[s\]",
        ),
        ("ds_item: d.s, d: {s: [a, b], t: [x.ref, z.ref]}", r"ds_item: \[d.s, d.t\]"),
        ("ds_item: snr, snr: [-5, 5], val_dl_idx: -5", "write minus_5 for that dataset"),
        ("ds_item: [{name: a, batchsize: 4}], batch_size: 1", r"ds_item\.0\.batchsize: .*meant `batch_size`"),
        ("ds_item: s, s: {a: {aug: {shufle: true}}}, aug: {shuffle: false}", "meant `shuffle`"),
        ("ds_item: [a, b], val_dl_idx: {a: 1}", "has no weight for b"),
        ("ds_item: [a, b], val_dl_idx: {a: 1, c: 1}", r"val_dl_idx\.c: names no further dataset"),
        ("ds_item: [a, b], val_dl_idx: {a: 1, b: -1}", "-1 is no weight"),
        ("ds_item: [a, b], val_dl_idx: {a: 0, b: 0}", "only weights of 0"),
        ("ds_item: [a, null]", "has an empty entry"),
        ("ds_item: [a, b], name: [x]", "has 1 name for 2 datasets"),
        ("ds_item: [a, b], name: [x, x]", "two datasets are named 'x'"),
        ("ds_item: [a, b], name: [x, '']", "cannot name a dataset"),
        ("ds_item: [a, b], val_dl_idx: 2", "val_dl_idx: 2 picks no dataset.*0 to 1.*a, b"),
        ("ds_item: [a, b], test_dl_idx: c", "test_dl_idx: 'c' picks no dataset"),
        ("ds_item: [a, b], val_dl_idx: true", "True picks no dataset"),
        ("ds_item: [{name: a, val_dl_idx: 0}]", "move it to the section"),
        ("ds_item: [{name: a, x: [1]}], x: {y: 1}", "does not fit the section"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(CfgkitError, match=message):
        expand(text)


def test_a_ds_item_like_a_key_with_one_value():
    with pytest.warns(CfgkitWarning, match="meant `splits`"):
        assert expand("ds_item: split, splits: a").names == ["split"]


@pytest.mark.parametrize(
    "choice", ["val_dl_idx: 1", "test_dl_idx: b_c", "val_dl_idx: b-c", "val_dl_idx: '1'"]
)
def test_the_monitored_dataset(choice):
    datasets = expand(f"ds_item: [a, b-c], {choice}")
    assert datasets.monitored == 1
    assert [list(item.config) for item in datasets] == [["ds_item"]] * 2


ROOT = """
size: 4
shared: {rate: 1, cache: 'cache/${model.validation_ds.splits}'}
model:
  tag: m
  validation_ds:
    ds_item: splits
    val_dl_idx: 0
    splits:
      - a
      - {name: b, size: '${.....size}', aug: {rate: 2}, deep: {y: '${..name}'}}
    relative: data/${.splits}.csv
    absolute: ${model.validation_ds.splits}
    indirect: ${shared.cache}
    selected: ${oc.select:model.validation_ds.splits}
    tag: ${..tag}
    size: ${size}
    aug: ${shared}
    deep: {x: 1}
"""


@pytest.mark.parametrize("locked", [False, True])
def test_references_see_the_item_and_the_input_is_untouched(locked):
    root = OmegaConf.create(ROOT)
    OmegaConf.set_struct(root, locked)
    OmegaConf.set_readonly(root, locked)
    datasets = expand_datasets(root.model.validation_ds)
    for name, item in datasets:
        built = item if locked else instantiate(item, [])
        for config in (item, pickle.loads(pickle.dumps(item)), copy.deepcopy(item), built):
            assert (config.relative, config.indirect) == (f"data/{name}.csv", f"cache/{name}")
            assert (config.absolute, config.selected, config.tag, config.size) == (name, name, "m", 4)
        assert OmegaConf.is_struct(item) == OmegaConf.is_readonly(item) == locked
        assert b"cfgkit" not in pickle.dumps(item)
    assert [item.config.aug.rate for item in datasets] == [1, 2]
    assert datasets[1].config.deep == {"x": 1, "y": "b"}
    assert OmegaConf.to_container(root) == OmegaConf.to_container(OmegaConf.create(ROOT))


def test_items_are_independent_and_follow_the_root():
    root = OmegaConf.create(ROOT)
    first, second = (item.config for item in expand_datasets(root.model.validation_ds))
    first.deep.x = first.aug.rate = 9
    first.splits = "c"
    assert (first.absolute, first.size, second.deep.x) == ("c", 4, 1)
    assert (root.model.validation_ds.deep.x, root.shared.rate) == (1, 1)
    root.size = 8
    assert first.size == 8


@dataclass(frozen=True)
class Typed:
    ds_item: str = "splits"
    splits: list[str] = field(default_factory=lambda: ["a", "b"])
    size: int = "${oc.decode:'\"3\"'}"
    val_dl_idx: int = 1


def test_dataclasses_dicts_and_sections_in_lists():
    datasets = expand_datasets(Typed())
    assert [(item.config.splits, item.config.size) for item in datasets] == [("a", 3), ("b", 3)]
    assert expand_datasets({"ds_item": ["a", r"\${b}"]})[1].config.ds_item == "${b}"
    root = OmegaConf.create({"tasks": [0, {"ds_item": ["a", "b"], "x": "${tasks.1.ds_item}"}]})
    assert [item.config.x for item in expand_datasets(root.tasks[1])] == ["a", "b"]
    with pytest.raises(CfgkitError, match="must be a mapping, not NoneType"):
        expand_datasets(None)


def test_the_resolver_works_even_inside_its_section():
    register_resolvers()
    names = "${cfgkit.dataset_names:ds}"
    root = OmegaConf.create({"ds": {"f": ["a.json", "b.json"], "all": names}, "names": names})
    assert root.names == ["a", "b"]
    assert [list(item.config.all) for item in expand_datasets(root.ds)] == [["a", "b"]] * 2


def test_a_number_that_is_also_a_name_is_a_position_and_warns():
    with pytest.warns(CfgkitWarning, match="1 is taken as a position, which is the dataset '0'.*write 0"):
        assert expand("ds_item: snr, snr: [1, 0], val_dl_idx: 1").monitored == 1
    assert expand("ds_item: snr, snr: [1, 0], val_dl_idx: '1'").monitored == 0


def test_a_pattern_gives_its_files_in_order_and_no_match_stops():
    register_resolvers()
    datasets = expand("""f: "${cfgkit.glob:'**/dev.json'}" """)
    assert [(name, item.f) for name, item in datasets] == [
        ("de_dev", "de/dev.json"),
        ("en_dev", "en/dev.json"),
    ]
    for rest in ("", ", ds_item: f"):
        with pytest.raises(CfgkitError, match=r"validation_ds\.f: no file fits '\*\.jsno'"):
            expand("""f: "${cfgkit.glob:'*.jsno'}" """ + rest)


@pytest.mark.parametrize(
    ("choice", "f1"), [("0", 1), ("b-c", 5), ("mean", 3), ("{a: 3, b-c: 1}", 2), ("{a: 0, b_c: 2}", 5)]
)
def test_combined_scores(choice, f1):
    datasets = expand(f"ds_item: [a, b-c], val_dl_idx: {choice}")
    for each in (datasets, expand_datasets(to_data(datasets))):
        assert each.combine({"b_c": {"f1": 5}, "a": {"f1": 1}}) == {"a_f1": 1, "b_c_f1": 5, "f1": f1}
    with pytest.raises(CfgkitError, match="got scores for 'a'; give one dict of scores for each"):
        datasets.combine({"a": {"f1": 1}})


def test_an_average_is_no_single_dataset_unless_one_has_that_name():
    assert expand("ds_item: [a, mean], val_dl_idx: mean").monitored == 1
    datasets = expand("ds_item: [a, b], val_dl_idx: mean")
    assert datasets.combine({"a": {"text": "x"}, "b": {"text": "z"}}) == {"a_text": "x", "b_text": "z"}
    with pytest.raises(CfgkitError, match=r"the mean of a, b is monitored.*combine"):
        datasets[datasets.monitored]
