import re
from pathlib import Path

import pytest

from tests.runs.tools import RUN, listed, record_in, seen_in

pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
SWEEP = ["app.py", "-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "lr=interval(0.001,0.1)"]


def test_a_resumed_search_numbers_on_and_has_short_names(app):
    first = seen_in(app.python(*SWEEP, RUN + "resume=auto").stdout)
    assert "this sweep has already completed" in app.python(*SWEEP, RUN + "resume=auto").stdout
    output = app.python(*SWEEP, RUN + "resume=latest").stdout
    jobs = [*first, *seen_in(output)]
    assert len({Path(job["dir"]).parent for job in jobs}) == 1 and "4 of 4 jobs completed" in output
    for number, job in enumerate(jobs):
        assert Path(job["dir"]).name == f"{number}_lr-{job['lr']:.4g}" and not job["resumed"]
        record = record_in(job["dir"])
        assert (record["sweep"]["job"], record["overrides"]) == (number, [f"lr={job['lr']}"])
    assert all(re.fullmatch(r"config_lr-0\.\d{1,6}", run["name"]) for run in listed(app))
    longer = [word.replace("n_trials=2", "n_trials=3") for word in SWEEP]
    assert "7 of 7 jobs completed" in app.python(*longer, RUN + "resume=auto").stdout
    assert "only the sweeper knows" in app.cfgkit("runs", "resume", "config_lr-sweep").stderr


def test_preflight_checks_each_choice_and_the_ends_of_a_range(app):
    words = [*SWEEP, "hydra/callbacks=[preflight]", "+size=choice(1,'${gone}')"]
    said = app.python(*words, code=1).stderr
    assert "1 problem in 1 of 3 jobs" in said and "size: refers to `gone`" in said
