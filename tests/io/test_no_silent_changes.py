"""No row vanishes, and no value changes its type, without a note or an error."""

import io
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pytest

from tests.io.factories import get_rows, read_text, write_workbook
from vsframe import Dataset, Integer, Opaque, Real, Schema, read_instances, read_table
from vsframe.errors import BadInput
from vsframe.io.read_instances import read_new_rows, read_table_with_schema


def read_input_cells(training_text, new_text):
    training = read_text(training_text)
    rows = read_new_rows(io.StringIO(new_text), training.schema, training.origin)
    return list(zip(*(column.tolist() for column in rows.columns), strict=True))


@pytest.mark.parametrize("token", ["NA", "#N/A", "nan"])
@pytest.mark.parametrize(("positive", "negative"), [(1, 0), ("TRUE", "FALSE")])
def test_na_among_boolean_labels_is_no_label(token, positive, negative):
    text = f"fur,ok\nsoft,{positive}\nwiry,{token}\nnone,{negative}"
    data = read_text(text)
    more = read_table_with_schema(io.StringIO(text), data.schema, data.origin, data.positive)
    assert get_rows(data) == get_rows(more) == [["soft", positive], ["none", negative]]
    assert data.origin.notes == (f"left out 1 row without a label ({token})",)


def test_na_among_other_words_is_a_class():
    assert read_text("n,region\n1,EU\n2,NA\n3,#N/A").labels.tolist() == ["EU", "NA"]


def test_a_third_class_beside_yes_and_no_is_reported():
    [note] = read_text("a,ok\nx,yes\ny,no\nz,perhaps").origin.notes
    assert "'perhaps' (first in row 3)" in note


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("12,40,oak\n15,33,elm\n9,51,ash", ("1", "2")),
        ("height,girth,Felled\n12,40,Felled\n15,33,Kept\n9,51,Felled", ("height", "girth")),
        ("1990,2000,2010\nlow,high,rose\nlow,low,fell", ("1990", "2000")),
        ("born,kind\n2020-01-05,kind\n2021-03-01,harsh", ("born",)),
        ("0,1,2,species\n5.1,3.5,1.4,a\n4.9,3.0,1.3,b", ("0", "1", "2")),
    ],
)
def test_column_types_decide_the_header(text, names):
    assert read_text(text).schema.names == names


@pytest.mark.parametrize(
    "text", ["height,2020,ok\n1.5,30,yes\n2.5,40,no", "5more,red,yes\n2,red,no\n4,blue,yes"]
)
def test_conflicting_evidence_about_the_header_is_an_error(text):
    with pytest.raises(BadInput, match=r"line 1 may be a header or an example.*header=True"):
        read_text(text)
    assert (len(read_text(text, header=True)), len(read_text(text, header=False))) == (2, 3)


def test_a_column_named_like_a_label_is_suggested():
    [note] = read_text("wet,Outcome,cold\nT,won,T\nF,lost,F\nT,lost,F").origin.notes
    assert "--target Outcome" in note


def test_hashes_and_dashes_with_the_tables_width_are_values():
    assert len(read_text("tag,n,ok\n#1,---,+\n---,+,-\n# note\n---,---,-\n-----\n+,-,+")) == 4
    assert read_input_cells("tag,ok\n#a,yes\nb,no", "tag\n#c\n---\nb") == [
        ("#c",),
        ("---",),
        ("b",),
    ]
    assert read_input_cells("u,v,ok\n+,---,+\n---,+,-", "u,v\n---,---") == [("---", "---")]


def test_ids_and_leading_zeros_are_carried():
    assert read_input_cells("R1,x,u,1\nR2,y,v,0\nR3,x,v,1", "R8,X,u") == [("R8", "X", "u")]
    assert read_input_cells("pin,ok\n0042,yes\n17,no", "ok,pin\nno,0042") == [("0042", "no")]


def test_spaces_do_not_split_the_values_of_a_single_attribute():
    training = "city,ok\nNew York,yes\nOslo,no"
    assert read_input_cells(training, "New York\nSan Juan") == [("New York",), ("San Juan",)]
    assert read_input_cells(training, "Oslo no") == [("Oslo", "no")]


def test_any_run_of_spaces_and_tabs_separates_cells():
    text = "Fur   Tail   Pet\nsoft\tlong\tyes\nwiry\t\tshort \t no\nsoft short yes"
    assert get_rows(read_text(text))[1:] == [["wiry", "short", "no"], ["soft", "short", "yes"]]


def test_decimals_are_not_ids():
    assert read_text("tube ID,n,ok\n0.5,1,yes\n1.25,1,no").schema.names == ("tube ID", "n")


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        ("0.5 - 2.5 n.a.", [0.5, None, 2.5, None], "read -, n.a. as missing in x"),
        ("0.5 1.5 lots", ["0.5", "1.5", "lots"], "read x as text because of 'lots'"),
        ("02139 10001", [2139, 10001], "read 02139 as a number in x (--text keeps leading zeros)"),
    ],
)
def test_a_change_of_type_is_reported(cells, values, note):
    data = read_text("x,ok\n" + "".join(f"{cell},yes\n" for cell in cells.split()))
    assert (data.instances.columns[0].tolist(), data.origin.notes) == (values, (note,))


