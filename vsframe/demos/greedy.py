"""ID3 prefers short trees, but it never backtracks, and so it can miss the shortest.

The concept is parity: exactly one of A and B is on. Neither tells anything by itself, so both
have no gain. Coin is irrelevant, but in these six rows it happens to have some. ID3 puts Coin at
the root and never reconsiders. Its tree fits the rows, is longer than it need be, and is wrong on
both unseen instances. A search of all trees finds a shorter one, as does ID3 without Coin.
"""

from itertools import product

from vsframe import Categorical, Dataset, Instance, Schema, find_best, trees
from vsframe.demos import Findings

SWITCHES = [Categorical(name, ["off", "on"]) for name in "AB"]
SCHEMA = Schema([*SWITCHES, Categorical("Coin", ["heads", "tails"])])


def has_odd_parity(x: Instance) -> bool:
    return bool(x[0] != x[1])


def run(seed: int) -> Findings:
    unseen = [(both, both, "heads") for both in ("off", "on")]
    xs = [x for x in product(*(a.values for a in SCHEMA)) if x not in unseen]
    yield (
        "The rows",
        [{**dict(zip(SCHEMA.names, x, strict=True)), "label": has_odd_parity(x)} for x in xs],
    )

    rows: list[dict[str, object]] = []
    for a, attribute in enumerate(SCHEMA):
        labels = [[has_odd_parity(x) for x in xs if x[a] == value] for value in attribute.values]
        branches = [
            (branch_labels.count(True), branch_labels.count(False)) for branch_labels in labels
        ]
        rows.append({"test": attribute.name, "gain": trees.information_gain(branches)})
    yield "Information gain at the root, in bits", rows

    rows = []
    for n in (3, 2):
        data = Dataset.from_rows(
            [x[:n] for x in xs], map(has_odd_parity, xs), Schema(SCHEMA.attributes[:n])
        )
        tree = trees.grow(data, "id3")
        rows.append(
            {
                "ID3 is shown": ", ".join(data.schema.names),
                "root": tree.root.attribute,
                "nodes": tree.size,
                "rows right": trees.evaluate(tree, data).correct,
                "unseen right": sum(tree.predict([x[:n]]) == [has_odd_parity(x)] for x in unseen),
            }
        )
    # Of the trees with the fewest errors, the search returns one with the fewest leaves.
    best = find_best(Dataset.from_rows(xs, map(has_odd_parity, xs), SCHEMA), "decision-tree")
    yield f"The shortest tree that fits has {2 * best.complexity - 1} nodes", rows
