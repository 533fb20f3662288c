"""Two pieces of work, measured in turns, so that a busy machine slows both."""

import gc
import resource
import statistics
import time
import tracemalloc
from collections.abc import Callable

Work = Callable[[], object]


def seconds(work: Work) -> float:
    gc.collect()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def ratio(work: Work, against: Work, rounds: int, measure: Callable[[Work], float] = seconds) -> float:
    """The median of one over the median of the other, after a round to warm up."""
    samples: dict[Work, list[float]] = {work: [], against: []}
    for index in range(rounds + 1):
        for each in (work, against) if index % 2 else (against, work):
            samples[each].append(measure(each))
    return statistics.median(samples[work][1:]) / statistics.median(samples[against][1:])


def peak_bytes(work: Work) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def child_seconds(work: Work) -> float:
    """The processor time of the processes that the work starts."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    work()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
