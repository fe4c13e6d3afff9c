"""Results show themselves in a notebook."""

import sys

import nbformat
import pytest
from nbclient import NotebookClient

import vsframe
from tests.render.factories import make_dataset
from vsframe_conjunctive import Conjunctive


@pytest.fixture
def data():
    return make_dataset(["<b>", "n"], [["<i>", "$1", True], ["y", "$2", False]])


def test_every_cell_of_the_tour_displays_its_result(examples):
    tour = nbformat.read(examples.parent / "tour.ipynb", 4)
    cells = [cell for cell in tour.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    NotebookClient(tour, timeout=100, resources={"metadata": {"path": examples.parent}}).execute()
    for cell in cells:
        output = cell.outputs[-1]  # a display hook that fails leaves only text/plain
        assert {"text/html", "image/svg+xml"} & set(output.data), cell.source
        assert "error" not in [each.output_type for each in cell.outputs]
    assert "6 conjunctive hypotheses" in cells[0].outputs[-1].data["text/html"]


@pytest.mark.parametrize(
    "make_result", [vsframe.learn, vsframe.trace, lambda data: vsframe.trees.grow(data, "id3")]
)
def test_text_stays_text_and_pictures_are_optional(data, make_result, monkeypatch):
    html = make_result(data)._repr_html_()
    assert "<svg" in html
    assert "&lt;b&gt;" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<script"))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    html = make_result(data)._repr_html_()
    assert "<svg" not in html
    assert "&lt;b&gt;" in html
    assert "pip install" in html


def test_empty_and_tolerant_spaces_display_their_headlines(data):
    noisy = data.appended(("y", "$2"), True)
    assert "Contradiction: rows 2 and 3" in vsframe.learn(noisy)._repr_html_()
    assert "with at most 1 row wrong" in vsframe.learn(noisy, tolerate=1)._repr_html_()


def test_a_law_report_shows_its_failure(data):
    class Broken(Conjunctive):
        def more_general_or_equal(self, a, b):
            return a != b and super().more_general_or_equal(a, b)

    report = vsframe.laws.check(Broken(data.schema))
    html = report._repr_html_()
    assert f"FAILED {report.failures[0].law}" in html.partition("<details>")[0]
    assert "<b>" not in html
