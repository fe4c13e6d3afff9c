"""Display hooks such as `_repr_html_`, for results that may not import their renderers.

`vsframe/__init__.py` registers the one renderer, which knows every result type.
"""

from collections.abc import Callable
from typing import Literal

MediaType = Literal["text/plain", "text/html"]
_renderers: list[Callable[[object, MediaType], str]] = []


def register_renderer(renderer: Callable[[object, MediaType], str]) -> None:
    _renderers.append(renderer)


def format_result(result: object, media_type: MediaType = "text/html") -> str:
    """Return `result` as text of this `media_type`."""
    return _renderers[-1](result, media_type)
