"""A version space as a Hasse diagram, with the more general above."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from vsframe.algorithms.hasse import HasseDiagram
from vsframe.language.capabilities import get_capabilities
from vsframe.language.notation import describe_instance
from vsframe.language.protocol import Language, describe
from vsframe.render.figures.graphs import (
    OMITTED_STYLE,
    escape_label,
    graph_to_picture,
    make_graph,
)
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.style import BLUE, GREEN, RED, TEXT_COLOUR, TINTS, wrap_label
from vsframe.render.hypotheses import format_hypothesis
from vsframe.render.terminal import format_count, format_number
from vsframe.reports.hasse import HasseReport
from vsframe.reports.summary import Listing

_COLUMNS = 130  # shared by the boxes of the widest level
_UNCOUNTED = "Any hypotheses between S and G are left out, and were not counted."
_GROUPS = {
    "G": ("G: most general", RED, TINTS[1], "t"),
    "S": ("S: most specific", BLUE, TINTS[0], "b"),
    "best": ("Best", GREEN, TINTS[2], "t"),
    "both": ("S and G", TEXT_COLOUR, TINTS[2], "t"),
}


def plot_hasse(diagram: HasseReport) -> Picture:
    """Draw all the members if `diagram` has them, and otherwise the first of each boundary."""
    if diagram.size == 0:
        row = diagram.emptied_at
        return _plot_empty_space(f"It emptied at row {row}." if row else "No hypothesis fits.")
    language, order, S, G, size = (
        diagram.language,
        diagram.order,
        diagram.S,
        diagram.G,
        diagram.size,
    )
    lower, upper = (listing.members if listing else () for listing in (S, G))
    groups = dict.fromkeys(lower, "S")
    groups |= {h: "both" if h in groups else "G" for h in upper} | dict.fromkeys(
        diagram.best, "best"
    )
    graph = _build_graph(language, order, groups, "solid" if diagram.is_complete else "dashed")
    if diagram.is_complete:
        key = ["A line joins a hypothesis to the next more general one above it."]
        count = format_count(len(order.levels), "hypothesis", "hypotheses")
        caption = [*_format_attribute_names(language, order), *(key if order.edges else [])]
        return graph_to_picture(graph, f"A Hasse diagram of {count}.", caption)
    if diagram.best:
        total = "an uncounted number of" if size is None else format_number(size)
        sample = f"Showing {len(order.levels)} of {total} hypotheses."
        caption = [*_format_attribute_names(language, order), sample]
        return graph_to_picture(graph, "The best hypothesis, and some near it.", caption)
    for name, listing in {"S": S, "G": G}.items():
        if not (listing and listing.is_complete):
            _get_cluster(graph, name).add_node(
                f"more {name}", label=_format_remainder(listing), **OMITTED_STYLE
            )
    if order.levels and not (lower and upper):  # an unlisted boundary keeps its position
        ends = ("more G", 0) if lower else (0, "more S")
        graph.add_edge(*ends, style="dashed")
    elif order.edges and graph.has_node("more S"):
        graph.add_edge(len(order.levels) - 1, "more S", style="invis")
    count = (
        "" if size is None else f"The space has {format_count(size, 'hypothesis', 'hypotheses')}. "
    )
    omitted = f"{count}Those between S and G are left out." if count else _UNCOUNTED
    return graph_to_picture(
        graph, "The boundaries S and G.", [*_format_attribute_names(language, order), omitted]
    )


def _build_graph(
    language: Language, order: HasseDiagram, groups: Mapping[Any, str], lines: str
) -> Any:
    graph, numbers = make_graph(), {h: i for i, h in enumerate(order.levels)}
    top = max(order.levels.values(), default=0)
    levels = {h: top if groups.get(h) == "G" else level for h, level in order.levels.items()}
    level_sizes = Counter(levels.values())
    for h, i in numbers.items():
        columns = min(60, max(16, _COLUMNS // level_sizes[levels[h]]))
        text = escape_label(wrap_label(format_hypothesis(language, h), columns, 10))
        (_get_cluster(graph, groups[h]) if h in groups else graph).add_node(i, label=text)
    for lower, upper in order.edges:
        span = levels[upper] - levels[lower]
        graph.add_edge(numbers[upper], numbers[lower], minlen=span, style=lines)
    return graph


def _get_cluster(graph: Any, name: str) -> Any:
    title, colour, tint, side = _GROUPS[name]
    return graph.get_subgraph(f"cluster {name}") or graph.add_subgraph(
        name=f"cluster {name}",
        label=title,
        labelloc=side,
        style="rounded,filled",
        color=colour,
        fillcolor=tint,
        fontcolor=TEXT_COLOUR,
        fontsize=13,
    )


def _format_remainder(listing: Listing | None) -> str:
    if listing is None:
        return "not listed"
    if listing.total is None:
        return "and more,\\nnot counted"
    return f"and {format_number(listing.total - len(listing.members))}\\nmore"


def _format_attribute_names(language: Language, order: HasseDiagram) -> Iterator[str]:
    """Yield a caption with the attributes' names, if some hypothesis is written by position."""
    if get_capabilities(language).cells and any(
        format_hypothesis(language, h) == describe(language, h) for h in order.levels
    ):
        names = describe_instance(language.schema.names)
        yield f"Attributes: {names if len(names) <= 400 else names[:400] + '…'}"


def _plot_empty_space(reason: str) -> Picture:
    graph = make_graph()
    graph.add_node("empty", label="The version space is empty.", **OMITTED_STYLE)
    return graph_to_picture(graph, "The version space is empty.", [reason])
