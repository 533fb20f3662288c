import json
import os
import subprocess
from pathlib import Path

import pytest

from cfgkit.runs.secrets.files import without_secret_files
from cfgkit.runs.secrets.values import chance_words, hidden_in_overrides, hidden_in_value
from tests.runs.stored import edit
from tests.runs.tools import RUN, git, make_app, record_in, run_app


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("db.pass=ab", "db.pass=***"),
        ("+smtp_pass='a b'", "+smtp_pass='***'"),
        ("pwd=hunter", "pwd=***"),
        ("pwd='~hunter2'", "pwd='***'"),
        *((each, each) for each in ("pwd=~", "pwd=~/work", "pwd=~bob/work")),
        ("+args=[--password,ab,-v]", "+args=[--password,***,-v]"),
        ("+db.auth=[me,'a b']", "+db.auth=[me,'***']"),
        ("hf_tokens=[aB3dE5gH7,aB3dE5gH8]", "hf_tokens=[***,***]"),
        ("dsn='me:hunter@tcp(db:3306)/x'", "dsn='me:***@tcp(db:3306)/x'"),
        *((f"{key}=aB3dE5gH7", f"{key}=***") for key in ("token_hf", "secret_prod")),
        *((each, each) for each in ("secret_dim=100", "token_embedding=glove6B300d", "args=[--epochs,5]")),
        ("bot_token=abc", "bot_token=***"),
        ("other_token=aB3dE5gH7", "other_token=***"),
        ("url='postgres://bob:p@ss@db:5432/x'", "url='postgres://bob:***@db:5432/x'"),
        ("url='https://a.example/v1?key=abc&n=1'", "url='https://a.example/v1?key=***&n=1'"),
        ("+db={user:bob,pass:'a,b'}", "+db={user:bob,pass:'***'}"),
        ("token=${oc.env:T,abc}", "token=${oc.env:T,***}"),
        (f"x=hf_{'a' * 34}", "x=***"),
        ("url='mysql://me:12/ab@db/x'", "url='mysql://me:***@db/x'"),
        (f"url='https://{'a1' * 12}@git.example/x'", "url='https://***@git.example/x'"),
        ("cmd='mysql -u a --password hunter'", "cmd='mysql -u a --password ***'"),
        *((f"{key}=hunter", f"{key}=***") for key in ("dbpass", "password_prod", "api_key_2", "api_keys", "passwords.bob", "webhook_url")),
        *((each, each) for each in ("password_file=a.txt", "band_pass=0.5-40Hz", "cls_pw=1", "credentials.project=mnist")),
        *((each, each) for each in ("pad_token=<pad>", "second_pass=beam8x", "pwd=/home/me", "n_pass=3", "init_token=painting")),
        *((each, each) for each in ("image_key=pixel_values", "token=${oc.env:T}", "url=http://host:80/a@b", "monitor_key=val_acc_top1_epoch")),
    ],
)  # fmt: skip
def test_what_is_a_secret(typed, stored):
    assert hidden_in_overrides([typed]) == hidden_in_overrides([stored]) == [stored]


def test_a_neighbour_can_name_a_secret():
    config = {
        "args": ["--password", "a", "-v"],
        "auth": ["bob", "b"],
        "env": [{"name": "DB_PASSWORD", "value": "c"}],
    }
    assert hidden_in_value("", config) == {"args": ["--password", "***", "-v"], "auth": ["bob", "***"], "env": [{"name": "DB_PASSWORD", "value": "***"}]}  # fmt: skip


def test_a_plain_word_spreads_only_through_a_reference():
    assert chance_words({"password": "test", "split": "test"}) == {"test"}
    assert chance_words({"password": "test", "copy": "${password}"}) == set()


@pytest.mark.parametrize(
    ("name", "line", "is_secret"),
    [
        ("a.py", 'os.environ.setdefault("WANDB_API_KEY", "abc123")', True),
        ("a.py", 'get(url, auth=("me", "abc123"))', True),
        ("a.sh", f"wandb login {'a1' * 20}", True),
        ("Dockerfile", "ENV DB_PASSWORD abc123", True),
        ("README.md", "export DB_PASSWORD=abc123", True),
        ("a.py", 'login(token=os.environ["HF_TOKEN"], password=password)', False),
        ("a.py", 'parser.add_argument("--password", type=str, default="abc123")', True),
        ("a.py", 'password: Optional[str] = r"abc123"', True),
        ("a.py", 'API_KEY = (\n+    "abc123"\n+)', True),
        ("README.md", "python app.py db.password=abc123", True),
        ("a.sh", "curl -s -u me:abc123 $URL", True),
        ("a.yaml", "api_keys:\n+- abc123", True),
        ("a.yaml", "secrets:\n+  openai: abc123", True),
        ("a.yaml", "env:\n+  - name: DB_PASSWORD\n+    value: abc123", True),
        ("a.yaml", "secrets:\n+  openai: ${oc.env:KEY}\n+lr: 1", False),
        (
            "a.py",
            'parser.add_argument("--password")\n+parser.add_argument("--name", default="abc123")',
            False,
        ),
        ("a.sh", "curl -u me:$PASSWORD $URL", False),
        ("a.yaml", "# first pass: tokenise", False),
    ],
)
def test_lines_that_keep_a_file_out_of_the_patch(name, line, is_secret):
    patch = f"diff --git a/{name} b/{name}\n@@ -0,0 +1 @@\n+{line}\n".encode()
    assert without_secret_files(patch, [])[1] == [name] * is_secret


