import json
from pathlib import Path

import numpy as np
import pytest

from tests.trees.reference import make_random_table
from vsframe import Dataset
from vsframe.errors import BadInput
from vsframe.trees import grow, load

SAVED_DIRECTORY = Path(__file__).parent / "saved"


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "id3"}, {"unknown": "class"}, {"prune": "rules"}, {"max_depth": 0}],
    ids=str,
)
def test_saved_tree_round_trips(tmp_path, options):
    tree = grow(make_random_table(0, 200, missing=0.1), costs={"x": 3}, **options)
    tree.save(tmp_path / "tree.json")
    loaded, new = load(tmp_path / "tree.json"), make_random_table(1, 200, missing=0.2)
    assert np.array_equal(loaded.probabilities(new), tree.probabilities(new))
    assert (str(loaded), loaded.rules()) == (str(tree), tree.rules())
    for name in (
        "schema",
        "origin",
        "classes",
        "settings",
        "why_leaf",
        "expected_cost",
        "positive",
    ):
        assert getattr(loaded, name) == getattr(tree, name)


def test_thresholds_and_labels_keep_their_types(tmp_path):
    rows = [(2**60,), (2**60 + 1,)]
    grow(Dataset.from_rows(rows, [True, False]), "id3").save(tmp_path / "tree.json")
    assert list(map(repr, load(tmp_path / "tree.json").predict(rows))) == ["True", "False"]


@pytest.mark.parametrize("name", ["tree-1.json", "rules-1.json"])
def test_format_version_1_still_loads(name):
    rows = [("Sunny", 90), ("Sunny", 60), ("Rain", 90)]
    assert load(SAVED_DIRECTORY / name).predict(rows) == ["No", "Yes", "Yes"]


def test_format_version_2_still_loads():
    assert str(load(SAVED_DIRECTORY / "tree-2.json")).splitlines() == [
        "fired <= 2024-02-29",
        "|   glaze = matt: no (2.5/2.5)",
        "|   glaze != matt: no (1)",
        "fired > 2024-02-29: yes (3)",
    ]


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda saved: saved["nodes"].pop(),
        lambda saved: saved["nodes"].reverse(),
        lambda saved: saved["nodes"].clear(),
        lambda saved: saved["nodes"][0].update(attribute="Colour"),
        lambda saved: saved["nodes"][0].update(fallback=7),
        lambda saved: saved["nodes"][1].update(counts=[1]),
        lambda saved: saved["nodes"][1].update(counts=[0, 0]),
        lambda saved: [node.update(threshold="high") for node in saved["nodes"]],
        lambda saved: saved["classes"].pop(),
        lambda saved: saved["rules"].pop(),
        lambda saved: saved["rules"][0].update(then="Maybe"),
        lambda saved: saved.pop("schema"),
    ],
)
def test_corrupt_file_is_refused(tmp_path, corrupt):
    saved = json.loads((SAVED_DIRECTORY / "rules-1.json").read_text())
    corrupt(saved)
    (tmp_path / "tree.json").write_text(json.dumps(saved))
    with pytest.raises(BadInput, match="is damaged"):
        load(tmp_path / "tree.json")


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "tree.json").write_text('{"format": "vsframe-tree", "version": 3}')
    with pytest.raises(BadInput, match="Upgrade"):
        load(tmp_path / "tree.json")
