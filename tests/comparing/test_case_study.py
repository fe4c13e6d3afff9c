"""The manual's case study has the figures that its command gives."""

import pytest

from tests.benchmarks.biases import build_learners, format_accuracy, rank_on_task


@pytest.mark.parametrize("task_name", ["monks-3", "vote"])
def test_the_printed_accuracies_are_reproduced(shared, examples, task_name):
    page = (examples.parents[1] / "docs" / "compare-biases.md").read_text("utf-8")
    lines = page.partition("## Case study")[2].splitlines()
    rows = [[cell.strip(" *†") for cell in line.split("|")[1:-1]] for line in lines if "|" in line]
    [printed] = [dict(zip(rows[0], row, strict=True)) for row in rows if row[0] == task_name]
    assert rows[0][1:] == list(build_learners())
    ranking = rank_on_task(shared / "datasets", task_name, "conjunctive,value-set,c45,majority")
    assert len(ranking.entries) == 4
    for entry in ranking.entries:
        assert printed[entry.learner] == format_accuracy(entry)
