import json
import os
import subprocess
from pathlib import Path

import pytest

from cfgkit.runs.secrets.files import without_secret_files
from cfgkit.runs.secrets.values import hidden_in_overrides
from tests.runs.stored import edit
from tests.runs.tools import RUN, git, make_app, record_in, run_app


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("db.pass=ab", "db.pass=***"),
        ("+smtp_pass='a b'", "+smtp_pass='***'"),
        ("pwd=hunter", "pwd=***"),
        ("bot_token=abc", "bot_token=***"),
        ("other_token=aB3dE5gH7", "other_token=***"),
        ("url='postgres://bob:p@ss@db:5432/x'", "url='postgres://bob:***@db:5432/x'"),
        ("url='https://a.example/v1?key=abc&n=1'", "url='https://a.example/v1?key=***&n=1'"),
        ("+db={user:bob,pass:'a,b'}", "+db={user:bob,pass:'***'}"),
        ("token=${oc.env:T,abc}", "token=${oc.env:T,***}"),
        (f"x=hf_{'a' * 34}", "x=***"),
        *((each, each) for each in ("pad_token=<pad>", "second_pass=beam8x", "pwd=/home/me", "n_pass=3", "init_token=painting")),
        *((each, each) for each in ("image_key=pixel_values", "token=${oc.env:T}", "url=http://host:80/a@b", "monitor_key=val_acc_top1_epoch")),
    ],
)  # fmt: skip
def test_what_is_a_secret(typed, stored):
    assert hidden_in_overrides([typed]) == hidden_in_overrides([stored]) == [stored]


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
