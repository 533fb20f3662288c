"""What a check finds, and how the problems of all jobs are told at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfgkit.plumbing.wording import counted, listed, shortened
from cfgkit.runs.secrets.texts import hidden_in_text
from cfgkit.runs.secrets.values import hidden_in_overrides

_MOST_JOBS, _LONGEST_JOB = 3, 80


class Problem(NamedTuple):
    key: str
    what: str
    remedy: str = ""
    depends_on_the_machine: bool = False  # a worker elsewhere may have the path or library
    only_warns: bool = False
    place: str = ""  # the file and line, or the override, that set the key


def described(found: dict[Problem, list[int]], jobs: Sequence[Sequence[str]]) -> Iterator[str]:
    """`found` has the numbers of the jobs that have each problem."""
    shared = set(jobs[0]).intersection(*jobs[1:]) if jobs else set()
    for problem, numbers in found.items():
        yield hidden_in_text(": ".join(filter(None, (problem.place, problem.key, problem.what))))
        if problem.remedy:
            yield f"  {problem.remedy[0].upper()}{problem.remedy[1:]}"
        if len(jobs) > 1 and len(numbers) == len(jobs):
            yield "  In every job"
        elif len(jobs) > 1:
            own = [" ".join(hidden_in_overrides(w for w in jobs[n] if w not in shared)) for n in numbers]
            names = [f"`{shortened(each, _LONGEST_JOB)}`" for each in own]
            yield f"  In {counted(len(numbers), 'job')}: {listed(names, _MOST_JOBS)}"
