"""The chart of a space over two numeric attributes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vsframe.data.attributes import Temporal
from vsframe.data.column import Array
from vsframe.data.dataset import Example
from vsframe.errors import Unanswerable
from vsframe.render.document import format_total
from vsframe.render.figures.charts import add_legend, make_chart, set_percent_ticks
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.style import BLUE, GREEN, RED, SHADES, TEXT_COLOUR, wrap_label
from vsframe.reports.plane import (
    OUTLINE_CELL_COUNT,
    Axes,
    Box,
    PlaneReport,
    VoteGrid,
)

_LINE_STYLES = {
    "S": {"color": BLUE, "linestyle": "solid", "linewidth": 2.5},
    "G": {"color": RED, "linestyle": "dashed", "linewidth": 1.6},
    "best": {"color": GREEN, "linestyle": "solid", "linewidth": 2.5},
}


def plot_plane(plane: PlaneReport, title: str = "The examples, hypotheses and vote") -> Picture:
    x, y = plane.axes

    def paint(figure: Any) -> None:
        from matplotlib.lines import Line2D

        axes, handles = figure.subplots(), {}
        if isinstance(plane.votes, VoteGrid):
            _draw_votes(figure, axes, plane.votes, plane.axes)
        examples = plane.examples.members
        area = 60 if len(examples) < 100 else 14
        positives, negatives = ([e for e in examples if e.label == y] for y in (True, False))
        style = {"marker": "+", "color": TEXT_COLOUR}
        handles["positive"] = _draw_points(axes, positives, area * 1.5, **style)
        style = {"marker": "o", "edgecolor": TEXT_COLOUR, "facecolor": "none"}
        handles["negative"] = _draw_points(axes, negatives, area * 0.7, **style)
        for name, outlines in plane.outlines.items():
            for shape in outlines.members if outlines else ():
                _draw_outline(axes, shape, plane.axes, _LINE_STYLES[name])
                handles[name] = Line2D([], [], **_LINE_STYLES[name])  # type: ignore[arg-type]
        for name, marked in plane.marked.items():
            style = {"marker": "s", "edgecolor": RED, "facecolor": "none"}
            handles[name] = _draw_points(axes, marked, 220, lw=2, **style)
        axes.set(xlabel=wrap_label(x.attribute.name, 46, 3), xlim=(x.low, x.high))
        axes.set(ylabel=wrap_label(y.attribute.name, 46, 3), ylim=(y.low, y.high))
        axes.locator_params("x", integer=x.is_integer, min_n_ticks=1)
        axes.locator_params("y", integer=y.is_integer, min_n_ticks=1)
        for axis, attribute in (axes.xaxis, x.attribute), (axes.yaxis, y.attribute):
            if isinstance(attribute, Temporal):
                _set_temporal_ticks(axis, attribute)
        axes.grid(False)
        add_legend(figure, handles.values(), list(handles), 5)

    return make_chart(title, paint, _format_notes(plane), (6.4, 5.4))


def _set_temporal_ticks(axis: Any, attribute: Temporal) -> None:
    axis.get_major_locator().set_params(nbins=3)  # ISO text is wide
    axis.set_major_formatter(lambda number, _: attribute.format_value(number))


def _format_notes(plane: PlaneReport) -> Iterator[str]:
    for name, outlines in plane.outlines.items():
        if outlines is None:
            yield f"{name} is not listed."
        elif not outlines.is_complete:
            yield f"Showing {len(outlines.members)} of {format_total(outlines)} members of {name}."
    if plane.votes is None:
        yield "The version space is empty."
    elif isinstance(plane.votes, Unanswerable):
        yield f"The vote is left out. {plane.votes}"
    else:
        if plane.votes.has_estimates:
            yield "The votes are estimates."
        if np.isnan(plane.votes.shares).any():
            yield "Grey is undecided, with no vote."
    shapes = [shape for each in plane.outlines.values() if each for shape in each.members]
    if any(isinstance(shape, list) and np.isinf(np.array(shape, float)).any() for shape in shapes):
        yield "A side that is not drawn has no bound."
    if not plane.examples.is_complete:
        count, total = len(plane.examples.members), format_total(plane.examples)
        yield f"Showing {count:,} of {total} examples, evenly spaced by row."


def _draw_votes(figure: Any, axes: Any, votes: VoteGrid, ranges: Axes) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    shades = LinearSegmentedColormap.from_list("votes", SHADES).with_extremes(bad="#ddd")
    edges = (axis.split_cells(max(votes.shares.shape))[0] for axis in ranges)
    mesh = axes.pcolormesh(*edges, votes.shares, cmap=shades, vmin=0, vmax=1, rasterized=True)
    set_percent_ticks(figure.colorbar(mesh, label="Vote for positive", shrink=0.8).ax.yaxis)


def _draw_points(axes: Any, examples: Sequence[Example], area: float, **style: Any) -> Any:
    points = np.array([example.x for example in examples], float).reshape(-1, 2)
    return axes.scatter(*points.T, area, zorder=3, **style)


def _draw_outline(axes: Any, shape: Box | Array, ranges: Axes, style: dict[str, Any]) -> None:
    if isinstance(shape, list):
        # An unbounded side is drawn outside the visible range.
        (left, right), (bottom, top) = (
            np.clip(np.array(ends, float), 2 * axis.low - axis.high, 2 * axis.high - axis.low)
            for ends, axis in zip(shape, ranges, strict=True)
        )
        corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
        axes.plot(*corners, marker="s" if (left, bottom) == (right, top) else "", **style)
    elif shape.any() and not shape.all() and min(shape.shape) > 1:
        centres = (axis.split_cells(OUTLINE_CELL_COUNT)[1] for axis in ranges)
        axes.contour(*centres, shape, [0.5], **{f"{key}s": value for key, value in style.items()})
