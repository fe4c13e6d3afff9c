import io
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vsframe
from tests.io.factories import read_text, to_columns, write_delimited, write_workbook
from vsframe.data.attributes import Date, DateTime, Time
from vsframe.errors import BadInput

COLUMNS = {
    Date: [date(1969, 12, 31), None, date(2024, 2, 29)],
    DateTime: [datetime(2024, 1, 5), None, datetime(2024, 1, 5, 9, 30, 15)],
    Time: [time(0, 0), None, time(23, 59, 30)],
}
WRITERS = {
    "text": lambda rows: io.StringIO(write_delimited(rows)),
    "workbook": lambda rows: io.BytesIO(write_workbook(rows)),
    "pandas": lambda rows: pd.DataFrame(to_columns(rows)),
    "polars": lambda rows: pl.DataFrame(to_columns(rows)),
    "rows": lambda rows: rows,
}


def get_moments(instances):
    return [value if value is None else value.to_python() for (value,) in instances]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("kind", COLUMNS)
def test_dates_and_times_are_ordered_from_every_source(kind, writer):
    rows = [["when", "ok"], *([moment, "yes"] for moment in COLUMNS[kind])]
    data = vsframe.read_table(WRITERS[writer](rows))
    assert (type(data.schema[0]), get_moments(data.instances)) == (kind, COLUMNS[kind])
    again = vsframe.read_instances(io.StringIO(write_delimited(rows)), data.schema, data.origin)
    assert list(again) == list(data.instances)


def test_numpy_datetimes_keep_nat_missing():
    cells = np.array(["2024-03-01", "NaT"], "datetime64[ns]").reshape(2, 1)
    data = vsframe.Dataset.from_rows(cells, [True, False])
    assert get_moments(data.instances) == [date(2024, 3, 1), None]


@given(st.lists(st.datetimes(datetime(1800, 1, 1), datetime(2200, 1, 1)), min_size=2))
def test_values_sort_and_print_like_their_datetimes(moments):
    attribute = DateTime("when")
    values = sorted(map(attribute.to_value, moments))
    assert [datetime.fromisoformat(str(value)) for value in values] == sorted(moments)
    assert [attribute.parse_value(attribute.format_value(float(v))) for v in values] == values


def test_an_interval_of_dates_prints_parses_and_saves_as_dates(tmp_path):
    text = "sown,ok\n2023-02-27,no\n2023-03-05,yes\n2023-04-10,yes\n2023-05-01,no"
    vsframe.learn(read_text(text), "interval").save(path := tmp_path / "space.json")
    space = vsframe.load(path)
    [general] = space.G
    description = vsframe.describe(space.language, general)
    assert description == "⟨2023-02-28 ≤ sown ≤ 2023-04-30⟩"
    assert space.language.parse(description) == general
    assert space.classify((date(2023, 4, 1),)) == vsframe.Verdict.POSITIVE
    assert space.classify(("2023-06-01",)) == vsframe.Verdict.NEGATIVE


def test_offsets_are_converted_to_utc_and_reported():
    data = read_text("at,ok\n2024-01-01T01:30+02:00,yes\n2024-01-01T00:10Z,no")
    assert get_moments(data.instances) == [
        datetime(2023, 12, 31, 23, 30),
        datetime(2024, 1, 1, 0, 10),
    ]
    assert data.origin.notes == ("converted the times in at to UTC",)


def test_ambiguous_dates_are_not_guessed():
    data = read_text("on,ok\n01/02/2024,yes\n03/02/2024,no")
    assert (data.instances[0], "2024-01-31" in data.origin.notes[0]) == (("01/02/2024",), True)


def test_a_cell_that_is_not_a_date_is_refused():
    text = "on,ok\n2024-01-01,yes\n2024-01-02,yes\n2024-01-03,no\n"
    with pytest.raises(BadInput, match="row 4, column on: '2024-13-01' is not a date"):
        read_text(text + "2024-13-01,no")
    data = read_text(text)
    for cell in ("20240101", "2024-01-01 12:00"):
        with pytest.raises(BadInput, match="row 1, column on"):
            vsframe.read_instances(io.StringIO(f"on\n{cell}"), data.schema, data.origin)


def test_schema_files_declare_dates_and_text(tmp_path):
    (path := tmp_path / "schema.toml").write_text(
        '[attributes]\non = { min = 2024-01-01, max = 2024-01-03 }\nat = "time"\npin = "text"'
    )
    data = read_text("on,at,pin,ok\n2024-01-02,9:30,007,yes", schema=path)
    assert list(map(str, data.instances[0])) == ["2024-01-02", "09:30:00", "007"]
    assert list(map(str, data.schema["on"].values)) == ["2024-01-01", "2024-01-02", "2024-01-03"]
    with pytest.raises(BadInput, match="up to 2024-01-03"):
        read_text("on,at,pin,ok\n2024-01-04,9:30,007,yes", schema=path)
