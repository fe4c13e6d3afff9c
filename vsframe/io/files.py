"""Writing files safely, and the versioned JSON documents in which results are saved."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vsframe.errors import BadInput, did_you_mean

FilePath = str | os.PathLike[str]

FORMAT_VERSION = 2
MAX_FILE_BYTES = 2 * 10**9
_DECODE_ERRORS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
_FORMAT_PATTERN = re.compile(rb'"format"\s*:\s*"(vsframe-[a-z-]+)"')
_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def read_bytes(path: FilePath) -> bytes:
    """Return the content of the file at `path`, or raise `BadInput` with the cause."""
    path = Path(path)
    try:
        size = path.stat().st_size
        check_size(size, str(path))
        with path.open("rb") as file:
            content = file.read() if size else file.read(MAX_FILE_BYTES + 1)  # a pipe has no size
    except FileNotFoundError:
        sibling_names = os.listdir(path.parent) if os.access(path.parent, os.R_OK) else []
        hint = did_you_mean(path.name, sibling_names) or " Check the name and the directory."
        raise BadInput(f"There is no file {path}.{hint}") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Name a readable file.") from None
    check_size(len(content), str(path))
    return content


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise BadInput(
            f"{name} holds over {MAX_FILE_BYTES / 1e9:g} GB, the limit. Use a part of it."
        )


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Write `content` to `path`. After a crash or an error, the old file is unchanged."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe must not be replaced
            Path(path).write_bytes(data)
        else:
            _replace_file(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def _replace_file(path: Path, data: bytes) -> None:
    temporary_path = path.with_name(f".vsframe-{os.urandom(6).hex()}.tmp")
    try:
        with temporary_path.open("xb") as file:
            if path.exists():
                path.open("ab").close()  # a read-only file stays protected
                temporary_path.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def detect_document_kind(content: bytes) -> str | None:
    """Return the kind of saved document in `content`, such as "vsframe-space", if any."""
    is_object = content[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    match = _FORMAT_PATTERN.search(content) if is_object else None
    return match[1].decode() if match else None


def read_saved_kind(path: FilePath) -> str | None:
    """Return the kind of saved document at `path`; None for any other file, or for no file."""
    if os.path.isfile(path):  # reading a pipe would consume it
        with suppress(OSError), open(path, "rb") as file:
            start = file.read(4096)
            return detect_document_kind(start) or (
                detect_document_kind(start + file.read(10**8)) if b"{" in start else None
            )
    return None


def check_overwrite(path: FilePath, kind: str) -> None:
    """Raise `BadInput` if `path` holds anything but a saved document of this `kind`."""
    if not os.fspath(path):
        raise BadInput(f"The name under which to save the {_format_kind(kind)} is empty. Give one.")
    if os.path.isfile(path) and os.path.getsize(path) and read_saved_kind(path) != kind:
        raise BadInput(
            f"{path} exists and is not a saved {_format_kind(kind)}, so it is left as it is."
            " Choose another name, or delete it first."
        )


def write_document(
    path: FilePath,
    kind: str,
    body: Mapping[str, Any],
    version: int = FORMAT_VERSION,
    *,
    decode: Callable[[dict[str, Any]], object] | None = None,
) -> None:
    """Save `body` to `path` as JSON, tagged with its `kind` and format `version`.

    `decode` is the function that loads such a document. If it fails, nothing is written.
    """
    check_overwrite(path, kind)
    try:
        text = _format_json({"format": kind, "version": version, **body}) + "\n"
        check_size(len(text.encode(errors="backslashreplace")), "it")
        if decode:
            decode(json.loads(text))
    except _DECODE_ERRORS as error:
        raise BadInput(
            f"{path} was not written, because the {_format_kind(kind)} would not load again:"
            f" {_describe_decode_error(error)}."
        ) from None
    write_atomically(path, text)


def read_document(path: FilePath, kind: str, version: int = FORMAT_VERSION) -> dict[str, Any]:
    """Read the document of this `kind` at `path`, in format `version` or an earlier one."""
    content = read_bytes(path)
    if (actual_kind := detect_document_kind(content)) != kind:
        instead = f" but a saved {_format_kind(actual_kind)}" if actual_kind else ""
        raise BadInput(
            f"{path} is not a saved {_format_kind(kind)}{instead}. Make one with --save."
        )
    with translate_decode_errors(path):
        document: dict[str, Any] = json.loads(content)
        is_newer = document["version"] > version
        # In version 1, "drop" was the default and not a choice.
        if document["version"] == 1 and document.get("origin", {}).get("missing") == "drop":
            document["origin"]["missing"] = "unknown"
    if is_newer:
        raise BadInput(
            f"{path} has format version {document['version']}, and this vsframe reads up to"
            f" {version}. Upgrade vsframe."
        )
    return document


@contextmanager
def translate_decode_errors(path: FilePath) -> Iterator[None]:
    """Report any error in decoding the document at `path` as damage to that file."""
    try:
        yield
    except _DECODE_ERRORS as error:
        cause = _describe_decode_error(error)
        raise BadInput(f"{path} is damaged: {cause}. Restore it, or save it again.") from None


def _describe_decode_error(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")


def _format_kind(kind: str) -> str:
    return kind.removeprefix("vsframe-")


def _format_json(value: Any, indent: str = "") -> str:
    """JSON with a line for each key of the outer objects, and for each record of a list."""
    inner = indent + "  "
    if isinstance(value, dict) and value and len(indent) < 6:
        lines = (
            f"{_encode_json(str(key))}: {_format_json(item, inner)}" for key, item in value.items()
        )
        return f"{{\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list | tuple):
        return f"[\n{inner}" + f",\n{inner}".join(map(_encode_json, value)) + f"\n{indent}]"
    return _encode_json(value)
