"""The files of Weka, Orange and C4.5, and Parquet."""

import csv
import io

import pandas as pd
import pytest

from tests.io.factories import get_rows, read_text
from vsframe import Categorical, Integer, read_schema, read_table
from vsframe.data.attributes import Text
from vsframe.errors import BadInput
from vsframe.io.read_instances import read_table_with_schema

HEADER = (
    "@relation pets\n@attribute fur {soft,'very wiry'}\n@attribute age real\n@attribute ok {y,n}\n"
)
ROWS = [["soft", 0, "y"], ["very wiry", 7, "n"]]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "@data\nsoft,0,y, % a comment\n'very wiry',7,n,",
        HEADER + '@DATA\nsoft\t0\ty\n"very wiry"  7 n',
        HEADER + "@data soft,0d,y\n'very wiry',0x1.cp2,n,extra",
        HEADER + "@data\n{}\n{0 'very wiry', 1 7, 2 n}",
        HEADER.replace("real", "REAL [0,20] % years") + "@data\r\nsoft,0,y\r'very\\040wiry',7,n",
        HEADER.replace("{soft,", "{ soft\t") + "\n% rows\n@data\nsoft,,0,y\n'very wiry',7e0,n",
    ],
)
def test_arff_is_tokenized_as_in_weka(text):
    data = read_text(text)
    assert (get_rows(data), data.weights) == (ROWS, None)


def test_arff_instance_weights_follow_their_rows():
    data = read_text(HEADER + "@data\nsoft,1,y,{2.5}\nsoft,2,?,{9}\nsoft,3,n\n{1 4}, {0}")
    assert data.weights.tolist() == [2.5, 1, 0]


def test_arff_types_come_from_the_declarations():
    data = read_text(
        "@relation r\n@attribute 'due date' {1,2}\n@attribute tag string\n"
        "@attribute seen date \"dd/MM/yyyy 'at' HH:mm\"\n@attribute ok {y,n}\n@data\n"
        "2,'?','31/01/2024 at 09:30',y\n1,007,?,n"
    )
    assert (data.schema[0], type(data.schema[1])) == (Categorical("due date", ["1", "2"]), Text)
    assert repr(list(data.instances)) == "[('2', '?', '2024-01-31 09:30:00'), ('1', '007', None)]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@relation r\n@attribute bag relational\n", "line 2: attribute bag is relational"),
        (HEADER, "no @data line"),
        (HEADER + "@data\nsoft,1", "line 6: there are 2 values for 3"),
        (HEADER + "@data\nsoft,1,y\nsoft,old,y", "age: 'old' is not a number, on line 7"),
        (HEADER + "@data\n'soft,1,y", "line 6: a quote is never closed"),
        (HEADER + "@data\nsoft,1,y,{-1}", "line 6: the weight -1"),
        (HEADER + "@data\n{3 y}", "line 6: the sparse index 3"),
    ],
)
def test_bad_arff_is_refused_by_line(text, message):
    with pytest.raises(BadInput, match=message):
        read_text(text)


@pytest.mark.parametrize("name", ["labor", "soybean", "vote", "credit-g"])
def test_weka_files_have_the_rows_that_csv_finds(shared, name):
    path = shared / "datasets" / f"{name}.arff"
    lines = path.read_text().lower().partition("@data")[2].splitlines()
    rows = csv.reader((s for s in lines if s.strip("% ") and s[0] != "%"), quotechar="'")
    expected = [[cell.strip() == "?" for cell in row[:-1]] for row in rows]
    assert [[cell is None for cell in x] for x in read_table(path).instances] == expected


def test_orange_headers_give_types_and_roles():
    data = read_text(
        "ok\tlegs\tage\tfur\tname\tn\nd\tdiscrete\tc\tsoft very\\ wiry\ts\tc\n"
        "class\t\t\t\tmeta\tweight\nyes\t4\t1\tsoft\tRex\t2\nno\t2\t?\tvery wiry\tPip\t1\n"
    )
    assert get_rows(data) == [[4, 1, "soft", "yes"], [2, None, "very wiry", "no"]]
    assert list(map(type, data.schema)) == [Categorical, Integer, Categorical]
    assert (data.schema["fur"].declared, data.weights.tolist()) == (True, [2, 1])


def test_orange_files_need_no_roles():
    assert get_rows(read_text("n\tok\nc\td\n\t\n1\tyes\n2\tno")) == [[1, "yes"], [2, "no"]]


def test_orange_headers_are_read_in_csv_too():
    assert get_rows(read_text("ok,n\nd,c\nclass,\nyes,1\nno,2")) == [[1, "yes"], [2, "no"]]


def test_c45_names_declare_the_columns_of_data_and_test_files(tmp_path):
    (path := tmp_path / "pets.names").write_text(
        "| pets\nkept, sold.\n\ntag: ignore.\nfur: soft,\n  wiry, bald. | coat\nage: continuous."
    )
    data = read_text("t1, soft, 1.5, sold. | first\nt2, wiry, ?, kept\n", schema=path)
    assert get_rows(data) == [["soft", 1.5, "sold"], ["wiry", None, "kept"]]
    assert data.schema["fur"].values == ("soft", "wiry", "bald")
    assert (data.origin.classes, read_schema(path).names) == (("kept", "sold"), ("fur", "age"))
    for text in ("|1x3\nt3, bald, 2, kept.\n", "t3, bald, 2, kept. | last\n"):
        more = read_table_with_schema(io.StringIO(text), data.schema, data.origin, None)
        assert get_rows(more) == [["bald", 2, "kept"]]


def test_final_periods_of_boolean_test_labels_are_dropped():
    data = read_text("soft,1,yes\nwiry,2,no")
    source = io.StringIO("soft,3,no.\nwiry,4,yes.")
    assert read_table_with_schema(source, data.schema, data.origin, "yes").labels.tolist() == [
        "no",
        "yes",
    ]


def test_a_names_file_of_prose_is_refused(tmp_path):
    (path := tmp_path / "pets.names").write_text("1. Title: Pets\nCollected in spring")
    with pytest.raises(BadInput, match=r"pets\.names.*is not an attribute"):
        read_schema(path)


def test_parquet_is_read_without_the_frames_index():
    frame = pd.DataFrame({"fur": ["soft", None, "wiry"], "age": [1.5, 2, 3], "ok": [1, 0, 0]})
    content = frame.iloc[[2, 0, 1]].to_parquet()
    assert get_rows(read_text(content)) == [["wiry", 3, 0], ["soft", 1.5, 1], [None, 2, 0]]
    with pytest.raises(BadInput, match="cannot be read as Parquet"):
        read_text(content[:-20])
