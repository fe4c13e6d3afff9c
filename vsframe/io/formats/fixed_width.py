"""Columns that are separated by runs of spaces or tabs, rewritten with one tab between them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

_SAMPLE_LINE_COUNT = 200
_WIDE_GAP = re.compile(r"\s{2,}|\t")


def has_tab_padding(lines: Sequence[str]) -> bool:
    """Return whether `lines` are equally long only if a run of white space is one separator."""
    tabbed = [line for line in lines if "\t" in line]
    runs = (_WIDE_GAP.split(line.strip()) for line in tabbed)
    if len({line.count("\t") for line in tabbed}) > 1 and len(set(map(len, runs))) == 1:
        return True
    return len(tabbed) < len(lines) and len({len(line.split()) for line in lines}) == 1


def convert_to_tabs(text: str, quote: str) -> str:
    """Split `text` at every space, at wide gaps or at fixed offsets: whichever is most uniform."""
    lines = re.split(r"\r\n?|\n", text.replace("\xa0", " "))
    sample = [
        line for line in dict.fromkeys(lines[:_SAMPLE_LINE_COUNT]) if line.strip(" \t-=_`")
    ] or [""]
    words = re.compile(rf"{quote}[^{quote}]*{quote}(?!\S)|\S+").findall
    splitters: list[Callable[[str], list[str]]] = [words if quote in text else str.split]
    if any("  " in line.strip() for line in sample):
        splitters.append(partial(_split_at_offsets, starts=_find_column_starts(sample)))
    # The first splitter wins a tie. Wide gaps come first only if they are aligned.
    is_aligned = (
        len({tuple(gap.end() for gap in _WIDE_GAP.finditer(s.rstrip())) for s in sample}) == 1
    )
    splitters.insert(
        0 if is_aligned else len(splitters), lambda line: _WIDE_GAP.split(line.strip())
    )
    split = max(splitters, key=lambda splitter: _count_uniform_rows(list(map(splitter, sample))))
    return "\n".join("\t".join(map(str.strip, split(line))) for line in lines)


def _count_uniform_rows(rows: Sequence[list[str]]) -> int:
    """Count the rows that have the most common number of cells, if that is above 1."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _find_column_starts(lines: Sequence[str]) -> list[int]:
    """Return the offsets that follow a position that is blank in every line."""
    used = {i for line in lines for i, character in enumerate(line[:5000]) if character != " "}
    starts = [i for i in sorted(used) if i - 1 not in used]
    # A title covers some blank positions, which leaves fewer columns than most rows have.
    median_count = sorted(len(_WIDE_GAP.split(line.strip())) for line in lines)[len(lines) // 2]
    return starts if len(starts) >= median_count else [0]


def _split_at_offsets(line: str, starts: Sequence[int]) -> list[str]:
    if any(line[start - 1 : start].strip() for start in starts[1:]):
        return line.split()  # this row is not aligned
    return [line[a:b] for a, b in pairwise([0, *starts[1:], None]) if line[a:].strip()]
