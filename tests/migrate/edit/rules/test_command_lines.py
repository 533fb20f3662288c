import pytest

from tests.migrate.tools import APP, CONFIG, command, main_app, migrate


def migrated(project, text, name="run.sh", **options):
    findings = migrate(
        project.write({**CONFIG, "app.py": APP, "other.py": "", name: text.encode()}), **options
    )
    return project.read(name), [finding.line for finding in findings if finding.rule == "command-lines"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("python app.py agent.params.lr=3e-4 seed=2", "python app.py agent.lr=3e-4 seed=2"),
        (
            "A=1 python3 -u ./app.py -m 'agent.params.lr=1,2' | tee x",
            "A=1 python3 -u ./app.py -m 'agent.lr=1,2' | tee x",
        ),
        (
            'srun python "$ROOT/app.py" \\\r\n  agent.name="$N"\r\n',
            'srun python "$ROOT/app.py" \\\r\n  agent_meta.name="$N"\r\n',
        ),
        ("python -m app new=1 agent.params.new=$1", "python -m app +new=1 +agent.new=$1"),
        ("./app.py extra=x bonus=2 hydra.run.dir=.", "./app.py +extra=x bonus=2 hydra.run.dir=."),
        ("python app.py seed=<a seed> agent.params.lr=`lr`", "python app.py seed=<a seed> agent.lr=`lr`"),
        ("python app.py hydra.launcher.params.n=1", "python app.py hydra.launcher.n=1"),
        ("python app.py agent=null", "python app.py \\~agent"),
    ],
)
def test_lines_that_start_the_app(project, before, after):
    assert migrated(project, before) == (after, [])


def test_1_0_had_the_plus_already(project):
    assert migrated(project, "python app.py typo=1", dialect="hydra-1.0") == ("python app.py typo=1", [])


def test_doubtful_lines_are_reported(project):
    text = 'python other.py agent.params.lr=1\nARGS="seed=1 agent.params.lr=1"\n# python app.py new=1\n'
    text += 'python other.py new=1\npython app.py "seed=($A b"\n'
    assert migrated(project, text) == (text, [1, 2, 5])


@pytest.mark.parametrize(
    ("argument", "remedy"),
    [
        ("'seed=${env:SEED}'", "oc.env"),
        ("agent@:other=a", "`~agent +agent@other=OPTION`"),
        ("agent@x:y", "`~agent@x +agent@y=OPTION`"),
        ("agent.params.$KEY=1", "`agent` for `agent.params`"),
        ("agent.params.{lr,inner}=1", "`agent` for `agent.params`"),
    ],
)
def test_arguments_that_need_a_person(project, argument, remedy):
    line = f"python app.py {argument} hydra.job.name=nothing hydra.verbose=[] hydra.job.id=10\n"
    (finding,) = migrate(project.write({**CONFIG, "app.py": APP, "run.sh": line}))
    assert remedy in finding.remedy and project.read("run.sh") == line


def test_a_remedy_ends_with_the_substituted_command(project):
    (finding,) = migrate(project.write({**CONFIG, "app.py": APP, "run.sh": "a=$(run agent.params.lr=8)"}))
    assert finding.remedy.endswith("`agent.lr=8`")


def test_markdown_code_blocks_only(project):
    text = "Run python app.py {0}.\n\n```sh\n$ python app.py {1}\n```\n\n    python app.py {1}\n"
    old = "agent.params.lr=1"
    assert migrated(project, text.format(old, old), "README.md") == (text.format(old, "agent.lr=1"), [])


def test_overrides_flag(project, capsys):
    project.write({**CONFIG, "app.py": APP})
    assert command(capsys, project.root, "--overrides", "agent.params.lr=1 'x=a b'") == (
        0,
        "agent.lr=1 '+x=a b'\n",
        "",
    )
    code, _, errors = command(capsys, project.root / "conf", "--overrides", "agent.params=1")
    assert code == 1 and "each of them" in errors


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("go.py", "import os\nos.system('python app.py KEY=2')\n"),
        ("go.py", "import subprocess, sys\nsubprocess.run([sys.executable, 'app.py', 'KEY=2'])\n"),
        ("go.sh", 'ARGS=(\n  KEY=2\n)\npython app.py "${ARGS[@]}"\n'),
        ("go.bat", "python app.py ^\r\n  KEY=2\r\n"),
        ("go.ps1", "python app.py `\n  KEY=2\n"),
    ],
)
def test_commands_outside_plain_shell(project, name, script):
    assert (
        migrate(
            project.write({**CONFIG, "app.py": APP, name: script.replace("KEY", "agent.params.lr").encode()})
        )
        == []
    )
    assert project.read(name) == script.replace("KEY", "agent.lr")


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("~log", None, 1), ("~n", None, 1), ("~n=null", "~n", 1), ("~n=1", None, 0), ("~db", None, 0), ("out.yml=true", None, 1), ("++w.1=5", None, 1), ("++w.2=5", None, 0),
        ("n=int(range(0,9,2.5))", None, 1), ("n=int(range(0,9,2))", None, 0), ("db=glob(*)", None, 1),
    ],
)  # fmt: skip
def test_what_1_4_reads_differently(project, before, after, findings):
    config = (
        "defaults: [log, db: a]\nn: 1\nw: {1: 2}\nout: {yml: false}\nhydra: {searchpath: ['file://more']}\n"
    )
    files = {
        "conf/config.yaml": config,
        "conf/log.yaml": "log: 1\n",
        "conf/db/a.yaml": "",
        "more/db/b.yaml": "",
    }
    project.write(
        {**files, "app.py": main_app("'conf', 'config', '1.3'"), "run.sh": f"python app.py -m '{before}'\n"}
    )
    assert (
        len(migrate(project, "")) == findings
        and project.read("run.sh") == f"python app.py -m '{after or before}'\n"
    )


@pytest.mark.parametrize(("values", "lines"), [("range(0.1,0.4,0.1)", [1]), ("range(1,4)", [])])
def test_a_range_in_a_variable(project, values, lines):
    text = f'R="{values}"\npython app.py -m "seed=$R"\n'
    assert migrated(project, text, dialect="hydra-1.0") == (text, lines)
