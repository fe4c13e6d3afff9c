"""Hasse diagrams and trees, read back from their SVG."""

import pytest

import vsframe
from tests.render.factories import (
    SPECIAL_STRINGS,
    make_dataset,
    read_graph,
    read_svg_lines,
    read_svg_text,
)
from vsframe import plot, trees
from vsframe.language.notation import quote
from vsframe.render.figures.style import wrap_label
from vsframe.render.terminal import measure_width


@pytest.fixture
def enjoysport(examples):
    return vsframe.read_table(examples / "enjoysport.csv")


def test_the_diagram_matches_the_books_figure(enjoysport):
    s = "⟨Sunny, Warm, ?, Strong, ?, ?⟩"
    sunny, warm = "⟨Sunny, ?, ?, ?, ?, ?⟩", "⟨?, Warm, ?, ?, ?, ?⟩"
    left, middle = "⟨Sunny, ?, ?, Strong, ?, ?⟩", "⟨Sunny, Warm, ?, ?, ?, ?⟩"
    right = "⟨?, Warm, ?, Strong, ?, ?⟩"
    picture = plot.hasse(vsframe.learn(enjoysport))
    boxes, lines = read_graph(picture)
    assert boxes == {s, sunny, warm, left, middle, right}
    upper = {(sunny, left), (sunny, middle), (warm, middle), (warm, right)}
    assert lines == upper | {(left, s), (middle, s), (right, s)}
    assert {"G: most general", "S: most specific"} <= set(read_svg_lines(picture))
    assert "left out" not in read_svg_text(picture)


def test_a_large_space_shows_its_boundaries(enjoysport):
    space = vsframe.learn(enjoysport.take([0]))
    boxes, _ = read_graph(plot.hasse(space))
    assert boxes == {vsframe.describe(space.language, h) for h in [*space.S, *space.G]}
    assert "64 hypotheses. Those between S and G are left out" in read_svg_text(plot.hasse(space))
    assert len(read_graph(plot.hasse(space, limit=64))[0]) == 64


def test_a_huge_g_is_cut_short_and_counted():
    pairs = 12  # Haussler's family: G doubles with each negative
    rows = [[*("f" if i // 2 == n else "t" for i in range(2 * pairs)), False] for n in range(pairs)]
    data = make_dataset([f"a{i}" for i in range(2 * pairs)], [[*"t" * 2 * pairs, True], *rows])
    boxes, _ = read_graph(plot.hasse(vsframe.learn(data)))
    assert len(boxes) == 10
    assert f"and {2**pairs - 8:,} more" in boxes


def test_an_unlistable_g_is_marked(examples):
    hulls = f"{examples.parent}/convex_hulls.py:ConvexHulls"
    picture = plot.hasse(vsframe.learn(vsframe.read_table(examples / "pond.csv"), hulls))
    assert read_graph(picture)[1] == {("not listed", "(1, 1) (5, 1) (6, 3) (2, 5)")}


def test_converged_and_empty_spaces_are_labelled():
    converged = make_dataset(["a"], [["x", True], ["y", False]])
    assert "S and G" in read_svg_lines(plot.hasse(vsframe.learn(converged)))
    empty = converged.appended(("x",), False)
    assert "It emptied at row 3." in read_svg_text(plot.hasse(vsframe.learn(empty)))


def test_a_slack_space_marks_its_best_member(examples):
    space = vsframe.learn(vsframe.read_table(examples / "playtennis.csv"), slack=1)
    boxes, _ = read_graph(plot.hasse(space))
    assert boxes == {vsframe.describe(space.language, h) for h in space}
    assert "Best" in read_svg_lines(plot.hasse(space))
    sample = plot.hasse(space, limit=3)
    assert f"Showing {len(read_graph(sample)[0])} of 5 hypotheses" in read_svg_text(sample)


@pytest.mark.parametrize("text", SPECIAL_STRINGS)
def test_text_stays_text(text):
    data = make_dataset([text], [[text, True], ["other", False]])
    assert f"⟨{quote(text)}⟩" in read_svg_lines(plot.hasse(vsframe.learn(data)))
    labelled = vsframe.Dataset.from_rows([{text: text}, {text: "other"}], [text, "no"])
    assert (
        read_svg_lines(plot.tree(trees.grow(labelled, "id3"))).count(text) == 3
    )  # test, branch and leaf


def test_characters_that_xml_cannot_hold_are_spelled_out():
    data = make_dataset(["a\x00\x1b\uffff\ud800"], [["x", True], ["y", False]])
    assert "a\\x00\\x1b\\uffff\\ud800" in read_svg_lines(plot.tree(trees.grow(data, "id3")))


@pytest.mark.parametrize("text", ["天" * 40, "x" * 70, "one, two, " * 7])
def test_long_text_is_wrapped_whole_or_marked_as_cut(text):
    lines = wrap_label(text, 20, 10).split("\n")
    assert max(map(measure_width, lines)) <= 20
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    first, last = wrap_label(text, 20, 2).split("\n")
    assert (first, last[0], last[-9:]) == (lines[0], "…", text[-9:])


def test_the_tree_diagram_has_every_test_and_leaf(examples):
    drawn = read_svg_lines(plot.tree(trees.grow(vsframe.read_table(examples / "playtennis.csv"))))
    tests, branches = "Outlook Wind Humidity", "Overcast Rain Sunny Strong Weak High Normal"
    leaves = "Yes (4) No (2) Yes (3) No (3) Yes (2)"
    assert sorted(drawn[1:]) == sorted(f"{tests} {branches} {leaves}".split())


def test_a_large_tree_says_what_it_leaves_out():
    rows = [[f"v{n % 50}", n // 50, (n * n // 7) % 2 == 0] for n in range(1000)]
    tree = trees.grow(make_dataset(["wide", "deep"], rows), "id3")
    drawn = read_svg_text(plot.tree(tree))
    assert f"of {tree.size:,} nodes" in drawn
    assert "42 smaller branches" in drawn
    assert "more tests" in drawn


def test_a_tree_of_one_leaf_is_drawn():
    assert "True (1)" in read_svg_text(plot.tree(trees.grow(make_dataset(["a"], [["x", True]]))))
