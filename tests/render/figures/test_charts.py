"""Charts, read back from their SVG and from the figures that they were drawn on."""

import io
import math
from datetime import date

import matplotlib
import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

import vsframe
from tests.render.factories import SPECIAL_STRINGS, make_dataset, read_svg_lines, read_svg_text
from vsframe import plot, trees
from vsframe.render.figures.charts import CJK_FONTS

pytestmark = pytest.mark.filterwarnings("error")  # such as a missing glyph, or a collapsed layout


@pytest.fixture
def read_axes(monkeypatch):
    figures, savefig = [], Figure.savefig

    def record_figure(figure, *args, **options):
        figures.append(figure)
        savefig(figure, *args, **options)

    monkeypatch.setattr(Figure, "savefig", record_figure)
    return lambda picture: picture.svg and figures[-1].axes


def test_the_plane_matches_the_books_rectangles(examples, read_axes):
    space = vsframe.learn(vsframe.read_table(examples / "rectangles.csv"), "interval")
    axes = read_axes(plot.plane(space))[0]
    outlines = {
        (*np.unique(line.get_xdata()), *np.unique(line.get_ydata())): line.get_linestyle()
        for line in axes.lines
    }
    assert outlines == {(4, 6, 3, 5): "-", (3, 8, 2, 7): "--", (2, 8, 2, 5): "--"}
    mesh, positives, negatives = axes.collections
    assert positives.get_offsets().tolist() == [[4, 4], [5, 3], [6, 5]]
    assert len(negatives.get_offsets()) == 5
    left, bottom = mesh.get_coordinates()[0, 0]
    for (x, y), vote in {(7, 4): 28 / 42, (4, 6): 24 / 42, (5, 4): 1, (9, 4): 0}.items():
        assert mesh.get_array()[int(y - bottom), int(x - left)] == pytest.approx(vote)


def test_any_shape_is_outlined(examples, read_axes):
    hulls = f"{examples.parent}/convex_hulls.py:ConvexHulls"
    picture = plot.plane(vsframe.learn(vsframe.read_table(examples / "pond.csv"), hulls))
    outline = read_axes(picture)[0].collections[-1].get_paths()[0].vertices
    assert [*outline.min(axis=0), *outline.max(axis=0)] == pytest.approx([1, 1, 6, 5], abs=0.1)
    assert "G is not listed. Grey is undecided" in read_svg_text(picture)


def test_an_empty_plane_marks_its_conflict_among_a_sample(read_axes):
    rows = [[n / 10, n / 10, True] for n in range(3000)] + [[0.15, 0.15, False]]
    picture = plot.plane(vsframe.learn(make_dataset(["x", "y"], rows), "interval"))
    assert [0.15, 0.15] in read_axes(picture)[0].collections[-1].get_offsets().tolist()
    assert "of 3,001 examples" in read_svg_text(picture)


def test_the_plane_needs_two_ordered_numbers(examples):
    with pytest.raises(vsframe.BadInput, match="two numeric attributes"):
        plot.plane(vsframe.learn(vsframe.read_table(examples / "enjoysport.csv"), "interval"))


def test_the_size_chart_follows_the_trace(examples, read_axes):
    data = vsframe.read_table(examples / "enjoysport.csv", schema=examples / "enjoysport.toml")
    picture = plot.sizes(vsframe.trace(data))
    rows, bits = read_axes(picture)[0].lines[0].get_data()
    assert dict(zip(rows, bits, strict=True)) == dict(
        enumerate(map(math.log2, [973, 64, 32, 28, 6]))
    )
    assert "973" in read_svg_lines(picture)


def test_zero_and_infinite_sizes_are_captioned(examples):
    trace = vsframe.trace(make_dataset(["x"], [[1, True], [3, True], [2, False]]), "interval")
    drawn = read_svg_text(plot.sizes(trace))
    assert "empty at row 3" in drawn
    assert "infinite up to row 2" in drawn


