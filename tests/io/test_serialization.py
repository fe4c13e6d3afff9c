import json

import pytest

from tests.io.factories import get_rows, read_text
from vsframe import Categorical, Schema
from vsframe.errors import BadInput
from vsframe.io.files import read_document, write_document
from vsframe.io.serialization import dataset_from_json, dataset_to_json

KIND = "vsframe-space"


def test_weights_dates_text_and_parents_are_saved(tmp_path):
    fur = Categorical("fur", ["soft", "wiry"], {"soft": ["warm", "fine"], "wiry": "warm"})
    data = read_text(
        "fur,on,at,stamp,pin,w,ok\nsoft,2024-01-31,09:30,2024-01-31 09:30:00.25,007,2,yes\n"
        "wiry,?,10:00,2024-02-01,,0.5,no",
        schema=Schema([fur]),
        text="pin",
        weight="w",
        missing="drop",
    )
    write_document(path := tmp_path / "saved.json", KIND, dataset_to_json(data))
    loaded = dataset_from_json(read_document(path, KIND))
    assert (loaded.schema, loaded.origin) == (data.schema, data.origin)
    assert (repr(get_rows(loaded)), loaded.weights.tolist()) == (repr(get_rows(data)), [2, 0.5])


def test_version_1_keeps_incomplete_rows_as_unknown(tmp_path):
    body = {"format": KIND, "version": 1, "origin": {"missing": "drop"}}
    (path := tmp_path / "saved.json").write_text(json.dumps(body))
    assert read_document(path, KIND)["origin"]["missing"] == "unknown"


def test_a_document_that_would_not_load_is_not_written(tmp_path):
    body = dataset_to_json(read_text("fur,ok\nsoft,yes"))
    write_document(path := tmp_path / "saved.json", KIND, body, decode=dataset_from_json)
    content = path.read_bytes()
    with pytest.raises(BadInput, match="would not load again: example 1"):
        write_document(
            path, KIND, body | {"examples": [[1, "soft", None]]}, decode=dataset_from_json
        )
    assert path.read_bytes() == content
