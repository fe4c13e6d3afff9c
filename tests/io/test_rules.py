import gzip

import numpy as np
import pandas as pd
import pytest

from tests.io.factories import get_rows, read_text
from vsframe.data.attributes import Categorical, Integer, Real
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.io import files
from vsframe.io.read_table import from_frame, read_table


def read_column(*cells, delimiter="\t", **options):
    text = "".join(f"{cell}{delimiter}yes\n" for cell in cells)
    return [x[0] for x in read_text(f"a{delimiter}label\n{text}", **options).instances]


def read_labelled(*labels, **options):
    return read_text("a,label\n" + "".join(f"x,{label}\n" for label in labels), **options)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("a,b,play\nx,y,yes\nx,z,no", "a b", 2),
        ("x,y,yes\nx,z,no", "1 2", 2),
        ("x,y,yes", "1 2", 1),
        ("p,q,sick\nr,s,ok\nt,u,sick", "1 2", 3),
        ("x,y,rare\nx,y,ok\nx,z,ok", "1 2", 3),
        ("5.1,3.5,rare\n4.9,3.0,ok\n4.7,3.2,ok", "1 2", 3),
        ("7,9,3\n4,5,1\n6,2,2", "1 2", 3),
        ("NA,p,yes\n4,q,no\n6,r,yes", "1 2", 3),
        ("u,v,y\n3,4,y\n5,6,n", "u v", 2),
        ("0,1,2\n1,1,0\n0,0,1", "0 1", 2),
        (
            "Air,Wind,Sky,Enjoy\nTemp,,,\nWarm,Weak,Blue,yes\nCold,Weak,Blue,no",
            "Air Temp Wind Sky",
            2,
        ),
        ("The weather data set\nsky wind play\nblue weak yes\ngrey weak no", "sky wind", 2),
        ("Weather,,\na,b,play\nx,y,yes\nx,z,no", "a b", 2),
        ('"a" "b" "play"\n"1" "x" "y" "yes"\n"2" "x" "z" "no"', "a b", 2),
        (
            "sky       air temp  play\nblue      very hot  yes\n          cold      no",
            "sky air temp",
            2,
        ),
    ],
)
def test_where_the_table_begins(text, names, rows):
    assert (" ".join(read_text(text).schema.names), len(read_text(text))) == (names, rows)


@pytest.mark.parametrize(
    "text",
    [
        "Sky,Air Temp,Play\nSunny,Warm,yes\nSky,Air Temp,Play\nRainy,Cold,no",
        "Weather, by day, 1997\n\nSky,Air Temp,Play\nSunny,Warm,yes\nRainy,Cold,no",
        "Sky   Air Temp Play\nSunny Warm     yes\nRainy Cold     no",
        "Sky\t\tAir Temp\tPlay\nSunny\tWarm\t\tyes\nRainy\t\tCold\t\tno",
    ],
)
def test_tables_typed_or_joined_by_hand(text):
    data = read_text(text)
    assert data.schema.names == ("Sky", "Air Temp")
    assert get_rows(data) == [["Sunny", "Warm", "yes"], ["Rainy", "Cold", "no"]]


def test_the_label_of_a_first_row_is_not_in_an_ignored_column():
    assert len(read_text("x,y,yes,hi\nz,w,no,ho", ignore=4)) == 2


def test_ten_amounts_in_one_unit_are_numbers():
    assert read_column(*(f"${n}.50" for n in range(10))) == [n + 0.5 for n in range(10)]
    assert read_column(*(f"{n},5 %" for n in range(10)))[:2] == [0.005, 0.015]
    assert read_column("$5", "$10") == ["$5", "$10"]
    assert "amounts in price as names" in read_text("price,buy\n$5,yes\n$10,no").origin.notes[0]


def test_the_header_can_be_settled():
    assert read_text("a,b,yes\nx,y,yes\nx,z,no", header=True).schema.names == ("a", "b")
    assert len(read_text("a,b,c\nx,y,d\nx,z,e", header=False)) == 3


@pytest.mark.parametrize(
    ("name", "cells", "is_id"),
    [
        ("Day", "D1 D2 D3 D4", True),
        ("Day", "D3 D1 D4 D2", True),
        ("Day", "1 2 3 4", True),
        ("Example", "first second third fourth", True),
        ("Example No.", "3 9 4 12", True),
        ("", "0 1 2 3", True),
        ("customer_id", "17 4 230 9", True),
        ("RID", "1 2 3 4", True),
        ("Tid", "1 2 3 4", True),
        ("x", "1 2 3 4", False),
        ("age", "1 2 3 4", False),
        ("Day", "Mon Tue Wed Thu", False),
        ("Number", "2 4 6 8", False),
        ("Paper", "A3 A4 A5 A6", False),
        ("id", "1 1 2 2", False),
    ],
)
def test_ids_are_detected_by_name_and_form(name, cells, is_id):
    text = f"{name},a,label\n" + "".join(f"{cell},x,yes\n" for cell in cells.split())
    assert len(read_text(text).schema) == 2 - is_id
    assert len(read_text(text, keep_id=True).schema) == 2


