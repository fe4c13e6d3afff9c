"""Best queries halve the version space; random examples mostly tell nothing new.

One positive day leaves 64 conjunctions. A learner that may choose its examples asks about a day
that half of them call positive. Either answer removes half, so log₂ 64 = 6 queries identify any
target, and no learner can promise fewer. A random day is usually one on which the space already
agrees.
"""

import random
from math import log2
from statistics import fmean

from vsframe import learn
from vsframe.demos import Findings
from vsframe.demos.days import DAYS, ENJOYSPORT


def run(seed: int) -> Findings:
    rng = random.Random(seed)
    start = learn(ENJOYSPORT, "conjunctive").update(DAYS[0], True)

    def trace_sizes(target: object, uses_queries: bool) -> list[float]:
        """Return the size of the space after each example, until one hypothesis is left."""
        space, unseen, space_sizes = start, rng.sample(DAYS[1:], len(DAYS) - 1), [start.size]
        while not space.has_converged:
            query = space.best_query() if uses_queries else None
            x = query.instance if query else unseen.pop()
            if query or space.classify(x).label is None:  # a decided day removes nothing
                space = space.update(x, space.language.covers(target, x))
            space_sizes.append(space.size)
        return space_sizes

    runs = {
        "best queries": [trace_sizes(target, uses_queries=True) for target in start],
        "random examples": [trace_sizes(target, uses_queries=False) for target in start],
    }

    rows = []
    for n in (0, 1, 2, 3, 4, 5, 6, 10, 20, 40):
        mean_sizes = {
            strategy: fmean(s[min(n, len(s) - 1)] for s in traces)
            for strategy, traces in runs.items()
        }
        rows.append(
            {"examples": n, **{strategy: round(size, 1) for strategy, size in mean_sizes.items()}}
        )
    yield f"Hypotheses left, on average over all {start.size} targets", rows

    example_counts = {strategy: [len(s) - 1 for s in traces] for strategy, traces in runs.items()}
    summary = [
        {
            "chosen by": strategy,
            "fewest": min(counts),
            "mean": round(fmean(counts), 1),
            "most": max(counts),
        }
        for strategy, counts in example_counts.items()
    ]
    yield f"Examples needed to converge; log₂ of the size is {log2(start.size):g}", summary
