"""Learning curves, and the matrix of which bias learns which."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from vsframe.comparing import SHARES, Curve, Point
from vsframe.errors import Unanswerable, some_of
from vsframe.render.figures.charts import (
    add_legend,
    get_line_style,
    make_chart,
    set_percent_ticks,
)
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.style import SHADES, wrap_label
from vsframe.render.terminal import format_count, format_percentage
from vsframe.reports.comparison import ComparisonReport, MatrixReport

_LINE_LABELS = {
    **{share: share for share in SHARES},
    "empty": "space empty",
    "vote_right": "vote right",
}
_SHARES_WITH_BANDS = ("right", "wrong")
_MAX_PANELS_PER_ROW = 3


def plot_curves(report: ComparisonReport) -> Picture:
    """Draw a panel for each learner, with the abstentions and empty spaces that accuracy omits."""
    comparison, curves = report.comparison, report.curves
    if not curves:
        raise Unanswerable("No learner has a curve to draw. See the comparison's problems.")
    columns = 2 if len(curves) == 4 else min(len(curves), _MAX_PANELS_PER_ROW)
    rows = math.ceil(len(curves) / columns)
    caption = [
        f"Shares of {format_count(comparison.held_out, 'held-out row')} against the number of"
        f" training examples, over {format_count(comparison.repeats, 'random split')}.",
        "A share that stays at 0, or a vote that is omitted, has no line.",
    ]
    if comparison.repeats > 1:
        caption.append("Bands are the 95% confidence intervals of right and wrong.")
    caption += describe_duplicates(report.same_curves)
    if incomplete := [omission.learner for omission in report.omissions if not omission.sizes]:
        caption.append(f"Stopped early or did not run: {some_of(incomplete)}.")

    def draw_figure(figure: Any) -> None:
        legend_handles: dict[str, Any] = {}
        for i, (name, curve) in enumerate(curves.items(), 1):
            axes = figure.add_subplot(rows, columns, i)
            axes.set_title(wrap_label(name, 28, 2), size=11)
            legend_handles |= _draw_panel(axes, curve, comparison.sizes)
            if i + columns > len(curves):
                axes.set_xlabel("Training examples")
        names = [name for name in _LINE_LABELS.values() if name in legend_handles]
        add_legend(figure, [legend_handles[name] for name in names], names, 5 if columns > 2 else 3)

    inches = max(6.4, 3.1 * columns), 1.7 + 2.2 * rows
    return make_chart(f"Learning curves on {report.title}", draw_figure, caption, inches)


def _draw_panel(axes: Any, curve: Curve, sizes: tuple[int, ...]) -> dict[str, Any]:
    lines = {}
    for i, (share, name) in enumerate(_LINE_LABELS.items()):
        known_means = [(p.examples, mean) for p in curve.points if (mean := getattr(p, share))]
        if share == "right" or any(mean.value for _, mean in known_means):
            example_counts, means = zip(*known_means, strict=True)
            line_options = get_line_style(i) | {
                "zorder": 9 - i,
                "markersize": 3.5 + i / 2,
                "linewidth": 1.3,
            }
            (lines[name],) = axes.plot(
                example_counts, [mean.value for mean in means], **line_options
            )
            if share in _SHARES_WITH_BANDS and means[0].low is not None:
                band = [mean.low for mean in means], [mean.high for mean in means]
                axes.fill_between(
                    example_counts, *band, color=line_options["color"], alpha=0.13, linewidth=0
                )
    set_size_axis(axes, sizes)
    axes.set_ylim(-0.04, 1.04)
    axes.tick_params(labelsize=9)
    set_percent_ticks(axes.yaxis)
    return lines


def set_size_axis(axes: Any, sizes: Sequence[int]) -> None:
    """Make the x axis of `axes` logarithmic, with ticks at up to five of the training `sizes`."""
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    ticks = sizes[:: -math.ceil(len(sizes) / 5)]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.set_xlim(sizes[0] * 0.8 - 0.1, sizes[-1] * 1.25 + 0.1)
    axes.minorticks_off()


def describe_duplicates(duplicates: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"{name} also stands for {some_of(others)}." for name, others in duplicates.items()]


def plot_matrix(report: MatrixReport) -> Picture:
    """Draw each learner's shares on each language of targets as a shaded grid."""
    matrix, targets, learners = report.matrix, list(report.targets), list(report.labels.values())
    cells = [[matrix.cell(target, name) for target in matrix.comparisons] for name in report.labels]
    caption = [
        f"The share of held-out rows that are right after"
        f" {format_count(matrix.first.sizes[-1], 'example')}, and what became of the rest."
    ]
    if matrix.noise:
        caption.append(f"{matrix.noise * 100:g}% of the training labels are flipped.")
    if matrix.undrawn:
        caption.append(f"No targets could be drawn from {some_of(report.undrawn)}.")

    def draw_figure(figure: Any) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        axes = figure.subplots()
        right = [[cell.right.value if cell else math.nan for cell in row] for row in cells]
        shades = LinearSegmentedColormap.from_list("right", SHADES)
        axes.pcolormesh(right, cmap=shades, vmin=0, vmax=1, edgecolors="#ccc", linewidth=0.5)
        for y, row in enumerate(cells):
            for x, cell in enumerate(row):
                other_shares = _format_other_shares(cell) if cell else "no result"
                right_share = f"{format_percentage(cell.right.value, 0)}%" if cell else "–"
                axes.text(x + 0.5, y + 0.1, right_share, ha="center", va="top", size=11)
                axes.text(x + 0.5, y + 0.38, other_shares, ha="center", va="top", size=8)
        for axis, names, max_width in ((axes.xaxis, targets, 12), (axes.yaxis, learners, 18)):
            labels = [wrap_label(name, max_width, 3) for name in names]
            axis.set_ticks([i + 0.5 for i in range(len(names))], labels)
        axes.set(xlabel="Targets drawn from", ylabel="Learner", ylim=(len(learners), 0))
        axes.xaxis.set(ticks_position="top", label_position="top")
        axes.grid(False)

    inches = max(6.4, 1.8 + 1.2 * len(targets)), 1.7 + 0.7 * len(learners)
    return make_chart("Which bias learns which", draw_figure, caption, inches)


def _format_other_shares(point: Point) -> str:
    shares = {name: getattr(point, name).value for name in SHARES[1:]}
    return "\n".join(
        f"{format_percentage(share, 0)}% {name}" for name, share in shares.items() if share
    )
