"""The size of the version space, row by row."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from vsframe.algorithms.trace import Step
from vsframe.render.figures.charts import make_chart
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.style import BLUE, RED
from vsframe.render.terminal import format_number

_MAX_LABELS = 16


def plot_sizes(steps: Sequence[Step], caption: Iterable[str] = ()) -> Picture:
    points = [(step.example.row if step.example else 0, step.size) for step in steps]
    counted = [(row, size) for row, size in points if size and size != math.inf]
    changes = [p for i, p in enumerate(counted) if i == 0 or p[1] != counted[i - 1][1]]
    emptied = next((row for row, size in points if size == 0), None)
    notes = list(caption)
    if infinite := [row for row, size in points if size == math.inf]:
        when = f"up to row {infinite[-1]:,}" if infinite[-1] else "at the start"
        notes.append(f"The space is infinite {when}.")
    if uncounted := [row for row, size in points if size is None]:
        first, last = uncounted[0], uncounted[-1]
        notes.append(f"Where the line is missing, from row {first:,} to {last:,}, it is uncounted.")

    def paint(figure: Any) -> None:
        axes = figure.subplots()
        corners = changes + counted[-1:]
        rows, bits = [row for row, _ in corners], [math.log2(size) for _, size in corners]
        if emptied is not None:
            rows, bits = rows + [emptied] * bool(rows), bits + bits[-1:]
            axes.axvline(emptied, color=RED, linestyle="--")
            axes.set_title(f"empty at row {emptied:,} (dashed)", loc="right", size=10)
        axes.step(rows, bits, "o-", where="post", color=BLUE, markevery=slice(len(changes)))
        last, top = max(points[-1][0], 1), max([*bits, 1])
        next_label_row = -math.inf
        for row, size in changes if len(changes) <= _MAX_LABELS else ():
            if size < 10**9 and row >= next_label_row:  # labels must not run into each other
                position = (row, math.log2(size))
                axes.annotate(format_number(size), position, (4, 5), textcoords="offset points")
                next_label_row = row + last * len(format_number(size)) / 60
        axes.set(xlabel="After row", ylabel="log₂ of the number of hypotheses")
        axes.set(xlim=(-0.03 * last, 1.05 * last), ylim=(-0.04 * top, 1.12 * top))
        axes.locator_params(integer=True)

    return make_chart("The size of the version space", paint, notes, (6.4, 3.6))
