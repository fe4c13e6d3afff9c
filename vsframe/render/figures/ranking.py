"""The learners of a comparison on common axes: accuracy by training size, and by complexity."""

import math
from collections.abc import Callable
from typing import Any

from vsframe.errors import Unanswerable, some_of
from vsframe.render.figures.charts import add_legend, get_line_style, make_chart, set_percent_ticks
from vsframe.render.figures.comparison import describe_duplicates, set_size_axis
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.style import BACKGROUND_COLOUR, GREY
from vsframe.render.terminal import format_count
from vsframe.reports.comparison import ComparisonReport

_LEGEND_COLUMN_COUNT = 3


def plot_accuracy(report: ComparisonReport) -> Picture:
    """Overlay each learner's held-out accuracy against the training size."""
    if not report.accuracy_curves:
        raise Unanswerable("No learner is ranked. See the comparison's ranking.unranked.")
    comparison = report.comparison
    caption = [
        f"Mean accuracy over {format_count(comparison.repeats, 'random split')}; for a language,"
        " that of its best hypothesis. The legend is in order of rank.",
        *describe_duplicates(report.same_accuracy_curves),
    ]

    def draw_learners(axes: Any) -> list[Any]:
        set_size_axis(axes, comparison.sizes)
        axes.set_xlabel("Training examples")
        return [
            axes.plot(
                list(entry.curve),
                [mean.value for mean in entry.curve.values()],
                **_get_learner_style(report, name),
                linewidth=1.3,
            )[0]
            for name, entry in report.accuracy_curves.items()
        ]

    title = f"Learning curves on {report.title}: accuracy"
    return _make_overlay(title, draw_learners, list(report.accuracy_curves), caption)


def plot_complexity(report: ComparisonReport) -> Picture:
    """Plot each learner's held-out accuracy against its complexity."""
    entries = {name: e for name, e in report.entries.items() if e.complexity is not None}
    if not entries:
        raise Unanswerable("No ranked learner has a known complexity.")
    caption = [
        "Bars are 95% intervals. A filled marker is the leader, or is tied with it. The grey line"
        " is the majority class.",
        *describe_duplicates(report.same_entries),
    ]
    if unknown := [name for name in report.entries if name not in entries]:
        caption.append(f"Complexity unknown: {some_of(unknown)}.")

    def draw_learners(axes: Any) -> list[Any]:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.axhline(report.comparison.ranking.majority_accuracy.value, color=GREY, linewidth=0.8)
        markers = []
        for name, entry in entries.items():
            style = _get_learner_style(report, name) | {"linestyle": "none", "markersize": 7}
            if not entry.is_tied:
                style["markerfacecolor"] = BACKGROUND_COLOUR
            accuracy = entry.accuracy
            axes.vlines(entry.complexity, accuracy.low, accuracy.high, style["color"], alpha=0.6)
            markers += axes.plot([entry.complexity], [accuracy.value], **style)
        axes.set_xlim(-0.2, 1.5 * max(1, *(entry.complexity or 0 for entry in entries.values())))
        axes.set_xlabel("Complexity: tests in a rule, or leaves in a tree")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        return markers

    title = f"Accuracy against complexity on {report.title}"
    return _make_overlay(title, draw_learners, list(entries), caption)


def _get_learner_style(report: ComparisonReport, name: str) -> dict[str, Any]:
    """A learner has the same style in both charts, and a better one is drawn on top."""
    names = list({**report.entries, **report.accuracy_curves})
    return get_line_style(names.index(name)) | {"zorder": 3 + 1 / (1 + names.index(name))}


def _make_overlay(
    title: str, draw_learners: Callable[[Any], list[Any]], names: list[str], caption: list[str]
) -> Picture:
    def draw_figure(figure: Any) -> None:
        axes = figure.subplots()
        add_legend(figure, draw_learners(axes), names, _LEGEND_COLUMN_COUNT)
        axes.set_ylabel("Held-out accuracy")
        axes.set_ylim(top=min(1.01, axes.get_ylim()[1]))
        set_percent_ticks(axes.yaxis)

    height = 4.4 + 0.25 * math.ceil(len(names) / _LEGEND_COLUMN_COUNT)
    return make_chart(title, draw_figure, caption, (6.8, height))
