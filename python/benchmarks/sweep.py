"""Times every public feature on awkward shapes at growing sizes, and flags growth beyond the documented cost.

python python/benchmarks/sweep.py [PATTERN ...] [--shapes star path] [--seconds 0.02]

A case is a job on a shape. Its input grows until the time is clear of the job's fixed overhead, and that
time is compared with the one at a tenth of the size. The table has the excess: the growth of the time over
that of the cost's fastest-growing term. Times are CPU seconds on one thread. The status is 1 if anything is flagged.
"""

from __future__ import annotations

import argparse
import gc
import multiprocessing
import os
import re
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import cache
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np
import sweep_data
import sweep_languages
import sweep_learning
from measure import heading, row, seconds
from sweep_job import Job
from sweep_shapes import SHAPES, Sizes

import lemango as lm
from lemango.cli.commands import _COMMANDS

JOBS = {job.name: job for job in sweep_learning.JOBS + sweep_data.JOBS + sweep_languages.JOBS}
WITHOUT_A_JOB = {
    "fetch_tu": "downloads, and then is load_tu",
    "make_csl": "has one size",
    "make_synthie": "has one size",
}

#: Edges. Each is ten times the one two places before it.
LADDER = 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000
#: The excess that is flagged, and the one at which a case climbs on to see more clearly.
FLAGGED, SUSPECT = 3, 1.8
#: The edges of 2,000 tiny graphs. The time of a larger matrix is that of the system finding it memory.
LARGEST_MATRIX = 10_000


class Timing(NamedTuple):
    """A case at one size."""

    edges: int
    seconds: float
    terms: list[float]


class Outcome(NamedTuple):
    """A case at all the sizes that it reached, and why it went no further if that was not by choice."""

    timings: list[Timing]
    refusal: str = ""
    failure: str = ""


def cost_growth(small: Timing, large: Timing) -> float:
    """Return the growth of the cost's fastest-growing term."""
    return max(b / max(a, 1) for a, b in zip(small.terms, large.terms, strict=True))


def excess(timings: list[Timing]) -> float:
    """Return how much faster than its cost the time grew, from a tenth of the last size."""
    if len(timings) < 2:
        return np.nan
    small, large = timings[-3:][0], timings[-1]
    return large.seconds / small.seconds / cost_growth(small, large)


def cpu() -> float:
    """Return the CPU time of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@cache
def collection(shape: str, edges: int) -> tuple[lm.Graphs, Sizes]:
    """Return an input and its sizes."""
    X = SHAPES[shape](edges)
    return X, Sizes(X)


def time_once(job: Job, shape: str, edges: int, budget: float) -> Timing:
    """Time a case at one size, as the best of a few runs if they are short."""
    X, sizes = collection(shape, edges)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        spent = seconds(job.prepare(X), 2, budget, cpu)
    return Timing(edges, spent, [float(np.sum(term)) for term in [sizes.n + sizes.m, *job.cost(sizes)]])


def serve(pipe: Connection) -> None:
    """Answer each request with a timing, or with an outcome that says why there is none."""
    warnings.simplefilter("ignore")
    gc.freeze()  # or a collection of all that was imported would count as some job's time
    pipe.send(None)
    while True:
        name, *arguments = pipe.recv()
        began = cpu()
        try:
            pipe.send((time_once(JOBS[name], *arguments), cpu() - began))
        except (ValueError, MemoryError) as error:
            pipe.send(Outcome([], refusal=str(error).strip()))
        except Exception as error:
            pipe.send(Outcome([], failure=repr(error)))


class Worker:
    """A process that takes the timings, and is replaced if one hangs."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.spent = 0.0
        self.start()

    def start(self) -> None:
        """Start the process, and wait for its imports."""
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=[theirs], daemon=True)
        self.process.start()
        theirs.close()
        self.pipe.recv()

    def stop(self) -> None:
        """End the process."""
        self.process.kill()
        self.process.join()

    def ask(self, *request: object) -> tuple[Timing, float] | Outcome:
        """Return a timing and the seconds that it took with its preparation, or why there is none."""
        self.pipe.send(request)
        failure = f"no answer in {self.limit:g} s"
        try:
            if self.pipe.poll(self.limit):
                return self.pipe.recv()
        except EOFError:
            failure = "the process died"
        self.stop()
        self.start()
        return Outcome([], failure=failure)


def is_suspect(timings: list[Timing], overhead: float) -> bool:
    """Tell whether the time beyond the overhead rose faster than the cost in the last step."""
    before, last = timings[-2:]
    allowed = SUSPECT * cost_growth(before, last) * (before.seconds - overhead)
    return last.seconds - overhead > allowed or excess(timings) > SUSPECT


