"""Blocks as a page that stands alone, or as a fragment for a notebook."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vsframe.io.files import FilePath, write_atomically
from vsframe.render.figures.picture import GENERATOR_MARK, check_output_path
from vsframe.render.html.blocks import Block
from vsframe.render.terminal import escape_controls

_MAX_LENGTH = 2000


def render_fragment(blocks: Sequence[Block]) -> str:
    return _load_templates().get_template("fragment.html.jinja").render(blocks=blocks)


def render_page(title: str, blocks: Sequence[Block]) -> str:
    template = _load_templates().get_template("page.html.jinja")
    return template.render(title=title, blocks=blocks, mark=GENERATOR_MARK)


def check_page_path(path: FilePath) -> None:
    check_output_path(path, "report", b"<!doctype html>")


def save_page(path: FilePath, title: str, blocks: Sequence[Block]) -> None:
    content = render_page(title, blocks)
    check_page_path(path)
    write_atomically(path, content)


@cache
def _load_templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("vsframe.render.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        kind=lambda block: type(block).__name__,
        shown=_format_text,
        printable=escape_controls,
        points=_get_svg_width,
    )
    return templates


def _format_text(value: Any) -> str:
    text = escape_controls(str(value))
    return text if len(text) <= _MAX_LENGTH else f"{text[:_MAX_LENGTH]}… (cut short)"


def _get_svg_width(svg: str) -> int:
    """Return the intrinsic width of `svg`, in points."""
    return int(re.findall(r'width="(\d+)', svg[:200])[0])
