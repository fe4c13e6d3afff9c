"""G can double with each negative example, while S and the unanimous labels stay cheap.

In Haussler's family there is one positive, and each negative differs from it on a pair of
attributes of its own. A member of G has to keep one attribute of each pair, either one, so k
negatives give G 2^k members.

Classifying never needs G. An instance is positive if S covers it, and negative if generalizing S
to cover it would take in a negative example. That takes a moment even where G has 2^100 members.
"""

from time import perf_counter

from vsframe import Dataset, learn
from vsframe.demos import Findings


def run(seed: int) -> Findings:
    rows = []
    for k in (1, 2, 3, 4, 8, 12, 14, 100):
        positive = ["a"] * 2 * k
        negatives = [["b" if a // 2 == pair else "a" for a in range(2 * k)] for pair in range(k)]
        data = Dataset.from_rows([positive, *negatives], [True] + [False] * k)
        new_instances = [positive, ["b"] * 2 * k, ["a", "b"] * k]

        start_time = perf_counter()
        space = learn(data, "conjunctive")
        labels = [verdict.name.lower() for verdict in space.classify_many(new_instances)]
        label_end_time = perf_counter()
        listed_count = len(list(space.G)) if k < 20 else None
        list_end_time = perf_counter()
        rows.append(
            {
                "negatives": k,
                "S": space.S.size,
                "G": listed_count or space.G.size,
                "ms to list G": listed_count and round(1000 * (list_end_time - label_end_time), 1),
                "ms to label": round(1000 * (label_end_time - start_time), 1),
                "labels": " ".join(labels),
            }
        )
    yield "The boundaries, and the labels of all a, all b, and a and b in turn", rows
