"""A version space on disk: its examples, its language's name and options, and its error bound."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.io.files import FilePath, read_document, translate_decode_errors, write_document
from vsframe.io.serialization import (
    dataset_from_json,
    dataset_to_json,
    value_from_json,
    value_to_json,
)
from vsframe.space.error_bound import create_error_bound, validate_penalty

SPACE_FORMAT = "vsframe-space"


class SavedSpace(NamedTuple):
    """`options` are the language's. `settings` has any of `tolerate`, `slack` and `penalty`."""

    data: Dataset
    language: str
    options: dict[str, Any]
    settings: dict[str, Any]


def save_space(path: FilePath, saved: SavedSpace) -> None:
    """Write `saved` atomically. A file at `path` is replaced only if it is a saved space."""
    options = {key: value_to_json(value) for key, value in saved.options.items()}
    body = {"language": saved.language, "options": options, "settings": saved.settings}
    write_document(path, SPACE_FORMAT, body | dataset_to_json(saved.data), decode=_decode_space)


def load_space(path: FilePath) -> SavedSpace:
    """Read the file at `path`. Nothing that it names is imported."""
    document = read_document(path, SPACE_FORMAT)
    with translate_decode_errors(path):
        return _decode_space(document)


def _decode_space(document: Mapping[str, Any]) -> SavedSpace:
    if not isinstance(language := document["language"], str):
        raise BadInput(f"{language!r} is not the name of a language")
    options = {key: value_from_json(value) for key, value in document["options"].items()}
    # Version 1 has no settings, and keeps `tolerate` among the options.
    stored = (
        document["settings"] if "settings" in document else {"tolerate": options.pop("tolerate", 0)}
    )
    settings = {key: stored[key] for key in ("tolerate", "slack", "penalty") if key in stored}
    create_error_bound(settings.get("tolerate", 0), settings.get("slack"))
    validate_penalty(settings.get("penalty", 0))
    return SavedSpace(dataset_from_json(document), language, options, settings)
