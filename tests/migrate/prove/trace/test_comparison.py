"""Made-up logs, in the tracer's format, and the findings that they give."""

import json

import pytest

from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.prove.trace.alignment import Alignment
from cfgkit.migrate.prove.trace.copies import ProjectCopy
from cfgkit.migrate.prove.trace.descriptions import Wording
from cfgkit.migrate.prove.trace.differences import CommandDifferences
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.prove.trace.recording import TracedRun
from cfgkit.migrate.prove.trace.tracer.nodes import ELSEWHERE, describe

SOURCE = b"one()\ntwo()\ngetattr(cfg, 'a', None)\nedited()\ntry:\n    six()\nexcept Old:\n    eight()\nexcept ImportError:\n    ten()\ngetattr(cfg, 'a', 5)\nf(cfg.a, None)\n"
EDITED = 4
NODE, ERROR, NO_ATTRIBUTE = ["node", "DictConfig"], ["raises", "KeyError", False], ["raises", "E", True]
OBJECT = {"name": "n", "class": "a.B", "params": {"w": 1}}
CONVERTED = {"_target_": "a.B", "w": 1}


def use(kind, path, value, line=1, by="project", in_job=False):
    return {
        "event": "use",
        "kind": kind,
        "site": ["app.py", line, by],
        "path": path.split(".") if path else [],
        "value": value,
        "in_job": in_job,
    }


def get(path, value, line=1, **more):
    return use("get", path, value, line, **more)


def dump(value, path="", **more):
    return use("dump", path, describe(value), **more)


def keys(names, kind="loop", path="steps", **more):
    return use(kind, path, describe(names.split()), **more)


def call(line=1, target="Net", **arguments):
    return use("call", target, ["mapping", "arguments", describe(arguments)[2]], line)


def job(folder="out", cwd=".", ending="success", files=()):
    start = {"event": "job", "place": ["app.py", 2], "cwd": cwd, "folder": folder}
    return [start, {"event": "ending", "ending": ending, "files": list(files)}]


def event(name, line):
    return {"event": name, "place": ["app.py", line]}


def in_jobs(*values):
    return [record for value in values for record in (*job(), get("a", value, in_job=True))]


@pytest.fixture
def compare(tmp_path):
    app = tmp_path / "app.py"
    app.write_bytes(SOURCE)

    def recording(records, exit_code, output=""):
        (tmp_path / "log").write_text(
            "".join(json.dumps(record) + "\n" for record in records) + '{"event": "us'
        )
        return TracedRun(tmp_path / "log", exit_code, output)

    def compare(old, new, again=None, old_exit=0, new_exit=0, output=""):
        olds = [recording(old, old_exit), recording(old if again is None else again, old_exit)]
        alignment = Alignment(
            tmp_path, [FileChange(app, app, SOURCE, SOURCE.replace(b"edited", b"anew"), ())]
        )
        copy = ProjectCopy(tmp_path, tmp_path / "copy", [], RunOptions())
        return CommandDifferences(
            "go", olds, recording(new, new_exit, output), alignment, copy, Wording([], copy.path)
        )

    return compare


