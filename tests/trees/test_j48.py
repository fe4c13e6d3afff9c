"""Published answers: Weka's J48, the MONK's problems and PlayTennis."""

import csv
import re

import numpy as np
import pytest

from vsframe import read_table
from vsframe.trees import cross_validate, evaluate, grow

ARFF = [
    "weather.nominal", "weather.numeric", "contact-lenses", "iris", "labor", "vote", "soybean",
    "credit-g", "breast-cancer", "diabetes",
]  # fmt: skip


def read_dataset(shared, name):
    categorical = "all" if name.startswith("monks") else ()
    return read_table(shared / "datasets" / name, categorical=categorical, keep_id=True)


@pytest.fixture(scope="module")
def published(shared):
    with open(shared / "datasets" / "j48.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 19
    return [(row, read_dataset(shared, row["file"])) for row in rows]


def test_sizes_and_training_accuracy_match_j48(published):
    keys = ("file", "nodes", "leaves", "train_correct", "unpruned_nodes", "unpruned_leaves")
    for row, data in published:
        tree, whole = grow(data), grow(data, prune="none")
        actual = (tree.size, tree.leaves, evaluate(tree, data).correct, whole.size, whole.leaves)
        assert [row["file"], *map(str, actual)] == [row[key] for key in keys]


def compute_weka_folds(data):
    """Weka shuffles with java.util.Random(1), groups by class, and deals the rows out in turn."""
    state, order, labels = 1 ^ 0x5DEECE66D, list(range(len(data))), data.labels.codes.tolist()

    def draw_integer(n):
        nonlocal state
        while True:
            state = (state * 0x5DEECE66D + 11) % 2**48
            bits = state >> 17
            if n.bit_count() == 1:
                return n * bits >> 31
            if bits - bits % n + n - 1 < 2**31:
                return bits % n

    for j in range(len(order) - 1, 0, -1):
        k = draw_integer(j + 1)
        order[j], order[k] = order[k], order[j]
    end = 1
    while end < len(order):
        label = labels[order[end - 1]]
        for j in range(end, len(order)):
            if labels[order[j]] == label:
                order[end], order[j] = order[j], order[end]
                end += 1
        end += 1
    return np.argsort(order) % 10


def test_cross_validation_matches_j48(published):
    actual = {
        r["file"]: cross_validate(d, folds=compute_weka_folds(d)).correct for r, d in published
    }
    assert actual == {row["file"]: int(row["cv_correct"]) for row, _ in published}


@pytest.mark.parametrize("name", ARFF)
def test_printed_tree_matches_j48(shared, name):
    expected = (shared / "datasets" / "j48-trees" / f"{name}.txt").read_text().strip()
    assert str(grow(read_dataset(shared, f"{name}.arff"))) == re.sub(r"\.0(?=[/)])", "", expected)


@pytest.mark.parametrize(("problem", "right"), [(1, 358), (2, 299), (3, 408)])
def test_id3_matches_published_monks_results(shared, problem, right):
    train, test = (
        read_dataset(shared, f"monks-{problem}-{part}.csv") for part in ("train", "test")
    )
    assert evaluate(grow(train, "id3"), test).correct == right


def test_playtennis_matches_the_book(examples):
    tree = grow(read_table(examples / "playtennis.csv"), "id3", trace=True)
    assert (tree.size, tree.leaves) == (8, 5)
    steps = tree.trace.steps
    assert [(" ".join(map(str, step.path)), step.chosen) for step in steps] == [
        ("", "Outlook"),
        ("Outlook = Rain", "Wind"),
        ("Outlook = Sunny", "Humidity"),
    ]
    gains = {"Outlook": 0.246750, "Humidity": 0.151836, "Wind": 0.048127, "Temperature": 0.029223}
    assert {c.attribute: c.gain for c in steps[0].candidates} == pytest.approx(gains, abs=1e-6)


def test_id_column_has_maximal_gain(examples):
    tree = grow(read_table(examples / "playtennis.csv", keep_id=True), "id3", trace=True)
    assert tree.root.attribute == "Day"
    assert tree.trace.steps[0].candidates[0].gain == pytest.approx(0.940286, abs=1e-6)
