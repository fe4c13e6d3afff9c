"""Fitting the training rows is not the same as learning the concept.

The unrestricted language's S and G both get every training row right, by memorizing. On unseen
days S says no to all and G says yes to all. The conjunctive language has no room to memorize, so
it has to generalize.

A decision tree can also express any concept. When a fifth of the labels are wrong, its first few
tests find the concept and the rest fit the noise: training accuracy rises to 100% while test
accuracy falls. Pruning cuts those tests away.
"""

import random
from itertools import product

from vsframe import Dataset, learn, trees
from vsframe.demos import Findings
from vsframe.demos.days import DAYS, ENJOYSPORT


def run(seed: int) -> Findings:
    rng = random.Random(seed)

    days = rng.sample(DAYS, len(DAYS))
    data = Dataset.from_rows(days, [air == "Warm" for _, air, *_ in days], ENJOYSPORT)
    parts = {"train": data.take(slice(30)), "test": data.take(slice(30, None))}
    rows = []
    for language in ("disjunctive", "conjunctive"):
        space = learn(parts["train"], language)
        for name, h in [*product("S", space.S), *product("G", space.G)]:
            scores = {
                key: sum(space.language.covers(h, x) == label for x, label, _ in part) / len(part)
                for key, part in parts.items()
            }
            rows.append({"language": language, "boundary": name, **scores})
    yield "Learning 'AirTemp is Warm' from 30 of the 96 days", rows

    xs = rng.sample(list(product("ny", repeat=12)), 4000)
    labels = [(x[:2] == ("y", "y") or x[2] == "y") != (rng.random() < 0.2) for x in xs]
    noisy = Dataset.from_rows(xs, labels)
    parts = {"train": noisy.take(slice(600)), "test": noisy.take(slice(600, None))}
    full = trees.grow(parts["train"], "id3")
    stages = {f"grown to test {n}": full.truncated(n) for n in (1, 3, 6, 12, 25, 50, 100)}
    stages["fully grown"] = full
    for pruner in ("reduced-error", "mdl"):
        stages[f"pruned by {pruner}"] = trees.grow(parts["train"], "id3", prune=pruner, seed=seed)
    rows = []
    for name, tree in stages.items():
        scores = {key: trees.evaluate(tree, part).accuracy for key, part in parts.items()}
        rows.append({"tree": name, "nodes": tree.size, **scores})
    yield "ID3 on 600 noisy rows of '(first and second) or third'; about 80% is the best", rows
