import io
import json
import pickle
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

import cfgkit
from cfgkit import CfgkitError, CfgkitWarning
from cfgkit._compat import differences
from cfgkit.formats.converting import to_yaml
from cfgkit.formats.loading import read_file
from cfgkit.plugin.resolvers import register_resolvers


def archive(**members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as tar:
        for name, text in members.items():
            info = tarfile.TarInfo(f"./{name}.yaml")
            info.size = len(text)
            tar.addfile(info, io.BytesIO(text.encode()))
    return stream.getvalue()


def test_an_old_hydra_file(load):
    assert load({"a.yaml": "m: {cls: a.B, params: {lr: 1e-3}}\nlr: ${m.params.lr}"}) == {
        "m": {"_target_": "a.B", "lr": 0.001},
        "lr": 0.001,
    }
    with pytest.warns(CfgkitWarning, match=r"a\.yaml:1"):
        assert "class" in load({"a.yaml": "m: {class: a.B, x: 1}"})["m"]


def test_a_nemo_archive(load, project):
    assert load({"a.nemo": archive(other="", model_config="m: {params: {x: 1}, y: 2}")}) == {
        "m": {"x": 1, "y": 2}
    }
    assert [path.name for path in project.root.iterdir()] == ["a.nemo"]


UNSURE = "a: {cls: x.A, params: {n: 1}}\nb: {class: B, params: {n: '${env:NO_SUCH_VARIABLE,2}'}}\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": UNSURE},
        {"a.nemo": archive(model_config=UNSURE)},
        {"a.pkl": pickle.dumps(OmegaConf.create(UNSURE))},
    ],
    ids=["yaml", "nemo", "pickle"],
)
def test_keep_objects_and_key(load, files):
    expected = {"a": {"cls": "x.A", "params": {"n": 1}}, "b": {"_target_": "B", "n": 2}}
    assert load(files, "hydra-1.0", keep=["a"], objects=["b*"]) == expected
    assert load(files, "hydra-1.0", key="a.params") == {"n": 1}


@pytest.mark.parametrize("dialect", ["hydra-1.2", "hydra-1.3", "hydra-1.4"])
def test_a_file_of_a_later_release_is_left_as_it_is(project, dialect):
    file = project.write({"a.yaml": UNSURE}).root / "a.yaml"
    assert to_yaml(read_file(file, dialect), file) == (UNSURE, [])


def test_a_saved_run_is_hydras_whatever_its_keys(load):
    """Elsewhere, these keys would mean PaddleSeg, or a Conda environment."""
    text = "name: a\ndependencies: []\nmodel: {type: A, net: {cls: x.A, params: {lr: 1e-3}}}"
    assert load({"run/.hydra/config.yaml": text})["model"]["net"] == {"_target_": "x.A", "lr": 0.001}


def test_wrong_arguments(project):
    root = project.write({"a.json": '{"a": {"b": 1}}', "a.pkl": pickle.dumps({})}).root
    assert cfgkit.load(root / "a.json", key="a") == {"b": 1}
    for path, options, message in [
        ("a.json", {"keep": ["a"]}, "which are for Hydra"),
        ("a.json", {"key": "b"}, r"a\.json: b: no such key"),
        ("a.pkl", {"dialect": "returnn"}, "no release of Hydra"),
        ("a.pkl", {"objects": [1]}, "not a list of keys"),
        ("a.pkl", {"key": 1}, "no text"),
        ("absent.ckpt", {}, "absent.ckpt: cannot be read"),
        (".", {}, "is a directory without .hydra/config.yaml"),
    ]:
        with pytest.raises(CfgkitError, match=message):
            cfgkit.load(root / path, **options)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "hello there"}, "cannot tell its format; give dialect="),
        ({"a.yaml": "model: {type: A, name: '${b}'}\nb: 1"}, "Hydra's or PaddleSeg's"),
        ({"a.nemo": "version https://git-lfs.github.com/spec/v1"}, "Git LFS pointer"),
        ({"a.nemo": b"no tar"}, "cannot be read as an archive"),
        ({"a.nemo": archive(other="")}, "holds no model_config.yaml"),
        ({"a.nemo": archive(model_config="a: 1" * 10**5)[:200]}, "cannot be read as an archive"),
        (
            {"a.yaml": "x: 1\na: {b: '${c}'}\nc: x${a}"},
            r"a.yaml:2: an interpolation refers to itself: a -> a.b -> c -> a",
        ),
    ],
    ids=range(7),
)
def test_mistakes(load, files, message):
    with pytest.raises(CfgkitError, match=message):
        load(files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yml", "model:\n  type: é\n"),
        ("a.json", '{"model":\n{"type": "é"}}\n'),
        ("a.config", "task é\nn 1\n"),
    ],
)
def test_files_as_people_save_them(load, name, text):
    clean = load({name: text.encode()})
    assert load({name: ("\ufeff" + text.replace("\n", "\r\n").rstrip()).encode()}) == clean
    with pytest.raises(CfgkitError, match="save it as UTF-8"):
        load({name: text.encode("utf-16")})


def test_question_marks_stay_text_or_are_refused(load):
    if differences.OMEGACONF_2_4:
        assert load({"a.json": '{"a": ["???"]}'}) == {"a": ["???"]}
    else:
        with pytest.raises(CfgkitError, match=r"a\.json:1: a\.0: OmegaConf 2\.3"):
            load({"a.json": '{"a": ["???"]}'})


TEXT = st.lists(
    st.sampled_from(["${", "}", "\\", "x", "???", "1e-4", "50:25", " ", "\n", "é", "null", "'"]), max_size=5
).map("".join)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | TEXT.filter(lambda text: text != "???"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
)


@given(data=st.dictionaries(TEXT, VALUES, max_size=4))
def test_any_json_loads_and_converts_unchanged(tmp_path_factory, data):
    file = tmp_path_factory.getbasetemp() / "any.json"
    file.write_text(json.dumps(data))
    for config in (cfgkit.load(file), OmegaConf.create(to_yaml(read_file(file, None), file)[0])):
        assert repr(OmegaConf.to_container(config, resolve=True)) == repr(data)


def test_the_resolver(project, monkeypatch):
    project.write({"a.yaml": "lr: 1\nsame: ${lr}\nloop: ${cfgkit.load:a.yaml}", "b": "x 1"})
    monkeypatch.chdir(project.root)
    register_resolvers()
    config = OmegaConf.create({"lr": 2, "a": "${cfgkit.load:a.yaml}", "b": "${cfgkit.load:b,returnn}"})
    assert (config.a.same, config.b) == (1, {"x": 1})
    with pytest.raises(Exception, match="the files load each other"):
        OmegaConf.to_container(config, resolve=True)
