import pytest

from cfgkit.migrate.read.scripts.launches import find_launches
from tests.migrate.read.scripts.tools import notebook, source

APPS = ("train.py", "sub/train.py", "src/pkg/cli.py", "tool/__main__.py")
PROJECT_FILES = {
    "pyproject.toml": '[project.scripts]\nfit = "pkg.cli:main"',
    "setup.py": 'setup(entry_points={"console_scripts": ["old-fit = sub.train:main"]})',
    "bin/go": "#!/usr/bin/env python\nimport pkg.cli as cli\nif __name__ == '__main__':\n    cli.main()",
    "thin.py": "from sub.train import main\nmain()",
    "other.py": "from sub.train import main\nsys.argv = []\nmain()",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("a project")
    for name in (*APPS, "other.py", "conf/a.yaml", "sub/conf/a.yaml", "examples/a/conf/a.yaml"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def launches(root, text, name="scripts/run.sh"):
    sources = [source(str(root / each), content) for each, content in {**PROJECT_FILES, name: text}.items()]
    return find_launches(sources, root, [root / app for app in APPS])


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("A=1 python3 -u ./train.py", "train.py"),
        ("./train.py", "train.py"),
        ("for a in b; do srun -n 2 $PYTHON $ROOT/sub/train.py", "sub/train.py"),
        ("python -m torch.distributed.run --nproc_per_node 2 train.py", "train.py"),
        ("torchrun -m sub.train", "sub/train.py"),
        ("accelerate launch --config_file a.yaml /workspace/train.py", "train.py"),
        ("uv run python -m pkg.cli", "src/pkg/cli.py"),
        ("python -m tool", "tool/__main__.py"),
        ("cd sub && python train.py", "sub/train.py"),
        ("(cd sub; ls)\npython train.py", "train.py"),
        ('python "$(dirname "$0")/../sub/train.py"', "sub/train.py"),
        ("APP=sub/train.py\npython $APP", "sub/train.py"),
        ("go", "src/pkg/cli.py"),
        ("python thin.py", "sub/train.py"),
        ("python other.py", None),
        ("fit", "src/pkg/cli.py"),
        ("poetry run old-fit", "sub/train.py"),
        ("python other.py train.py", None),
        ("python -m pytest train.py", None),
        ("python missing/train.py", None),
        ("echo python train.py", None),
        ("cat train.py", None),
        ("APP=train.py\nAPP=other.py\npython $APP", None),
    ],
)
def test_programs(root, command, program):
    (launch,) = launches(root, f"{command} a.b=1 -m >log 2>&1")
    assert launch.program == (program and root / program)
    assert [word.value for word in launch.arguments] == ["a.b=1", "-m"]
    assert launch.last_program_word.end == len(command)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile", "RUN := python train.py\nb:\n\tcd sub && ls\n\t$(RUN) a=1\n"),
        ("README.md", "```\ncd sub\n```\n```\npython train.py a=1\n```"),
        ("a.ipynb", notebook("%run train.py a=1")),
        ("sweep.yaml", "program: train.py\nparameters:\n  a: {}\n"),
    ],
)
def test_other_files(root, name, text):
    assert [each.program for each in launches(root, text, name) if each.arguments] == [root / "train.py"]


def test_other_commands_are_no_launches(root):
    assert launches(root, "export a=1\nb=2 ls\npython other.py --a.b=1\nconda install python=3.8") == []


@pytest.mark.parametrize(
    ("arguments", "folders"),
    [
        ("--config-dir examples/a/conf/", ["examples/a/conf"]),
        ("-cd $PWD/conf", ["conf"]),
        ("--config-dir=${HOME_OF_IT}/examples/a/conf", ["examples/a/conf"]),
        ("-cd /path/to/project/examples/a/conf", ["examples/a/conf"]),
        ("-cd $DIR/conf", ["examples/a/conf"]),
        ("'hydra.searchpath=[pkg://a,file://sub/conf,file:///x/conf]'", ["sub/conf", "conf"]),
        ("-cd missing/conf", []),
        ("-cd examples/$NAME/conf", []),
        ("-cd ../..", []),
    ],
)
def test_config_dirs(root, arguments, folders):
    (launch,) = launches(root, f'DIR="examples/a"\npython train.py {arguments}')
    assert launch.config_dirs == tuple(root / folder for folder in folders)


def test_the_config_path_starts_at_the_program(root):
    (launch,) = launches(root, "N=b\npython sub/train.py -cp conf -cn a --config-name=$N")
    assert (launch.config_path, launch.config_name) == (root / "sub/conf", "b")