def readable_by_others(root):
    files = [each for each in root.rglob("*") if each.is_file() and each.stat().st_mode & 0o044]
    return "".join(
        f"{each} {each.read_text()}" for each in files if each.name != "app.log" or each.parent.name == "log"
    )


def test_no_secret_is_written_or_printed(project):
    make_app(
        project, "db: {pass: null, url: null}\nlink: x/${db.pass}\nlogin: {password: '${oc.env:PLAIN}'}\n"
    )
    git(project, "init", "-q")
    project.write({"notes.py": "a = 1\n", "keys.yaml": "a: 1\n"})
    git(project, "add", ".")
    git(project, "commit", "-qm", "first")
    project.write(
        {"notes.py": "token = tokens[0]\npad_token = '<pad>'\n", "keys.yaml": "api_key: FAKE4key\n"}
    )
    typed, env = ["db.pass=FAKE1pass", "db.url='pg://bob:FAKE2url@db/x'"], {"PLAIN": "FAKE3env"}
    child = "import cfgkit; assert cfgkit.current_run().config.db['pass'][4:] == '1pass'"
    fail = (
        f"subprocess.check_call([sys.executable, '-c', {child!r}]); raise OSError(cfg.db, cfg.login.password)"
    )
    first = run_app(project, *typed, then=fail, env=env, code=1)
    assert run_app(project, *typed, RUN + "resume=auto", then=fail, env=env, code=1)["dir"] == first["dir"]
    project.python("app.py", "-m", *typed, "lr=1,2", env=env)
    printed = [
        project.cfgkit("runs", *words).stdout
        for words in (["resume", first["dir"]], ["show", first["dir"]], ["list", "--format", "csv"])
    ]
    assert "FAKE" not in "".join(printed) + readable_by_others(project.root / "outputs")
    record = record_in(first["dir"])
    assert record["error"]["type"] == "OSError" and record["not_in_patch"] == ["keys.yaml"]

    git(project, "checkout", ".")
    git(project, "apply", f"{first['dir']}/changes.patch")
    assert "tokens" in project.read("notes.py")
    secrets = {
        "DB_PASS": "FAKE1pass",
        "DB_URL_SECRET": "FAKE2url",
        "THEN": "assert cfg.db.url == 'pg://bob:FAKE2url@db/x'",
    }
    assert subprocess.run(["sh", "-c", printed[0]], capture_output=True).returncode
    subprocess.run(["sh", "-c", printed[0]], env=os.environ | env | secrets, check=True, capture_output=True)
    assert record_in(first["dir"])["identities"] == record["identities"]


def test_the_apps_own_directory_may_hold_one(app):
    seen = run_app(app, "+db.pass=FAKE1pass", "hydra.run.dir=outputs/x-${db.pass}")
    assert "FAKE" not in json.dumps(record_in(seen["dir"]))
    assert (
        "delete  " in (said := app.cfgkit("runs", "prune", "--status", "completed").stdout)
        and "FAKE" not in said
    )


def test_a_run_that_was_named_after_its_secret_is_found_again(app, cli):
    typed = ["+db.pass=FAKE1pass", RUN + "resume=auto"]
    new, name = Path(run_app(app, typed[0], then="1/0", code=1)["dir"]), "config_pass-FAKE1pass"
    old = str(new.parent.rename(new.parent.with_name(name)) / new.name)
    edit(
        old,
        name=name,
        home=old,
        overrides=typed[:1],
        name_keys=["db.pass"],
        hydra_overrides=[],
        command=[],
        id=None,
    )
    assert "FAKE" not in cli("list") + cli("show", old) + cli("resume", old)
    assert run_app(app, *typed)["dir"] == old


def test_a_patch_names_files_as_git_quotes_them():
    patch = b'diff --git "a/\\303\\244 b.py" "b/\\303\\244 b.py"\n@@ -1 +1 @@\n+password = "abc"\n'
    assert without_secret_files(patch, ()) == (b"", ["ä b.py"])


def test_a_secret_that_only_env_set_reads(project):
    make_app(project, "hydra: {job: {env_set: {API_KEY: '${oc.env:MY_KEY}'}}}\n")
    seen = run_app(project, env={"MY_KEY": "k4815162342abcdef"})
    assert Path(seen["dir"], ".hydra/hydra.yaml").stat().st_mode & 0o077 == 0


def test_a_secret_that_the_task_loads_into_the_environment(project):
    make_app(project, "login: {password: '${oc.env:LATE}'}\n")
    fail = "import os; os.environ['LATE'] = 'FAKE' + '1late'; raise OSError(cfg.login.password)"
    assert record_in(run_app(project, then=fail, code=1)["dir"])["error"]["message"] == "***"
    assert "FAKE1late" not in readable_by_others(project.root / "outputs")


def test_a_secret_in_a_list_is_not_in_the_name(project):
    make_app(project, "args: []\n")
    run_app(project, "args=[--password,FAKE1list]")
    assert "FAKE" not in readable_by_others(project.root / "outputs")