def test_rows_without_a_label_are_counted_and_change_no_column():
    data = read_text("n,a,label\n5,x,yes\n,,\nmean,y,\n7,x,no\n6,z,?")
    assert get_rows(data) == [[5, "x", "yes"], [7, "x", "no"]]
    assert data.rows.tolist() == [1, 3]
    assert data.origin.notes == ("left out 2 rows without a label",)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Warm", "warm ", "WARM", "Warm."], ["Warm"] * 4),
        (["no", "No", "no"], ["no"] * 3),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["AABB", "AaBb", "aabb"], ["AABB", "AaBb", "aabb"]),
        (["None", "NA", "Some", "?", ""], ["None", "NA", "Some", None, None]),
        (["e\u0301té", "été\xa0", "ｅｔｅ"], ["été", "été", "ete"]),
        (["5.0", "5", "1e2", "NA"], [5, 5, 100, None]),
        (["5.0", "2.5", "−1"], [5.0, 2.5, -1.0]),
        (["1,5", "1.200,25", "1.300"], [1.5, 1200.25, 1300.0]),
        (["1,200.5", "1,300"], [1200.5, 1300.0]),
        (["01", "1", "001"], ["01", "1", "001"]),
        (["2", "3", "4", "5more"], ["2", "3", "4", "5more"]),
        (["12345678901234567891", "3"], [12345678901234567891, 3]),
    ],
)
def test_cells_become_normalized_values(cells, values):
    assert repr(read_column(*cells)) == repr(values)


def test_the_spelling_kept_does_not_depend_on_row_order():
    assert read_column("warm", "Warm") == read_column("Warm", "warm") == ["Warm", "Warm"]


def test_a_comma_before_three_digits():
    assert read_column("1,234", "2,500", delimiter=";") == [1.234, 2.5]
    assert read_column('"1,234"', '"2,500"', delimiter=",") == [1234, 2500]
    with pytest.raises(BadInput, match=r"row 1, column a.*1,234"):
        read_column("1,234", "2,500")
    with pytest.raises(BadInput, match=r"row 2, column a.*1\.200"):
        read_column("950", "1.200", delimiter=";")


def test_a_word_among_measurements_is_an_error():
    with pytest.raises(BadInput, match=r"row 3, column a: '4\.o'.*categorical='a'"):
        read_column("1.5", "2.5", "4.o", "3")
    assert read_column("1.5", "2.5", "4.o", "3", categorical="a") == ["1.5", "2.5", "4.o", "3"]


def test_categorical_numbers_keep_significant_zeros():
    data = read_text("a,b,label\n1,007,yes\n2,12,no", categorical="all")
    assert get_rows(data) == [[1, "007", "yes"], [2, "12", "no"]]
    assert all(isinstance(attribute, Categorical) for attribute in data.schema)
    assert read_column("1.1", "1.10", categorical="a") == ["1.1", "1.10"]


@pytest.mark.parametrize(
    "pair",
    ["yes no", "Y N", "TRUE FALSE", "1 0", "+1 -1", "+ −", "P N", "pos neg", "Oui Non", "是 否"],
)
def test_boolean_pairs_need_no_positive(pair):
    yes, no = pair.split()
    assert read_labelled(no, yes, yes.lower()).is_positive().tolist() == [False, True, True]
    assert read_labelled(no, no).is_positive().tolist() == [False, False]
    assert read_labelled(yes, yes).is_positive().tolist() == [True, True]


def test_other_labels_need_a_positive():
    data = read_labelled("sick", "ok", "dead")
    with pytest.raises(BadInput, match=r"dead, ok, sick.*positive"):
        data.is_positive()
    assert read_labelled("sick", "ok", "dead", positive="Sick").is_positive().tolist() == [1, 0, 0]
    assert read_labelled(0, 1, 2, positive="2").is_positive().tolist() == [0, 0, 1]
    assert read_labelled("yes", "no", "maybe", positive="yes").is_positive().tolist() == [1, 0, 0]
    assert read_labelled("yes", "no", "maybe", "maybe").positive is None
    assert read_labelled("no", "no", positive="yes").is_positive().tolist() == [0, 0]
    with pytest.raises(BadInput, match="Did you mean 'sick'"):
        read_labelled("sick", "ok", positive="sik")