def climb(worker: Worker, job: Job, shape: str, enough: float) -> Outcome:
    """Time a case at growing sizes, until it takes ``enough`` seconds beyond its overhead and looks sound."""
    timings: list[Timing] = []
    for edges in LADDER:
        answer = worker.ask(job.name, shape, edges, enough if timings else np.inf)  # the first run may import
        if isinstance(answer, Outcome):
            return answer._replace(timings=timings)
        timing, in_all = answer
        worker.spent += in_all
        timings.append(timing)
        if len(timings) < 2:
            continue
        overhead = min(earlier.seconds for earlier in timings)
        is_clear = timing.seconds > enough + overhead or in_all > 5 * enough + 2 * overhead
        is_done = len(timings) >= 3 and is_clear and not is_suspect(timings, overhead)
        next_is_slow = in_all * timing.seconds / timings[-2].seconds > 75 * enough
        next_is_huge = "tiny" in shape and edges >= LARGEST_MATRIX and cost_growth(*timings[-2:]) > 5
        if is_done or next_is_slow or next_is_huge:
            break
    return Outcome(timings)


def flag(outcome: Outcome) -> str:
    """Return what is wrong with a case, if anything."""
    if outcome.failure or not outcome.timings:
        return f"at {LADDER[len(outcome.timings)]:,} edges, {outcome.failure or outcome.refusal}"
    small, large = outcome.timings[-3:][0], outcome.timings[-1]
    if excess(outcome.timings) <= FLAGGED:
        return ""
    return (
        f"{small.seconds:.2g} s at {small.edges:,} edges and {large.seconds:.2g} s at {large.edges:,},"
        f" {excess(outcome.timings):.1f} times beyond its cost"
    )


def uncovered() -> Iterator[str]:
    """Yield the public names that have neither a job nor a reason."""
    words = {word for name in JOBS for word in re.findall(r"\w+", name)} | set(WITHOUT_A_JOB)
    public = [*lm.__all__, *(name for name in vars(lm.Graphs) if not name.startswith("_"))]
    yield from (name for name in public if name not in words)
    yield from (f"command {name}" for name in _COMMANDS if f"command {name}" not in JOBS)


def sweep(jobs: list[Job], shapes: list[str], enough: float, limit: float) -> bool:
    """Print a row per job, and then the refusals and flags. Return whether there were no flags."""
    worker, flags, refusals, cases = Worker(limit), [], [], 0
    heading("Growth beyond the documented cost", "Job", *shapes, "Seconds")
    for job in jobs:
        cells, began = dict.fromkeys(shapes, ""), worker.spent
        for shape in shapes:
            if job.shapes is not None and shape not in job.shapes:
                continue
            outcome = climb(worker, job, shape, enough)
            if excess(outcome.timings) > FLAGGED:  # noise seldom strikes twice
                outcome = climb(worker, job, shape, enough)
            cases += 1
            cells[shape] = f"{excess(outcome.timings):.1f}"
            if flag(outcome):
                cells[shape] = f"**{cells[shape]}**"
                flags.append(f"- {job.name}, {shape}: {flag(outcome)}")
            elif outcome.refusal:
                edges = LADDER[len(outcome.timings)]
                refusals.append(f"- {job.name}, {shape}, {edges:,} edges: {outcome.refusal}")
        row(job.name, *cells.values(), worker.spent - began)
    worker.stop()
    print(f"\n{len(jobs)} jobs and {cases} cases in {cpu():.0f} CPU seconds")
    for title, lines in ("Refused", refusals), ("Flagged", flags):
        print(f"\n{title}: {len(lines)}", *lines, sep="\n")
    return not flags


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", default=[""], help="regular expressions for the jobs' names")
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    parser.add_argument("--seconds", type=float, default=0.02, help="the time to which each case grows")
    parser.add_argument(
        "--limit", type=float, default=30, help="the seconds on the clock that one size may take"
    )
    options = parser.parse_args()
    missing = list(uncovered())
    if missing:
        sys.exit(f"These have no job, and no reason in WITHOUT_A_JOB: {', '.join(missing)}")
    chosen = [job for job in JOBS.values() if any(re.search(p, job.name) for p in options.patterns)]
    if not chosen:
        parser.error("no job has such a name")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GOMAXPROCS="1")
    sys.exit(0 if sweep(chosen, options.shapes, options.seconds, options.limit) else 1)
