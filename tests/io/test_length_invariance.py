"""Repeating a table's rows, or splitting it with Arrow, changes nothing but the counts."""

import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.factories import get_rows, read_text, write_delimited
from vsframe.errors import BadInput
from vsframe.io.formats import delimited
from vsframe.io.read_instances import read_new_rows

CELL_POOLS = [
    ["1.1", "1.10", "1.2", "2", "-0.0", "3e-2", "7.25"],
    ["18.612", "950", "4.716", "12"],
    ["1,5", "2,25", "1.200", "7", "1,200"],
    ["007", "7", "12", "0", "NA", "300"],
    ["1.5", "2.5", "3.5", "4.5", "-", "n.a.", "", "?", " 6.5"],
    ["1.5", "2.5", "3.5", "4.5", "inf", "4.o", "1e999", "9007199254740993"],
    ["Warm", "warm", "cold ", "#f00", "---", "'=A1", "", 'a "b"'],
    ["2024-01-31", "2024-02-01 09:30", "NaT", "2023-12-01", "soon"],
    ["D1", "D2", "D3", "D4", "D5"],
]
LABEL_POOLS = [["yes", "no"], ["1", "0", "NA", ""], ["yes", "no", "maybe", "yse"]]


@st.composite
def draw_rows(draw):
    pools = [*draw(st.lists(st.sampled_from(CELL_POOLS), min_size=2, max_size=3))]
    pools.append(draw(st.sampled_from(LABEL_POOLS)))
    return draw(st.lists(st.tuples(*map(st.sampled_from, pools)), min_size=2, max_size=7))


def describe_outcome(rows, copy_count, delimiter, options):
    """Return what reading gives, without what depends on the number of rows."""
    header = [*"abc"[: len(rows[0]) - 1], "label"]
    try:
        text = write_delimited([header, *rows * copy_count], delimiter=delimiter)
        data = read_text(text, header=True, **options)
    except BadInput as error:
        return str(error)
    notes = [re.sub(r"\d+ rows?", "rows", note) for note in data.origin.notes]
    first_copy = get_rows(data)[: len(data) // copy_count]
    assert get_rows(data) == first_copy * copy_count
    return repr(first_copy), data.schema, data.positive, notes


@settings(max_examples=150)
@given(
    draw_rows(),
    st.sampled_from(",;\t"),
    st.sampled_from([{}, {"categorical": "a"}, {"text": "b"}, {"missing": "value"}]),
)
def test_repeating_the_rows_changes_only_the_counts(rows, delimiter, options):
    expected = describe_outcome(rows, 1, delimiter, options)
    assert describe_outcome(rows, 3, delimiter, options) == expected
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "MIN_BYTES_FOR_ARROW", 0)
        assert describe_outcome(rows, 1, delimiter, options) == expected
        assert describe_outcome(rows, 3, delimiter, options) == expected


def test_versions_stay_distinct_in_a_long_file():
    versions = [f"{major}.{minor}" for major in range(40) for minor in range(1, 21)]
    text = "release,ok\n" + "".join(f"{version},yes\n" for version in versions) * 20
    assert len(text) > delimited.MIN_BYTES_FOR_ARROW
    assert set(read_text(text, categorical="release").schema[0].values) == set(versions)


def test_an_ambiguous_mark_is_refused_in_a_long_file():
    prices = [f"{number // 1000}.{number % 1000:03}" for number in range(1001, 20_000)]
    with pytest.raises(BadInput, match=r"row 1, column Kosten: the mark in 1\.001"):
        read_text("Kosten;ok\n" + "".join(f"{price};ja\n" for price in [*prices, "875"]))


def test_input_cells_are_carried_as_written_in_a_long_file():
    training = read_text("size,ok\n1,yes\n2,no")
    rows = [[f"{n}.10", "NA" if n == 700 else f"{n}", f"{n}.0"] for n in range(8000)]
    source = io.StringIO(write_delimited([["ref", "account", "size"], *rows]))
    new_rows = read_new_rows(source, training.schema, training.origin)
    assert [list(row) for row in zip(*(c.tolist() for c in new_rows.columns), strict=True)] == rows
    assert new_rows.instances[-1] == (7999,)