@pytest.mark.parametrize("positive", [None, "yes"])
@pytest.mark.parametrize("typo", ["yse", "Yess", "yes.", "Y", "1", "true", "noo"])
def test_a_misspelled_label_is_never_a_negative(typo, positive):
    with pytest.raises(BadInput, match=f"row 3, column label: the label '{typo}'"):
        read_labelled("yes", "no", typo, "yes", positive=positive)


def test_a_misspelled_label_in_the_first_row_does_not_make_it_a_header():
    with pytest.raises(BadInput, match="row 1, column 3"):
        read_text("x,y,yse\nx,y,yes\nx,z,no")


def test_labels_elsewhere_are_pointed_out():
    assert "--target play" in read_text("play,sky\nyes,blue\nno,grey").origin.notes[0]


def test_missing_value_mode_fills_only_categories():
    text = "a,b,label\nx,1,yes\n?,2,no\ny,,no"
    assert get_rows(read_text(text)) == [["x", 1, "yes"], [None, 2, "no"], ["y", None, "no"]]
    assert list(read_text(text, missing="value").instances)[1:] == [
        ("(missing)", 2),
        ("y", None),
    ]
    schema = Schema([Categorical("a", ["y", "x"])])
    assert read_text(text, missing="value", schema=schema).schema["a"].values == (
        "y",
        "x",
        "(missing)",
    )


SCHEMA = Schema([Categorical("Sky", ["Sunny", "Rainy"]), Integer("x", 0, 10), Real("w", 0.0, 5.0)])


@pytest.mark.parametrize(
    "text",
    [
        "w,X,sky,label\n1.5,3,sunny,yes",
        "Sunny,3,1.5,yes",
        "id,Sky,x,w,label\n1,Sunny,3.0,1.5,yes",
    ],
)
def test_a_schema_gives_the_names_the_order_and_the_spellings(text):
    data = read_text(text, schema=SCHEMA)
    assert (data.schema, get_rows(data)) == (SCHEMA, [["Sunny", 3, 1.5, "yes"]])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        (",,\n \n", {}, "is empty"),
        (gzip.compress(b"a,b\nx,yes\n", mtime=0), {}, "binary"),
        (b"PK\x03\x04 and no more", {}, "not a workbook"),
        ("<!DOCTYPE html>\n<p>a,b</p>", {}, "web page"),
        ('[{"a": "x", "b": "yes"}]', {}, "JSON"),
        ("a,b,label", {}, "no rows"),
        ("a\nx\ny", {}, "at least one other"),
        ("a,b,label\nx,y,yes\nx,no\nx,z,no", {}, "line 3 has 2 cells"),
        ("x,yes\nx,y,yes\nx,z,no", {}, "line 1 has 2 cells"),
        ("a,b,label\nx,y,yes\nx,z,no\nx", {}, "line 4 has 1 cell "),
        ("a,b,label\nx,y,yes\nx,y,z,no\nx,z,no", {}, "line 3 has 4 cells"),
        ('a,b,label\nx,y,"yes\nx,z,no\n', {}, "quote on line 2"),
        ("sky    air  play\nblue   hot  yes\ngrey no\nblue   wet  no", {}, "line 3 has 2 cells"),
        ("colour,n,play\n#f00,1,yes\n#0f0,no\n#0f0,3,no", {}, "line 3 has 2 cells"),
        ("sky,play\nblue,yes\ngrey,no\n\nblue", {}, "line 5 has 1 cell"),
        ("a,b,label\nx,y,\nx,z,", {}, "column label has no labels"),
        ("a,a,label\nx,y,yes", {}, "named 'a'"),
        ("sky,play\nx,yes", {"target": "paly"}, "Did you mean 'play'"),
        ("sky,b,play\nx,y,yes", {"ignore": ["skye"]}, "Did you mean 'sky'"),
        ("sky,play\nx,yes", {"missing": "fill"}, "drop"),
        ("sky,play\nx,yes", {"encoding": "klingon"}, "klingon"),
        ("Sky,x,w,y\nSuny,3,1,yes", {"schema": SCHEMA}, "row 1, column Sky.*Did you mean 'Sunny'"),
        ("Sky,x,w,y\nSunny,3,1,yes\nSunny,11,1,no", {"schema": SCHEMA}, "row 2, column x: 11"),
        ("Sky,x,w,y\nSunny,2.5,1,yes", {"schema": SCHEMA}, "whole numbers"),
        ("Sky,x,y\nSunny,3,yes", {"schema": SCHEMA}, "no column 'w'"),
        ("@relation r\n@attribute a {x}\n@attribute c {p}\n@data\nz,p", {}, "z.*line 5"),
    ],
)
def test_bad_input_has_a_location_and_a_cause(text, options, message):
    with pytest.raises(BadInput, match=message):
        read_text(text, **options)


