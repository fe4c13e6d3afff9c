"""A space over two numeric attributes: its examples, the outlines of hypotheses, and its votes."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.algorithms.verdict import Estimate
from vsframe.data.attributes import Integer, Numeric
from vsframe.data.column import Array
from vsframe.data.dataset import Example
from vsframe.errors import BadInput, Unanswerable, some_of
from vsframe.language.protocol import Language, hypothesis_to_json
from vsframe.reports.hasse import MAX_BOUNDARY_MEMBERS
from vsframe.reports.predictions import compute_votes
from vsframe.reports.summary import Listing
from vsframe.runtime.timeout import Tier, attempt, checkpoint, limit_time
from vsframe.space.schema_extension import is_number_line
from vsframe.space.version_space import VersionSpace

VOTE_CELL_COUNT, STEP_VOTE_CELL_COUNT, OUTLINE_CELL_COUNT = 60, 24, 200  # along each axis

_MAX_POINTS = 1000

Box = list[tuple[float, float]]
"""The range of each attribute."""


@frozen
class Axis:
    attribute: Numeric
    low: float
    high: float
    is_integer: bool

    def split_cells(self, max_count: int) -> tuple[Array, list[Any]]:
        """Return the edges of at most `max_count` cells, and the value at each cell's centre."""
        if self.is_integer:
            max_count = min(max_count, round(self.high - self.low))
        edges = np.linspace(self.low, self.high, max_count + 1)
        centres = (edges[:-1] / 2 + edges[1:] / 2).tolist()
        return edges, list(map(round, centres)) if self.is_integer else centres


Axes = tuple[Axis, Axis]


@frozen(eq=False)
class VoteGrid:
    """The vote at each cell, by row from the bottom. An undecided cell without one is NaN."""

    shares: Array
    has_estimates: bool


@frozen(eq=False)
class PlaneReport:
    """`outlines` lists, for each named set of hypotheses, each one's `Box` or grid of coverage.

    `votes` is `None` for an empty space. `marked` are examples to point out, under a title.
    """

    axes: Axes
    examples: Listing
    outlines: Mapping[str, Listing | None]
    votes: VoteGrid | Unanswerable | None
    marked: Mapping[str, Sequence[Example]]


def is_planar(space: VersionSpace) -> bool:
    schema = space.language.schema
    return len(schema) == 2 and all(map(is_number_line, schema))


def check_planar(space: VersionSpace) -> None:
    if not is_planar(space):
        raise BadInput(
            "This picture needs two numeric attributes, and a language that orders numbers, such as"
            f" interval. Here the language is {space.spec.name}, and the attributes are"
            f" {some_of(space.schema.names)}."
        )


def build_plane(
    space: VersionSpace,
    hypotheses: Mapping[str, Listing | None],
    marked: Mapping[str, Sequence[Example]],
    axes: Axes | None = None,
    cell_count: int = VOTE_CELL_COUNT,
) -> PlaneReport:
    """Outline the named sets of `hypotheses`, and compute the votes of `space` on a grid.

    `marked` is as in `PlaneReport`. `axes` defaults to the range of the examples. The grid has up
    to `cell_count` cells along each.
    """
    axes = axes or build_axes(space)
    return PlaneReport(
        axes,
        sample_examples(space),
        {
            name: listing and _compute_outlines(space.language, listing, axes)
            for name, listing in hypotheses.items()
        },
        None
        if space.is_empty
        else attempt(lambda: _compute_votes(space, axes, cell_count), Tier.FALLBACK),
        marked,
    )


def sample_examples(space: VersionSpace) -> Listing:
    """Return as many of the complete examples of `space` as can be drawn, evenly spaced by row."""
    data = space.data.complete()
    stride = math.ceil(len(data) / _MAX_POINTS) or 1
    return Listing(tuple(data.take(slice(None, None, stride))), len(data))


def build_axes(space: VersionSpace) -> Axes:
    return _build_axis(space, 0), _build_axis(space, 1)


def _build_axis(space: VersionSpace, index: int) -> Axis:
    """Span the declared bounds, or else the examples with a margin."""
    attribute: Any = space.language.schema[index]
    observed = space.data.instances.columns[index].get_present_values()
    bounds = [bound for bound in (attribute.min, attribute.max) if bound is not None]
    values = [*observed.tolist(), *bounds] or [0]
    low, high, is_integer = min(values), max(values), isinstance(attribute, Integer)
    if not max(-low, high) < (2**50 if is_integer else 1e300):
        raise Unanswerable(f"The numbers in {attribute.name} are too large to draw. Rescale them.")
    margin = (high - low) / 10 or max(1, abs(high) / 10)
    margin = math.ceil(margin) if is_integer else margin
    low -= margin * (attribute.min is None)
    high += margin * (attribute.max is None)
    return Axis(attribute, low - is_integer / 2, high + is_integer / 2, is_integer)


def _compute_votes(space: VersionSpace, axes: Axes, cell_count: int) -> VoteGrid:
    xs, ys = (axis.split_cells(cell_count)[1] for axis in axes)
    votes = compute_votes(space, [(x, y) for y, x in product(ys, xs)]).votes
    shares: Any = [vote.value if isinstance(vote, Estimate) else vote for vote in votes]
    has_estimates = any(isinstance(vote, Estimate) for vote in votes)
    return VoteGrid(np.array(shares, float).reshape(len(ys), len(xs)), has_estimates)


def _compute_outlines(language: Language, hypotheses: Listing, axes: Axes) -> Listing:
    shapes = []
    with suppress(Unanswerable), limit_time():
        for h in hypotheses.members[:MAX_BOUNDARY_MEMBERS]:
            shapes.append(_get_box(language, h) or _compute_coverage(language, h, axes))
    return Listing(tuple(shapes), hypotheses.total)


def _get_box(language: Language, h: Any) -> Box | None:
    """Return the ranges of `h`, if its JSON form is bounds on the attributes."""
    bounds, names = hypothesis_to_json(language, h), language.schema.names
    if not isinstance(bounds, dict) or not set(bounds) <= set(names):
        return None
    ends = [bounds.get(name, {}) for name in names]
    if not all(isinstance(end, dict) and set(end) <= {">", ">=", "<", "<="} for end in ends):
        return None
    attributes: Any = language.schema
    ends = [
        {sign: a.parse_value(v) if isinstance(v, str) else v for sign, v in end.items()}  # a date
        for a, end in zip(attributes, ends, strict=True)
    ]
    return [(e.get(">=", e.get(">", -math.inf)), e.get("<=", e.get("<", math.inf))) for e in ends]


def _compute_coverage(language: Language, h: Any, axes: Axes) -> Array:
    """Return which cells of a fine grid `h` covers."""
    xs, ys = (axis.split_cells(OUTLINE_CELL_COUNT)[1] for axis in axes)
    rows = []
    for y in ys:
        checkpoint()
        rows.append([bool(language.covers(h, (x, y))) for x in xs])
    return np.array(rows)