def test_the_entropy_curve_marks_the_given_counts(read_axes):
    picture = plot.entropy([9, 5])
    shares, bits = read_axes(picture)[0].lines[0].get_data()
    assert np.interp([0, 0.25, 0.5, 1], shares, bits) == pytest.approx([0, 0.8113, 1, 0], abs=1e-4)
    assert "[9+, 5−]: 0.940 bits" in read_svg_lines(picture)
    for counts in ([1, 2, 3], [0, 0], [-1, 1]):
        with pytest.raises(vsframe.BadInput):
            plot.entropy(counts)


def test_chinese_names_have_glyphs(examples):
    if not set(CJK_FONTS) & set(font_manager.get_font_names()):
        pytest.skip("no Chinese font is installed")
    data = vsframe.read_table(examples / "playtennis.csv")
    picture = plot.accuracy_by_size(trees.grow(data), 天气=data)
    assert picture.png
    assert "天气" in read_svg_lines(picture)


def test_accuracy_by_size_keeps_special_characters(examples, read_axes):
    data = vsframe.read_table(examples / "playtennis.csv")
    names = [*filter(str.isascii, SPECIAL_STRINGS), "_hidden"]
    with matplotlib.rc_context({"text.usetex": True}):  # the user's settings do not apply
        picture = plot.accuracy_by_size(trees.grow(data), **dict.fromkeys(names, data))
        lines = read_axes(picture)[0].lines
        assert picture.png
    assert lines[0].get_xydata()[[0, -1]].tolist() == [[1, 9 / 14], [8, 1]]
    assert len({(line.get_marker(), line.get_linestyle()) for line in lines}) == len(names)
    assert set(names) <= set(read_svg_lines(picture))


def test_curves_have_a_panel_for_each_learner(examples, read_axes):
    data = vsframe.read_table(examples / "playtennis.csv")
    result = vsframe.compare(data, ["conjunctive", "id3"], repeats=3, jobs=1)
    picture = plot.curves(result)
    for axes, (name, curve) in zip(read_axes(picture), result.curves.items(), strict=True):
        assert axes.get_title() == name
        assert axes.lines[0].get_xydata().tolist() == [
            [point.examples, point.right.value] for point in curve.points
        ]
    assert {"right", "wrong", "abstained", "space empty"} <= set(read_svg_lines(picture))


def test_the_matrix_shades_each_learners_accuracy(examples, read_axes):
    schema = vsframe.read_schema(examples / "enjoysport.toml")
    result = vsframe.compare_targets(schema, ["conjunctive"], ["rote", "id3"], repeats=2, jobs=1)
    picture = plot.matrix(result)
    right = result.cell("conjunctive", "id3").right.value
    assert read_axes(picture)[0].collections[0].get_array().tolist() == [[0], [right]]
    assert "100% abstained" in read_svg_lines(picture)


def test_the_plane_of_a_slack_space_outlines_the_best_box(read_axes):
    rows = [[x, y, 2 <= x <= 4 and 1 <= y <= 3] for x in range(7) for y in range(5)]
    space = vsframe.learn(make_dataset(["x", "y"], [*rows, [6, 4, True]]), "interval", slack=0)
    (outline,) = read_axes(plot.plane(space))[0].lines
    assert (set(outline.get_xdata()), set(outline.get_ydata())) == ({2, 4}, {1, 3})


def test_dates_are_drawn_as_boxes_on_an_axis_of_dates(read_axes):
    text = "day,x,label\n2020-01-01,1,no\n2020-02-01,2,yes\n2020-03-01,3,yes\n"
    picture = plot.plane(vsframe.learn(vsframe.read_table(io.StringIO(text)), "interval"))
    epoch = date(1970, 1, 1)
    expected = {(date(2020, month, 1) - epoch).days for month in (2, 3)}
    assert set(read_axes(picture)[0].lines[0].get_xdata()) == expected
    assert any(line.startswith("2020-0") for line in read_svg_lines(picture))
