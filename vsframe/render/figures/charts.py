"""Charts, drawn by matplotlib without pyplot, so that they leave the user's own figures alone."""

import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from vsframe.render.figures.picture import Picture, require_libraries
from vsframe.render.figures.style import (
    COLOURS,
    GREY,
    TEXT_COLOUR,
    escape_text,
    wrap_label,
    wrap_paragraph,
)

_MARKERS = "osD^vP*X<>h"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))

# matplotlib's own font has no Chinese, and it falls back only on fonts that are named.
CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC",
    "Hiragino Sans GB", "Microsoft YaHei", "SimHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei",
    "Droid Sans Fallback", "Arial Unicode MS",
)  # fmt: skip

_SETTINGS = {
    "text.parse_math": False,  # a $ in a name is a dollar
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e8eb",
    "legend.frameon": False,
    "text.color": TEXT_COLOUR,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.h_pad": 0.08,
    "savefig.dpi": 144,
}


def make_chart(
    title: str,
    paint: Callable[[Any], None],
    caption: Iterable[str] = (),
    inches: tuple[float, float] = (6.4, 4.2),
) -> Picture:
    """Return what `paint` draws on a figure of `inches`, between `title` and `caption`."""
    require_libraries()
    sentences = list(caption)

    def render_bytes(format: str) -> bytes:
        from matplotlib import font_manager, style
        from matplotlib.figure import Figure

        installed = set(font_manager.get_font_names())
        fonts = ["DejaVu Sans", *[f for f in CJK_FONTS if f in installed][:1], "sans-serif"]
        # The salt makes element ids repeatable, and distinct between the charts of one page.
        settings = {**_SETTINGS, "font.family": fonts, "svg.hashsalt": escape_text(title)}
        with style.context(["default", settings]):
            figure, buffer = Figure(inches, layout="constrained"), io.BytesIO()
            figure.suptitle(wrap_label(title, int(inches[0] * 9), 2))
            paint(figure.subfigures())  # so that a legend stays clear of the caption
            if sentences:
                text = wrap_paragraph(" ".join(sentences), int(inches[0] * 13))
                figure.supxlabel(text, size=9, color=GREY)
            blank = dict.fromkeys(["Date", "Creator", "Format", "Type"] * (format == "svg"))
            figure.savefig(buffer, format=format, metadata=blank)
        return buffer.getvalue()

    return Picture(escape_text(" ".join([f"{title}.", *sentences])), render_bytes)


def get_line_style(i: int) -> dict[str, Any]:
    """Return the style of line `i`. Lines differ in marker and dashes as well as in colour."""
    return {
        "color": COLOURS[i % len(COLOURS)],
        "marker": _MARKERS[i % len(_MARKERS)],
        "linestyle": _DASHES[i % len(_DASHES)],
        "markersize": 4.5,
    }


def add_legend(figure: Any, handles: Iterable[Any], names: Sequence[str], columns: int = 3) -> None:
    labels = [wrap_label(name, 72 // columns) for name in names]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=3)


def set_percent_ticks(axis: Any) -> None:
    axis.set_major_formatter(lambda share, _: f"{round(share * 100, 6):g}%")