def test_infinity_among_numbers_is_an_error():
    with pytest.raises(BadInput, match="row 2, column x: 'inf'"):
        read_text("x,ok\n1,yes\ninf,no")


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame])
def test_decimal_columns_are_numbers(make_frame):
    columns = {"price": [Decimal("1.50"), Decimal("2.25")], "n": [Decimal(1), Decimal(2)]}
    data = read_table(make_frame(columns | {"ok": [1, 0]}))
    assert list(map(type, data.schema)) == [Real, Integer]
    assert list(read_instances(make_frame(columns), data.schema)) == [(1.5, 1), (2.25, 2)]


CODES = "code,ok\nXY-9,yes\nXY-9,yes\nxy-9,no\n007,no\nNA,no"
CODE_ROWS = [("XY-9",), ("XY-9",), ("xy-9",), ("007",), ("NA",)]


def test_text_columns_are_kept_as_written_by_every_route():
    data = read_text(CODES, text="code")
    assert list(data.instances) == CODE_ROWS
    for source in (io.StringIO(CODES), CODE_ROWS, pd.DataFrame(CODE_ROWS, columns=["code"])):
        assert list(read_instances(source, data.schema, data.origin)) == CODE_ROWS


def test_cells_are_restored_for_a_language_that_takes_them_as_opaque():
    view = Schema([Opaque("code")])
    words, numbers = read_text(CODES), read_text("code,ok\n0100,yes\n1.50,no")
    assert words.instances[2] == ("XY-9",)
    combined = words.take([2, 3]).appended(["Xy-9"], True).concat(numbers).restore_text(view)
    assert combined.instances.columns[0].tolist() == ["xy-9", "007", "Xy-9", "0100", "1.50"]
    assert list(read_instances(io.StringIO(CODES), combined.schema)) == CODE_ROWS
    assert combined.restore_text(view) is combined


def test_a_category_that_differs_in_nearly_every_row_is_reported():
    rows = "".join(f"soft,owner {chr(97 + n % 19)},{n % 2}\n" for n in range(20))
    assert "--ignore name" in read_text(f"fur,name,ok\n{rows}").origin.notes[0]


def test_merged_cells_take_their_ranges_value():
    book = openpyxl.Workbook()
    for row in (["Pets"], ["fur", "tail", "ok"], ["soft", "long", "yes"], [None, "short", "no"]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.save(file := io.BytesIO())
    assert get_rows(read_text(file.getvalue())) == [
        ["soft", "long", "yes"],
        ["soft", "short", "no"],
    ]


def test_a_panic_in_the_workbook_library_is_one_error(capfd):
    book = openpyxl.load_workbook(io.BytesIO(write_workbook([["day", "ok"], [-1e300, "yes"]])))
    book.active["A2"].number_format = "yyyy-mm-dd"
    book.save(file := io.BytesIO())
    with pytest.raises(BadInput, match="not a workbook that can be read"):
        read_text(file.getvalue())
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_file_that_does_not_decode_is_refused_by_line(encoding):
    content = "thé,ok\r\nvert,oui\r\n".encode("utf-8-sig") + "brûlé,non".encode("cp1252")
    with pytest.raises(BadInput, match="line 3 is not valid utf-8"):
        read_text(content, encoding=encoding)


def test_the_weight_column_is_neither_an_attribute_nor_the_target():
    text = "fur,ok,count\nsoft,yes,3\nwiry,,9\nwiry,no,0.5"
    data = read_text(text, weight="count")
    assert (data.schema.names, data.origin.target) == (("fur",), "ok")
    more = read_table_with_schema(io.StringIO(text), data.schema, data.origin, data.positive)
    assert data.weights.tolist() == more.weights.tolist() == [3, 0.5]


@pytest.mark.parametrize("weight", ["-1", "", "many", "inf"])
def test_a_bad_weight_is_refused_by_row(weight):
    with pytest.raises(BadInput, match="row 2, column w"):
        read_text(f"w,fur,ok\n1,soft,yes\n{weight},wiry,no", weight="w")


def test_every_form_of_python_data_gives_the_same_instances():
    columns = {"n": [1, 2], "word": ["a", "B"]}
    data = Dataset.from_rows(pd.DataFrame(columns), [True, False])
    records = [{"word": "a", "n": 1}, {"word": "B", "n": 2}]
    for source in (columns, records, pl.DataFrame(columns), data, iter([(1, "a"), (2, "B")])):
        assert list(read_instances(source, data.schema)) == [(1, "a"), (2, "B")]
