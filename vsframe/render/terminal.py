"""Plain text that reads the same on a terminal and in a pipe."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

_CONTROL_PATTERN = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Escape the control characters of `text`, so that a cell cannot send terminal commands."""
    return _CONTROL_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


def measure_width(text: str) -> int:
    """Return the terminal columns that `text` takes. A Chinese character takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad_text(text: str, columns: int, *, right: bool = False) -> str:
    space = " " * (columns - measure_width(text))
    return space + text if right else text + space


def format_table(
    rows: Iterable[Sequence[object]], *, right: Iterable[int] = (), gap: str = "  "
) -> str:
    """Align `rows` in columns separated by `gap`. Those indexed in `right` align to the right."""
    cells = [[escape_controls(str(cell)).replace("\n", "\\n") for cell in row] for row in rows]
    widths = [max(map(measure_width, column)) for column in zip(*cells, strict=True)]
    right_aligned = set(right)
    return "\n".join(
        gap.join(
            pad_text(cell, widths[i], right=i in right_aligned) for i, cell in enumerate(row)
        ).rstrip()
        for row in cells
    )


def format_number(n: int | float) -> str:
    """Write the count `n` in full or, from 10^30 on, as a power."""
    if n == math.inf:
        return "infinitely many"
    if not isinstance(n, int) or n < 10**30:
        return f"{n:,}"
    if n.bit_count() == 1:
        return f"2^{n.bit_length() - 1}"
    return f"about {format_power_of_two(math.log2(n))}"


def format_power_of_two(log2: float) -> str:
    """Write 2 to the power `log2`, to four significant digits."""
    return f"{Decimal(2) ** Decimal(log2):.4g}" if log2 < 10**6 else f"2^{log2:,.0f}"


def format_percentage(share: float | Fraction, digits: int = 1) -> str:
    """Write `share` to `digits` decimals, without %. Only 1 gives 100, and only 0 gives 0."""
    text, least = f"{100 * float(share):.{digits}f}", 10**-digits
    if 0 < share < 1 and not 0 < float(text) < 100:
        return f"<{least}" if share < 0.5 else f">{100 - least}"
    return text


def format_count(n: int | float, singular: str, plural_form: str = "") -> str:
    return f"{format_number(n)} {singular if n == 1 else plural_form or singular + 's'}"


def format_weight(weight: float) -> str:
    """Write a number of rows or an objective, which weights and penalties can make fractional."""
    return f"{weight:,.2f}".rstrip("0").rstrip(".") if not 0 < weight < 0.01 else f"{weight:.2g}"
