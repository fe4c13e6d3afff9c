import csv
import io
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from vsframe.data.column import Column
from vsframe.io.read_table import read_table
from vsframe.render.csv_writer import format_csv


def format_rows(names, *rows):
    return format_csv(names, [Column.from_cells(cells) for cells in zip(*rows, strict=True)])


def test_formulas_stay_text_and_numbers_stay_numbers():
    row = ["=1+1", "@SUM(A1)", "-2+3", "\t=A1", "+", -2, "-1.5", 0.5, Fraction(1, 4), None]
    assert format_rows(["=x"], row) == "'=x\n'=1+1,'@SUM(A1),'-2+3,'=A1,+,-2,-1.5,0.5,0.25,"


def test_no_formula_begins_where_a_spreadsheet_splits_at_semicolons():
    text = format_rows(["x"], ["a;=1+1"])
    assert list(csv.reader(io.StringIO(text), delimiter=";")) == [["x"], ["a;=1+1"]]


def test_one_risky_cell_puts_its_whole_row_in_quotes():
    assert format_rows(["x", "y"], ["a", "b;=1+1"], ["c", "d"]) == 'x,y\n"a","b;=1+1"\nc,d'


@given(st.lists(st.tuples(*[st.text(' ,"\n\r\t;|a')] * 2), min_size=1))
def test_the_standard_reader_gets_each_cell(rows):
    text = format_rows(["x", "y"], *rows)
    assert list(map(tuple, csv.reader(io.StringIO(text, newline="")))) == [("x", "y"), *rows]


TEXT = st.text("=+-@'\",;a", min_size=1, max_size=5)


@given(st.lists(st.tuples(TEXT, TEXT, st.integers(-9, 9)), min_size=1, max_size=4))
def test_the_reader_reads_the_values_back(rows):
    text = format_rows(["first", "second", "n", "label"], *((*row, "yes") for row in rows))
    assert list(read_table(io.StringIO(text)).instances) == rows