SAME = {
    "moved keys": ([get("n", NODE), get("n.params", NODE), get("n.params.w", 1), get("n.name", "x"), get("n.cls", "a")], [get("n", NODE), get("n.w", 1), get("n_meta.name", "x"), get("n._target_", "a")]),
    "an alias or a copy": ([get("shared.w", 1)], [get(f"{ELSEWHERE}.net.w", 1)]),
    "not a number": ([get("a", float("nan"))], [get("a", float("nan"))]),
    "another exception": ([get("a", ERROR)], [get("a", NO_ATTRIBUTE)]),
    "getattr with None": ([get("a", None, 3)], [get("a", NO_ATTRIBUTE, 3)]),
    "a library probes": ([get("a", None, by="library")], [get("a", NO_ATTRIBUTE, by="library")]),
    "a library of another release": ([get("a", 1, by="library")], [get("b", 2, by="library")]),
    "a helper": ([dump({"a": 1}), get("b", 1, by="library"), get("c", 1)], [dump({"a": 1}), dump({}, by="helper"), get("b", 2, by="helper"), get("c", 1, by="helper")]),
    "jobs in another order": (in_jobs(1, 2, 1), in_jobs(2, 1, 1)),
    "a dump": ([dump({"n": OBJECT, "t": "${n.params.w}"})], [dump({"n": {**CONVERTED, "_recursive_": False}, "n_meta": {"name": "n"}, "t": "${n.w}"})]),
    "a dump of the object alone": ([dump(OBJECT, "n")], [dump(CONVERTED, "n")]),
    "a dump of its params": ([dump({"w": 1}, "n.params")], [dump(CONVERTED, "n")]),
    "params by reference": ([dump({"cls": "a.B", "params": "${p}"})], [dump(CONVERTED)]),
    "an argument named params": ([dump({"_target_": "a.B", "params": {"params": 1}})], [dump({"_target_": "a.B", "params": 1})]),
    "pretty and to_yaml": ([use("dump", "", ["yaml", "a: 1\nb: !!python/tuple [2]\n"])], [use("dump", "", ["yaml", "b: [2]\na: 1\n"])]),
    "Hydra's own settings": ([dump({"hydra": 1}), get("hydra.runtime.version", "1"), get("hydra.runtime.choices.db", "sql/c"), get("hydra.job.num", 1)], [dump({"hydra": 2}), get("hydra.runtime.version", "2"), get("hydra.runtime.choices.db", "sql_c")]),
    "a lazy argument": ([call(opt={"seed": 1, "x": "${y}"})], [call(opt={"seed": "${seed}", "x": 2})]),
    "too large to describe": ([use("dump", "", ["unknown"])], [dump({})]),
    "in keys()": ([keys("a", "lookup"), keys("class params", "lookup", "n")], [keys("a a_meta", "lookup"), keys("_target_ w", "lookup", "n")]),
    "a library's loop": ([keys("a b", by="library"), keys("cls params", path="n", by="library")], [keys("b a a_meta", by="library"), keys("_target_ w", path="n", by="library")]),
    "a rewritten spread": ([keys("w", "keys", "n.params", line=EDITED)], [keys("w _target_", "keys", "n", line=EDITED), get("n._target_", "a", EDITED)]),
    "a rewritten test": ([use("in", "a", True, EDITED)], []),
    "order that does not count": ([keys("a b", path=""), keys("a b", "keys")], [keys("b a", path=""), keys("b a", "keys")]),
    "less is pickled": ([use("pickle", "", describe({"a": {}}))], [use("pickle", "a", describe({}))]),
    "a crowded line": ([get("a", 1), get("b", 1), event("crowded", 1)], [get("a", 1), get("a", 2), get("c", 1)]),
    "a line that is crowded now": ([get("a", 1), get("b", 1)], [get("a", 1), event("crowded", 1)]),
    "Hydra's settings as a whole": ([keys("a", path="hydra.runtime.choices")], [keys("b", path="hydra.runtime.choices")]),
    "a helper's own dump": ([dump({"a": 1})], [dump({}, by="helper")]),
    "a loop that fails on both sides": ([use("loop", "a", ERROR)], [use("loop", "a", ERROR)]),
    "a step that is gone": ([get("n.params", NODE)], []),
    "a new file": (job(files=["app.py", "__pycache__"]), job(files=["more"])),
    "a missing package": ([event("raised", 6), event("line", 10)], []),
    "a handler without a config": ([event("line", 8)], []),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new"), SAME.values(), ids=SAME)
def test_what_is_no_difference(compare, old, new):
    assert compare(old, new).findings == []


DIFFERENT = {
    "1: `a` was 1, and is now 1.0": ([get("a", 1)], [get("a", 1.0)]),
    "1: `a` was 1, and is now True": ([get("a", 1)], [get("a", True)]),
    "1: `a` was 1, and is now 2": ([get("a", 1)], [get("a", 1), get("a", 2)]),
    "1: `a` was 2, and is now 1": ([get("a", 1), get("a", 2)], [get("a", 1)]),
    "1: `a` was 3, and is now 4": (in_jobs(3, 4, 3), in_jobs(3, 4, 4)),
    "1: `a` was 5, and is now 6": ([get("a", 5)], [get("a", 6, by="helper")]),
    "1: `a` was 7, and is now 8": ([get("a", 7, by="library")], [get("a", 8, by="library")]),
    "1: `a` was '${b}', and is now 1": ([get("a", "${b}")], [get("a", 1)]),
    "1: `a` was 'x/y', and is now 'x_y'": ([get("a", "x/y")], [get("a", "x_y")]),
    "1: `a` was None, and is now an error (E)": ([get("a", None)], [get("a", NO_ATTRIBUTE)]),
    "3: `a` was None, and is now an error (KeyError)": ([get("a", None, 3)], [get("a", ERROR, 3)]),
    "1: `shared.w` was 1, and is now 2": ([get("shared.w", 1)], [get("net.w", 2)]),
    "1: `n.params` was <DictConfig>, and is now None": ([get("n.params", NODE), get("n.params.w", 1)], [get("n.params", None)]),
    "1: `hydra.job.name` was 'a', and is now 'b'": ([get("hydra.job.name", "a")], [get("hydra.job.name", "b")]),
    "1: `hydra.job.num` was '0', and is now 0": ([get("hydra.job.num", "0")], [get("hydra.job.num", 0)]),
    "1: `n.params.w` was 1, and is now 2": ([dump({"n": OBJECT})], [dump({"n": {**CONVERTED, "w": 2}})]),
    "1: `n.name` was 'n', and is now 'm'": ([dump({"n": OBJECT})], [dump({"n": CONVERTED, "n_meta": {"name": "m"}})]),
    "1: `n.class` was 'a.B', and is now 'a.C'": ([dump({"n": OBJECT})], [dump({"n": {**CONVERTED, "_target_": "a.C"}})]),
    "1: `w` was 1, and is now 3": ([dump({"cls": "a.B", "w": 1})], [dump({**CONVERTED, "w": 3})]),
    "1: `w` was 1, and is now absent": ([dump(CONVERTED)], [dump({"_target_": "a.B"})]),
    "1: `a` was '${b}', and is now absent": ([dump({"a": "${b}"})], [dump({})]),
    "1: `b` was absent, and is now 1": ([dump({})], [dump({"b": 1})]),
    "1: `a` was 1, and is now '${b}'": ([dump({"a": 1})], [dump({"a": "${b}"})]),
    "1: `a.1` was 2, and is now 3 (keys that differ here: 2)": ([dump({"a": [1, 2], "b": 1})], [dump({"a": [1, 3], "b": 2})]),
    "1: `a` was [1], and is now [1, 2]": ([dump({"a": [1]})], [dump({"a": [1, 2]})]),
    "1: the pickled form of `a` was absent, and is now 1": ([use("pickle", "n", describe({}))], [use("pickle", "", describe({"a": 1}))]),
    "1: the argument `a` of Net was the list [1], and is now the tuple [1]": ([call(a=[1])], [call(a=(1,))]),
    "1: the argument `a_meta` of Net was absent, and is now 1": ([call()], [call(a_meta=1)]),
    "1: the argument `a` of Net was <range>, and is now <object>": ([call(a=range(1))], [call(a=object())]),
    "1: the list of keys in `steps` was ['a'], and is now ['a', 'a_meta']": ([keys("a")], [keys("a a_meta")]),
    "1: `steps.0` was 'a', and is now 'b'": ([dump(["a"], "steps")], [dump(["b"], "steps")]),
    "1: the list of keys in `steps` was ['a', 'b'], and is now ['b', 'a']": ([keys("a b")], [keys("b a")]),
    "1: the list of keys in `steps` was ['a'], and is now ['b']": ([keys("a", by="library")], [keys("b", by="library")]),
    "4: the list of keys in `steps` was ['a'], and is now ['c']": ([keys("a", line=EDITED)], [keys("c _target_", line=EDITED)]),
    "1: `hydra.job.num` was 0, and is now '0'": ([get("hydra.job.num", 0)], [get("hydra.job.num", "0")]),
    "1: `a.params` was 1, and is now 2": ([get("a.params", 1), get("a.w", 2)], [get("a.params", 2), get("a.w", 2)]),
    "1: `x` was 1, and is now 2": ([dump({"x": 1})], [dump({"x": 2}, "alias")]),
    "2: only the original program comes to `a` (<Model>)": ([get("a", ["object", "Model"], 2)], []),
    "2: only the original program comes to the test whether `a` exists (True)": ([use("in", "a", True, 2)], []),
    "1: only the original program comes to a call of hydra ({})": ([call(1, "hydra")], []),
    "1: this used a call of Net ({}), and now uses a call of Other ({})": ([call()], [call(1, "Other")]),
    "11: `a` was None, and is now an error (E)": ([get("a", None, 11)], [get("a", NO_ATTRIBUTE, 11)]),
    "12: `a` was None, and is now an error (E)": ([get("a", None, 12)], [get("a", NO_ATTRIBUTE, 12)]),
    "1: setting `a` now fails": ([use("set", "a", None)], [use("set", "a", ERROR)]),
    "1: this used `a` (1), and now uses `b` (1)": ([get("a", 1)], [get("b", 1)]),
    "2: only the original program comes to `a` (1)": ([get("a", 1, 2), get("b", 1, 3)], []),
    "2: only the migrated program comes to `a` (1)": ([], [get("a", 1, 2)]),
    "4: only the original program comes to `a` (1)": ([get("a", 1, EDITED)], []),
    "4: only the original program comes to a call of Net ({})": ([call(EDITED)], []),
    "4: only the migrated program comes to a call of Inner ({})": ([call(EDITED)], [call(EDITED, "Inner"), call(EDITED)]),
    "2: the run directory was 'a', and is now 'b'": (job("a", "a"), job("b", "b")),
    "2: the working directory was 'out', and is now '.'": (job(cwd="out"), job()),
    "2: the number of jobs of `go` was 2, and is now 1": (job("0") + job("1"), job("0")),
    "2: the run directory held `app.log`, and no longer does": (job(files=["app.log"]), job()),
    "2: a job ended with exit code 3, and none does now": (job(ending="exit code 3"), job()),
    "0: `go` worked, and now fails: it printed no error": (job(), job(ending="an exception")),
    "8: this handled an exception, and no longer gets it": ([event("raised", 6), event("line", 8)], []),
}  # fmt: skip


def told(result):
    return [f"{each.line}: {each.problem}" for each in result.findings]


@pytest.mark.parametrize("expected", DIFFERENT)
def test_each_difference_is_one_finding(compare, expected):
    assert told(compare(*DIFFERENT[expected])) == [expected]


def test_one_cause_gives_one_finding_and_two_give_two(compare):
    def run(w, other):
        return [
            get("n.w", w),
            get("n.w", w + 2, 2),
            call(3, w=w),
            dump({"n": {"w": w}, "k": other}, line=6),
            get("n", NODE, 8),
        ]

    result = compare(run(1, "x"), run(2, "y"))
    assert [(each.line, each.key, each.rule) for each in result.findings] == [
        (1, "n.w", "run"),
        (6, "k", "run"),
    ]
    assert (result.uses.reads_compared, result.uses.calls_compared) == (3, 1)
    later = compare([get("a", 1, EDITED), get("a", 2, EDITED)], [get("a", 1, EDITED), get("a", 3, EDITED)])
    assert told(later) == ["4: `a` was 2, and is now 3"]
    assert len(compare([get("a.w", 1), get("b.w", 2)], [get("a.w", 2), get("b.w", 1)]).findings) == 2


@pytest.mark.parametrize(
    ("old", "again", "new", "differs"),
    [
        (1, 2, 3, False),
        (1, 2, "3", True),
        (1, None, "3", False),
        ("out/a.params.b=1/10", "out/a.params.b=1/11", "out/+a.b=1/12", False),
        ("out/10/x", "out/11/x", "out/12/y", False),
        ("out/10", "out/11", "other/12", True),
        ("out/10", "out/11", ".", True),
        ({"time": 1, "lr": 1}, {"time": 2, "lr": 1}, {"time": 3, "lr": 1}, False),
        ({"time": 1, "lr": 1}, {"time": 2, "lr": 1}, {"time": 3, "lr": 2}, True),
    ],
)
def test_what_varies_by_itself_is_compared_loosely(compare, old, again, new, differs):
    assert bool(compare([dump(old)], [dump(new)], again=[dump(again)]).findings) == differs


def test_uses_and_jobs_that_come_and_go_by_themselves(compare):
    assert told(compare([get("l.0", 1)], [get("l.2", 1)], again=[get("l.1", 1)])) == []
    assert told(compare(in_jobs(1, 2, 1), in_jobs(1, 2, 2), again=in_jobs(2, 2, 1))) == []
    assert told(compare(in_jobs(1, 2), in_jobs(1), again=in_jobs(1))) == []
    assert told(compare(in_jobs(1, 1, 2), in_jobs(1, 2, 2, 2))) == [
        "2: the number of jobs of `go` was 3, and is now 4"
    ]


@pytest.mark.parametrize("cut", ["old_exit", "new_exit"])
def test_a_run_that_was_cut_short_compares_what_both_reached(compare, cut):
    short = [*job("0")[:1], get("step", 0)]
    long = [*job("0", files=["done"]), *job("1"), get("step", 0), get("step", 1), get("late", 1, 2)]
    assert told(compare(long, short, **{cut: None})) == told(compare(short, long, **{cut: None})) == []
    assert told(compare(long, [get("step", 5)], **{cut: None})) == ["1: `step` was 0, and is now 5"]
    assert told(compare([get("a", 1), get("b", 1, 2)], [get("a", 1)], **{cut: None})) == []
    assert "this used `step`" in told(compare(short, [get("stop", 0)], **{cut: None}))[0]


def test_a_failure_is_told_at_its_line_and_once(compare, tmp_path):
    output = f'Traceback:\n  File "{tmp_path}/copy/app.py", line 2, in f\n  File "/lib/x.py", line 9\nKeyError: 1\nSet HYDRA_FULL_ERROR=1'
    old = [get("a", 1, 2), get("b", 1, 3)]
    assert told(compare(old, [], new_exit=1, output=output)) == ["2: `go` worked, and now fails: KeyError: 1"]
    assert told(compare(old, [get("a", ERROR, 2)], new_exit=1, output=output)) == [
        "2: `a` was 1, and is now an error (KeyError)"
    ]
    assert "now fails" in told(compare(old, [*old, {"event": "crash", "error": "E"}]))[0]


def test_secrets_are_hidden_in_any_form(tmp_path):
    wording = Wording([("API_KEY", "007123"), ("NOTE", "line one\nline 'two'"), ("RANK", "1")], tmp_path)
    assert wording.text("7123 1 line one") == "<$API_KEY> 1 <$NOTE>"
    assert wording.error("ValueError: " + repr("line one\nline 'two'")) == 'ValueError: "<$NOTE>"'
