import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.io.factories import get_rows, read_text
from vsframe.data.attributes import Categorical, Opaque
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.io.read_instances import read_instances, read_table_with_schema
from vsframe.io.read_table import from_frame

ROWS = "D1,Sunny,2,1.5,Yes\nD2,Rainy,5more,2.5,No\nD3,Sunny,4,3,Yes\n"
TRAINING = "Day,Sky,Doors,Weight,Play\n" + ROWS


def read_new_instances(source, training=TRAINING, **options):
    data = read_text(training, **options)
    source = io.StringIO(source) if isinstance(source, str) else source
    return list(read_instances(source, data.schema, data.origin))


def read_more_examples(text, training=TRAINING, **options):
    data = read_text(training, **options)
    return read_table_with_schema(io.StringIO(text), data.schema, data.origin, data.positive)


@pytest.mark.parametrize(
    "source",
    [
        "Sky,Doors,Weight\nSunny,2,1.5",
        "weight;Remark;SKY;doors\n1,5;new;sunny;2",
        "New cars\n\nSky,Doors,Weight,Play\nSunny,2,1.5,",
        "Sunny,2,1.5",
        "Sunny 2 1.5",
        "Sunny,2,1.5,No",
        "D9,Sunny,2,1.5",
        "D9,Sunny,2,1.5,?",
        [("Sunny", "2", 1.5)],
        [{"Weight": 1.5, "Sky": "sunny", "Doors": 2}],
        np.array([["Sunny", "2", "1.5"]]),
        pd.DataFrame({"Weight": [1.5], "Doors": [2], "Sky": ["Sunny"]}),
        pd.DataFrame([["Sunny", 2, 1.5]]),
        pl.DataFrame({"Weight": [1.5], "Doors": [2], "Sky": ["Sunny"]}),
    ],
)
def test_one_new_instance_is_read_by_the_training_rules(source):
    assert read_new_instances(source) == [("Sunny", "2", 1.5)]


def test_a_table_without_a_header_takes_instances_with_one():
    assert read_new_instances("Sky,Doors,Weight\nSunny,2,1.5", ROWS) == [("Sunny", "2", 1.5)]


def test_new_and_missing_values_pass():
    text = "Foggy,,\nFOGGY,6,NA\n?,4,7"
    assert read_new_instances(text) == [("Foggy", None, None), ("Foggy", "6", None), (None, "4", 7)]
    assert read_new_instances("?,4,7", missing="value") == [("(missing)", "4", 7)]
    assert read_new_instances("Sky,Doors,Weight") == []


def test_the_decimal_mark_is_the_training_table_s():
    assert read_new_instances("a\tb\n1,234\tx", "a;b;y\n1,5;x;yes") == [(1.234, "x")]
    assert read_new_instances("a,b\n1.234,x", "a;b;y\n1,5;x;yes") == [(1.234, "x")]


def test_opaque_values_are_never_altered():
    rows = [(" a ",), ("?",), (None,), (frozenset({1}),)]
    assert list(read_instances(rows, Schema([Opaque("thing")]))) == rows


def test_an_array_s_columns_are_not_matched_to_a_frame_s_numbers():
    data = from_frame(np.array([[1, 2], [3, 4]]), [0, 1])
    assert list(read_instances(pd.DataFrame([[5, 6, 1]]), data.schema, data.origin)) == [(5, 6)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sky,Dors,Weight\nSunny,2,1.5", "no column Doors. It has Dors"),
        ("Himmel,Türen,Gewicht\nSunny,2,1.5", "no column Sky, Doors, Weight"),
        ("Sunny,2", "Give these 3"),
        ("Sunny,2,1.5\nSunny,2,heavy", "row 2, column 3: 'heavy' is not a number"),
        ("Sky,Doors,Weight\nSunny,2,1\nFoggy,2,1", "row 2, column Sky: 'Foggy' is not a value"),
    ],
)
def test_bad_instances_are_refused_with_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        read_new_instances(text, schema=Schema([Categorical("Sky", ["Sunny", "Rainy"])]))


@pytest.mark.parametrize(
    "text",
    [
        "play,Sky,Doors,Weight\nno,foggy,2,1\n,Rainy,2,1\nYES,sunny,4,2",
        "foggy,2,1,FALSE\nRainy,2,1,?\nsunny,4,2,TRUE",
        "D4,foggy,2,1,0\nD5,Rainy,2,1,\nD6,sunny,4,2,1",
    ],
)
def test_more_examples_use_the_training_labels_and_spellings(text):
    data = read_more_examples(text)
    assert get_rows(data) == [["foggy", "2", 1, "No"], ["Sunny", "4", 2, "Yes"]]
    assert (data.rows.tolist(), data.is_positive().tolist()) == ([1, 3], [False, True])
    assert "foggy" in data.schema["Sky"].values


def test_the_first_positive_may_come_later():
    assert read_more_examples("y,P\nz,N", "x,N\nz,N").is_positive().tolist() == [True, False]


def test_label_typos_in_more_examples_are_refused():
    with pytest.raises(BadInput, match="row 2, column 4: 'Yse'"):
        read_more_examples("Sunny,2,1,Yes\nSunny,2,1,Yse")
    with pytest.raises(BadInput, match="no column Play"):
        read_more_examples("Sky,Doors,Weight,Remark\nSunny,2,1,fine")
    diseases = "a,state\nx,sick\ny,well"
    with pytest.raises(BadInput, match="Did you mean 'sick'"):
        read_more_examples("x,sik", diseases, positive="sick")
    assert read_more_examples("x,dead\nx,Sick.", diseases, positive="sick").labels.tolist() == [
        "dead",
        "sick",
    ]


@pytest.mark.parametrize(("header", "names"), [("", "1,2,3"), ("u,v,w,play\n", "u,v,w")])
def test_a_first_row_of_unknown_words_is_never_guessed_at(header, names):
    training, rows = f"{header}a,b,c,yes\nd,e,f,no", "x,y,z\na,b,c"
    with pytest.raises(BadInput, match="line 1 may be a header or an instance"):
        read_new_instances(rows, training)
    assert read_new_instances(f"{names}\n{rows}", training) == [("x", "y", "z"), ("a", "b", "c")]


def test_unknown_words_above_yes_and_no_are_a_header():
    training = "a,b,c,yes\nd,e,f,no"
    assert len(read_more_examples(f"u,v,w,play\n{training}", training)) == 2


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "юг"), ("gb18030", "晴")])
def test_a_short_file_has_the_training_table_s_encoding(encoding, word):
    training = f"a,b,play\n{word},x,yes".encode(encoding)
    for own in (encoding, "utf-8", "utf-16"):
        source = io.BytesIO(f"{word},x".encode(own))
        assert read_new_instances(source, training, encoding=encoding) == [(word, "x")]
