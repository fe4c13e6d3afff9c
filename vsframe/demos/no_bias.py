"""Without a bias, nothing is learned about unseen instances.

In the unrestricted language every set of instances is a hypothesis. Each member of the version
space has a twin that differs from it on one unseen instance alone, and the twin fits the examples
just as well. So every unseen instance splits the space exactly in half, and the space converges
only when no instance is unseen.

A bias helps on some targets and hurts on others. Over all targets, every learner is right off its
training set exactly as often as it is wrong. With a coin toss for no answer, it scores one half.
"""

import random
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import chain, product

from vsframe import Categorical, Dataset, Schema, compare, learn
from vsframe.demos import Findings

SKY, AIR = Categorical("Sky", ["Sunny", "Cloudy", "Rainy"]), Categorical("Air", ["Warm", "Cold"])
SCHEMA = Schema([SKY, AIR])


def run(seed: int) -> Findings:
    days = random.Random(seed).sample(list(SCHEMA.instances()), 6)
    data = Dataset.from_rows(days, [air == "Warm" for _, air in days], SCHEMA)

    space = learn(data.take(slice(3)), "disjunctive")
    members = {"".join("-+"[space.language.covers(h, x)] for x in days) for h in space}
    rows = []
    for n in (3, 4, 5):
        counterparts = {h: f"{h[:n]}-{h[n + 1 :]}" for h in sorted(members) if h[n] == "+"}
        pairs = [
            f"{h}/{counterpart}"
            for h, counterpart in counterparts.items()
            if counterpart in members
        ]
        rows.append({"unseen": days[n], "vote": space.vote(days[n]), "twins": "  ".join(pairs)})
    yield f"After 3 days, {len(members)} hypotheses, each written as its labels for all 6", rows

    spaces = [learn(data.take(slice(n)), "disjunctive") for n in range(7)]
    rows = [{"seen": len(s.data), "size": s.size, "converged": s.has_converged} for s in spaces]
    yield "Each day halves the space", rows

    outcome_counts: dict[str, Counter[str]] = defaultdict(Counter)
    labellings = list(product([False, True], repeat=3))
    # Targets that agree on the seen days give the same model, so it is tested on all 8 at once.
    test = Dataset.from_rows(days[3:] * 8, chain(*labellings), SCHEMA)
    for labels in labellings:
        train = Dataset.from_rows(days[:3], labels, SCHEMA)
        for record in compare(train, test=test, sizes=[3], repeats=1).records():
            right, wrong = round(24 * record["right"]), round(24 * record["wrong"])
            outcome_counts[record["learner"]].update(
                right=right, wrong=wrong, silent=24 - right - wrong
            )
    rows = [
        {"learner": name, **n, "score": Fraction(2 * n["right"] + n["silent"], 2 * n.total())}
        for name, n in outcome_counts.items()
    ]
    yield "Answers on the 3 unseen days, over all 64 targets", rows
