import pytest

APP = """
import hydra, cfgkit

registry = cfgkit.Registry()

@registry.register
class Sgd:
    def __init__(self, weights, lr, steps=None):
        print("built", weights, lr, steps)

@hydra.main(config_path="configs", **cfgkit.hydra_options())
def main(cfg):
    registry.build(cfg.optimizer, "w")
    print("data", cfg.data.size, cfgkit.current_run().dir.is_dir())

main()
"""
TREES = {
    "paddleseg": {
        "exp/a_0.5.yml": "_base_: ../base.yml\noptimizer: {lr: 1}",
        "base.yml": "optimizer: {type: Sgd, steps: [1]}",
        "data/big.yml": "size: 9",
    },
    "template-json": {
        "exp/a_0.5.json": '{"inherit_from": "configs/base.json"}',
        "base.json": '{"optimizer": {"type": "Sgd", "args": {"lr": 1, "steps": [1]}}}',
        "data/big.json": '{"size": 9}',
    },
    "returnn": {
        "exp/a_0.5.config": "include configs/base\n",
        "base": '{ // c\n"optimizer": {"type": "Sgd", "lr": 1, "steps": [1]}}',
        "data/big": "size 9",
    },
}


def app(project, dialect, more=()):
    files = {**TREES[dialect], ".cfgkit.yaml": f"from: {dialect}", **dict(more)}
    return project.write({"app.py": APP, **{f"configs/{name}": text for name, text in files.items()}})


@pytest.mark.parametrize("dialect", TREES)
def test_a_sweep(project, dialect):
    key = "optimizer.args.lr" if dialect == "template-json" else "optimizer.lr"
    # Hydra 1.3 looks for an added group beside the primary config.
    beside = {f"exp/{name}": text for name, text in TREES[dialect].items() if name.startswith("data/")}
    done = app(project, dialect, beside).python(
        "-W",
        "error",
        "app.py",
        "-m",
        "-cn",
        "exp/a_0.5",
        f"{key}=0.1,0.01",
        "+data=big",
        "hydra/output=cfgkit",
    )
    assert [line for line in done.stdout.splitlines() if line.startswith(("built", "data"))] == [
        "built w 0.1 [1]",
        "data 9 True",
        "built w 0.01 [1]",
        "data 9 True",
    ]


@pytest.mark.parametrize("dialect", TREES)
def test_a_hydra_file_among_them(project, dialect):
    own = {
        "config.yaml": "# @package _global_\ndefaults: [exp@_global_: a_0.5, data: big, _self_]\nsame: ${data.size}"
    }
    assert (
        "same: 9"
        in app(project, dialect, own).python("app.py", "-cn", "config", "--cfg", "job", "--resolve").stdout
    )


@pytest.mark.parametrize(
    ("dialect", "name", "text", "message"),
    [
        (
            "template-json",
            "b.json",
            '{"a": 1,\n"defaults": []}',
            "b.json:2: defaults: Hydra would take this key",
        ),
        ("paddleseg", "b.yml", "hydra: 1", "b.yml:1: hydra: Hydra would take this key"),
        ("returnn", "b.config", "#!rnn.py\nopen('ran', 'w')", "reading it would run it"),
    ],
)
def test_refusals(project, unmeasured, dialect, name, text, message):
    error = app(project, dialect, {name: text}).python("app.py", "-cn", "b", code=1).stderr
    assert message in error and "Traceback" not in error and not (project.root / "ran").exists()
