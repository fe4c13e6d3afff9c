"""Graphs, laid out by Graphviz."""

from collections.abc import Iterable
from html import escape
from typing import Any

from vsframe.render.figures.picture import Picture, require_libraries
from vsframe.render.figures.style import (
    BACKGROUND_COLOUR,
    GREY,
    TEXT_COLOUR,
    escape_text,
    wrap_paragraph,
)
from vsframe.runtime.native_stderr import suppress_native_stderr

OMITTED_STYLE = {"style": "rounded,dashed", "fontcolor": GREY}
"""The style of a node that stands for omitted ones."""

_FONT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": 12, "fontcolor": TEXT_COLOUR}
_DPI, _MAX_INCHES = 144, 50


def make_graph(**attributes: Any) -> Any:
    require_libraries()
    import pygraphviz

    graph = pygraphviz.AGraph(directed=True)
    graph.graph_attr.update(_FONT, bgcolor=BACKGROUND_COLOUR, pad=0.15, nodesep=0.2, ranksep=0.45)
    graph.graph_attr.update(attributes)
    graph.node_attr.update(
        _FONT, shape="box", style="rounded,filled", fillcolor=BACKGROUND_COLOUR, color=GREY
    )
    graph.node_attr.update(height=0.35, width=0.3, margin="0.12,0.06")
    graph.edge_attr.update(_FONT, color=GREY, arrowhead="none")
    return graph


def escape_label(*lines: str) -> str:
    """Join `lines`, escaping the backslashes, entities and brackets that are Graphviz markup."""
    return escape("\n".join(lines), quote=False).replace("\\", "\\\\").replace("\n", "\\n")


def graph_to_picture(graph: Any, description: str, caption: Iterable[str] = ()) -> Picture:
    """Return the picture of `graph`, with `description` as its text and `caption` under it."""
    sentences = list(caption)
    graph.graph_attr.update(
        label=escape_label(*(wrap_paragraph(s, 70) for s in sentences)), labelloc="b"
    )
    graph.graph_attr.update(fontsize=11, fontcolor=GREY)

    def render_bytes(format: str) -> bytes:
        is_png = format == "png"
        graph.graph_attr.update(dpi=_DPI if is_png else 72, size=_MAX_INCHES if is_png else "")
        # The wheel's Fontconfig warns about the newer font settings of many systems.
        with suppress_native_stderr():
            return bytes(graph.draw(format=format, prog="dot"))

    return Picture(escape_text(" ".join([description, *sentences])), render_bytes)
