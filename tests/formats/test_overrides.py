import json

import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from cfgkit import CfgkitError
from cfgkit.formats.overrides import translate
from tests.starting import initialize_options

TEMPLATE = {
    "a": {
        "n": 1,
        "f": 0.5,
        "on": False,
        "l": [1, 2],
        "s": "x",
        "empty": "",
        "none": None,
        "empty_list": [],
        "x.y": {"k": 1, "j": 2},
    },
    "optimizer": {"args": {"lr": 0.1}},
}
FILES = {
    "template-json": {"c.json": json.dumps(TEMPLATE)},
    "returnn": {
        "c.config": "include t.json\nlr 0.1\nsizes 1",
        "t.json": '{"name": "x", "net": {"a": 1}, "flag": true}',
    },
    "paddleseg": {"c.yml": "iters: 1\nlr_scheduler: {learning_rate: 0.1}\nmodel: {type: A, sizes: [1]}"},
}


@pytest.mark.parametrize(
    ("dialect", "line", "changed"),
    [
        (
            "template-json",
            "--custom_args a.n@2+a.f@1+a.l@3,+a.s@10",
            {"a.n": 2, "a.f": 1.0, "a.l": [3], "a.s": "10"},
        ),
        ("template-json", "a.on@False+a.empty@", {"a.on": True, "a.empty": 0}),
        (
            "template-json",
            "a.x_.y.k@5 --lr=1e-3",
            {"a": {**TEMPLATE["a"], "x.y": {"k": 5, "j": 2}}, "optimizer.args.lr": 0.001},
        ),
        (
            "returnn",
            "++lr +-0.1 ++sizes 2,3 --new 50:25 ++name 1,2 ++flag false",
            {"lr": -0.1, "sizes": [2, 3], "new": "50:25", "name": "1,2", "flag": False},
        ),
        (
            "returnn",
            """++net "{'b': [None]}" ++name '${x} "y\\'""",
            {"net": {"b": [None]}, "name": '${x} "y\\'},
        ),
        (
            "paddleseg",
            "--iters 5 --learning_rate 1e-3 --do_eval --opts model.sizes=[2,3] model.type=B",
            {
                "iters": 5,
                "lr_scheduler.learning_rate": 0.001,
                "do_eval": True,
                "model": {"type": "B", "sizes": [2, 3]},
            },
        ),
        (
            "paddleseg",
            "--opts model.type=None model.sizes=0.75,1 model.a=off model.b=50:25 model.c=1e-3 iters=2 --iters 3",
            {"model": {"type": None, "sizes": [0.75, 1], "a": "off", "b": "50:25", "c": 0.001}, "iters": 2},
        ),
    ],
)
def test_hydra_gives_what_the_old_line_gave(project, monkeypatch, dialect, line, changed):
    overrides = translate(line, dialect, project.write(FILES[dialect]).root / next(iter(FILES[dialect])))
    monkeypatch.setenv("CFGKIT_LEGACY", dialect)
    with initialize_config_dir(config_dir=str(project.root), **initialize_options()):
        expected, found = (
            OmegaConf.to_container(compose("c", each), resolve=True) for each in ([], overrides)
        )
    for key, value in changed.items():
        holder, (*parents, last) = expected, key.split(".")
        for parent in parents:
            holder = holder[parent]
        holder[last] = value
    assert json.dumps(found, sort_keys=True) == json.dumps(expected, sort_keys=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.gone@1", "a.gone: is not in"),
        ("a.l@3", "with the comma"),
        ("a.none@1", "could not be set"),
        ("a.n@1.5", "is no int"),
        ("a.empty_list@1,", "could not be set"),
        ("optimizer.args@1", "could not be set"),
        ("--a.3d 1", "no override can name"),
        ("--a.l.0 1", "a.l: is no mapping"),
        ("train.py", "is no option"),
        ("--a 'x", "close the quote"),
        ("--config x", "--config-name"),
    ],
)
def test_mistakes(project, line, message):
    with pytest.raises(CfgkitError, match=message):
        translate(line, "template-json", project.write(FILES["template-json"]).root / "c.json")


def test_without_a_file():
    assert translate("++lr 1 ++lr 2", "returnn", None) == ["++lr=2"]


def test_what_returnn_read_after_the_command_line(project):
    network = '{"a": (config:n), "b": [(config:sizes)], "c": -(config:k)}'
    files = {"c.config": "n 1\nk 1\nsizes 1,2\ninitialize_from_json net", "net": network, "other": "{}"}
    file = project.write(files).root / "c.config"
    assert translate("++n 2 ++sizes 1,2,3", "returnn", file) == ["n=2", "sizes=[1,2,3]"]
    for line in ("++k 2", "++sizes 1", "++initialize_from_json other", "++include other"):
        with pytest.raises(CfgkitError, match=f"{line[2:].split()[0]}: .*override"):
            translate(line, "returnn", file)