def test_files_that_cannot_be_read(examples, monkeypatch):
    with pytest.raises(BadInput, match=r"Did you mean 'enjoysport\.csv'"):
        read_table(examples / "enjoysprt.csv")
    with pytest.raises(BadInput, match="Cannot read"):
        read_table(examples)
    with pytest.raises(BadInput, match="100,000 columns"):
        read_text("a," * 100_001)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    with pytest.raises(BadInput, match="the limit"):
        read_table(examples / "enjoysport.csv")


def test_from_frame_guesses_nothing():
    frame = pd.DataFrame({"id": [1, 2, 3], "a": ["x", None, "y"]})
    data = from_frame(frame, pd.Series(["yes", "Yes", "yse"], name="play"))
    assert get_rows(data) == [[1, "x", "yes"], [2, None, "Yes"], [3, "y", "yse"]]
    assert (data.positive, data.origin.target) == (None, "play")
    assert from_frame(np.eye(2), np.array([0, 1])).is_positive().tolist() == [False, True]
    with pytest.raises(BadInput, match="3 instances and 2 labels"):
        from_frame(frame, [0, 1])
    with pytest.raises(BadInput, match="row 2, column 1: inf"):
        from_frame(np.array([[1.5], [np.inf]]), [0, 1])


@pytest.mark.parametrize(
    "text",
    [
        "A B C f\nT T F T\nT F F T\nF T T F",
        "P,Q,F\nT,T,T\nT,F,T\nF,T,F",
        "free,long,spam\nyes,no,spam\nyes,yes,spam\nno,no,ham",
    ],
)
def test_a_truth_table_s_target_may_be_named_like_a_label(text):
    assert len(read_text(text)) == 3


def test_a_first_row_that_only_its_label_makes_data_is_reported():
    rows = "cheap,ann,spam\ncheap,bob,spam\nlunch,bob,ham"
    assert "--header" in read_text(f"word,sender,spam\n{rows}").origin.notes[0]
    assert read_text(rows).origin.notes == ()


@pytest.mark.parametrize(
    "row",
    ["<a, b, c>, +", "x1 = <a b c>, +", "⟨a, b⟩ yes", "(1,2) +", "['a','b','yes'],", "<a b c> +"],
)
def test_tuples_from_slides_are_refused(row):
    with pytest.raises(BadInput, match=r"line 1 .* in brackets"):
        read_text(f"{row}\n{row}\n{row}")


@pytest.mark.parametrize("cell", ["<=30", "<5", "(0-5]", "[a]", "<unknown>"])
def test_a_value_may_begin_with_a_bracket(cell):
    assert get_rows(read_text(f"{cell},>50K,big (very),yes")) == [
        [cell, ">50K", "big (very)", "yes"]
    ]


def test_markdown_s_short_rule_is_no_row():
    assert get_rows(read_text("|a|b|play|\n|:--|:-:|--:|\n|-|x|+|")) == [["-", "x", "+"]]


def test_a_column_of_names_stays_and_is_reported():
    text = "Pet name,fur,pet\n" + "".join(f"{n},soft,yes\n" for n in ("Al", "Bo", "Cy", "Di", "Ed"))
    assert read_text(text).schema.names == ("Pet name", "fur")
    assert "--ignore 'Pet name'" in read_text(text).origin.notes[0]
    assert (
        read_text(text, keep_id=True).origin.notes
        == read_text(text + "Al,soft,no").origin.notes
        == ()
    )


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('"a,b,play"\n"x,y,yes"\n"x,z,no"', "Each row is one cell"),
        ("{\\rtf1\\ansi\n\\f0 a,b,play\\\nx,y,yes\\\nx,z,no}", "Save it as plain text"),
    ],
)
def test_tables_that_an_editor_has_wrapped(text, remedy):
    with pytest.raises(BadInput, match=remedy):
        read_text(text)


def test_a_remark_beside_a_sheet_s_table(tmp_path):
    columns = {"a": ["x", "y", "z"], "play": ["yes", "no", "no"], "": ["ask", None, None]}
    pd.DataFrame(columns).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(BadInput, match=r"line 2 .* Clear the cells beside the table"):
        read_table(tmp_path / "t.xlsx")


def test_a_long_column_of_bins():
    bins = pd.cut(range(30_000), 3)
    data = read_table(pd.DataFrame({"bin": bins, "label": "yes"}))
    assert set(data.schema["bin"].values) == set(bins.categories)
