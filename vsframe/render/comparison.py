"""A comparison report as text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from textwrap import fill

from vsframe.comparing.results import Bias, Mean, Point, RankedLearner
from vsframe.render import ranking
from vsframe.render.terminal import format_count, format_number, format_percentage, format_table
from vsframe.reports.comparison import ComparisonReport, MatrixReport, Omission

MAX_PRINTED_RULES = 6

_CURVE_HEADERS = (
    "Learner", "Examples", "Right", "Wrong", "Abstained", "Empty", "Vote right", "Tied",
    "log₂ size", "Best right", "ms",
)  # fmt: skip
_NO_MARGIN = " " * 6
CURVES_LEGEND = (
    "Right, wrong, abstained and empty (no hypothesis was left) are percentages of the held-out"
    " rows, and add up to 100. Vote right and tied are percentages of the same rows, under the"
    " majority vote. Best right is the accuracy by which learners are ranked. ± covers the 95%"
    " confidence interval."
)


def format_comparison(report: ComparisonReport) -> str:
    return _join_sections(
        _wrap_text(ranking.format_heading(report)),
        _format_ranking(report),
        _format_conclusion(report),
        _wrap_lines([ranking.format_ranking_legend(report), *ranking.iter_ranking_notes(report)]),
        f"Learning curves\n{format_curves(report)}\n{_wrap_text(CURVES_LEGEND)}",
        _format_biases(report),
        _wrap_lines(iter_omission_notes(report)),
    )


def _format_ranking(report: ComparisonReport) -> str:
    rows = ranking.build_ranking_rows(report)
    return format_table(rows, right=range(1, len(rows[0]))) if report.entries else ""


def _format_conclusion(report: ComparisonReport) -> str:
    lines = [_wrap_text(ranking.format_conclusion(report))]
    if rules := list(report.comparison.ranking.rules):
        if len(rules) > MAX_PRINTED_RULES:
            omitted_count = len(rules) - MAX_PRINTED_RULES + 1
            rules[MAX_PRINTED_RULES - 2 : -1] = [f"({omitted_count:,} more rules: see --json)"]
        lines.append(ranking.format_rules_heading(report))
        lines += [_wrap_text(f"  {rule}", indent="     ") for rule in rules]
    return "\n".join(lines)


def format_curves(report: ComparisonReport) -> str:
    """Return the table of curves, and which learners have the same one."""
    rows: list[tuple[str, ...]] = [_CURVE_HEADERS]
    for name, curve in report.curves.items():
        rows += [
            ("" if index else name, f"{point.examples:,}", *_format_point(point))
            for index, point in enumerate(curve.points)
        ]
    notes = (
        f"{other} has the same curve as {name}."
        for name, others in report.same_curves.items()
        for other in others
    )
    return "\n".join([format_table(rows, right=range(1, len(_CURVE_HEADERS))), *notes])


def build_bias_rows(report: ComparisonReport) -> list[tuple[str, ...]]:
    """Return the header, and a row for each learner's bias."""
    rows: list[tuple[str, ...]] = [("Learner", "Hypotheses", "Concepts", "Bound", "Assumption")]
    for name, bias in report.biases.items():
        bound = "-" if bias.sample_bound is None else _format_compact(bias.sample_bound)
        concepts = _format_power_of_two(bias.log2_concepts)
        rows.append((name, _format_hypothesis_count(bias), concepts, bound, bias.assumption))
    return rows


def format_bound_legend(report: ComparisonReport) -> str:
    epsilon, delta = report.comparison.epsilon, report.comparison.delta
    return (
        "Bound is Haussler's: if the concept is among the hypotheses, so many random examples give"
        f" an error of at most {epsilon:g}, with probability {1 - delta:g}."
    )


def _format_biases(report: ComparisonReport) -> str:
    table = format_table(build_bias_rows(report), right=(1, 2, 3))
    return f"Biases\n{table}\n{_wrap_text(format_bound_legend(report))}"


def _format_hypothesis_count(bias: Bias) -> str:
    is_every_concept = bias.log2_hypotheses == bias.log2_concepts
    if bias.hypotheses is not None and bias.hypotheses < math.inf and not is_every_concept:
        return format_number(bias.hypotheses)
    return _format_power_of_two(bias.log2_hypotheses)


def iter_omission_notes(report: ComparisonReport) -> Iterator[str]:
    """Yield one note for all the learners that lack the same figures for the same reason."""
    groups = defaultdict(list)
    for omission in report.omissions:
        groups[omission.figure, omission.sizes, omission.reason].append(omission)
    return map(_format_omissions, groups.values())


def _format_omissions(omissions: Sequence[Omission]) -> str:
    first, learners = omissions[0], ", ".join(omission.learner for omission in omissions)
    verb = "has" if len(omissions) == 1 else "have"
    sizes = f" after {', '.join(map(str, first.sizes))} examples" if first.sizes else ""
    return f"{learners} {verb} no {first.figure}{sizes}. {first.reason}"


def format_matrix(report: MatrixReport, *, with_curves: bool = False) -> str:
    """Return the matrices of `report` and, `with_curves`, the curves on each language's targets."""
    sections = [
        f"{_wrap_text(heading)}\n{format_table(rows, right=range(1, len(rows[0])))}"
        for heading, rows in iter_matrix_tables(report)
    ]
    if with_curves:
        sections.append(_wrap_text(CURVES_LEGEND))
        sections += [
            f"{target.title}\n{format_curves(target)}" for target in report.targets.values()
        ]
    notes = iter_matrix_notes(report, with_curves=with_curves)
    return _join_sections(*sections, _format_biases(report.first), _wrap_lines(notes))


def iter_matrix_tables(report: MatrixReport) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the heading and the rows of the matrix of shares, then of the matrix of accuracies."""
    first, matrix = report.first.comparison, report.matrix
    header = ["Learner \\ target", *report.targets]
    heading = (
        f"{format_count(first.repeats, 'target')} from each language, learned from"
        f" {format_count(first.sizes[-1], 'example')} with {100 * matrix.noise:g}% label noise,"
        f" seed {first.seed}. Each cell has the percentages of {first.held_out:,} held-out"
        " instances that were right/wrong/abstained on/lost to an empty space."
    )
    rows = [
        [label, *(_format_shares(matrix.cell(target, name)) for target in matrix.comparisons)]
        for name, label in report.labels.items()
    ]
    yield heading, [header, *rows]
    rankings = [comparison.ranking for comparison in matrix.comparisons.values()]
    rows = [
        [label, *(_format_accuracy(target.get_entry(name)) for target in rankings)]
        for name, label in report.labels.items()
        if any(target.get_entry(name) for target in rankings)
    ]
    heading = (
        "Accuracy, for a language that of its best hypothesis. = marks the leader on each target,"
        " and those that a paired test cannot tell from it."
    )
    yield heading, [header, *rows]


def iter_matrix_notes(report: MatrixReport, *, with_curves: bool) -> Iterator[str]:
    """Yield what is missing from the matrices and, `with_curves`, from the curves."""
    for name, reason in report.undrawn.items():
        yield f"No {name} targets were drawn. {reason}"
    targets_by_note = defaultdict(list)
    for name, target in report.targets.items():
        notes = [f"{learner} is left out. {reason}" for learner, reason in target.unranked.items()]
        for omission in target.omissions:
            if with_curves or not omission.sizes or 0 in omission.sizes:
                notes.append(_format_omissions([omission]))
        for note in notes:
            targets_by_note[note].append(name)
    for note, names in targets_by_note.items():
        yield (
            note if len(names) == len(report.targets) else f"On {', '.join(names)} targets: {note}"
        )


def _format_shares(point: Point | None) -> str:
    if point is None:
        return "-"
    shares = point.right, point.wrong, point.abstained, point.empty
    return "/".join(format_percentage(share.value, 0) for share in shares)


def _format_accuracy(entry: RankedLearner | None) -> str:
    return "-" if entry is None else "=" * entry.is_tied + format_percentage(entry.accuracy.value)


def _format_point(point: Point) -> tuple[str, ...]:
    empty, tied, best_right = (
        format_percentage(mean.value) if mean else "-"
        for mean in (point.empty, point.vote_tied, point.best_right)
    )
    return (
        *map(_format_share, (point.right, point.wrong, point.abstained)),
        empty,
        _format_share(point.vote_right),
        tied,
        "-" if point.log2_size is None else _format_compact(point.log2_size.value),
        best_right,
        f"{point.seconds * 1000:,.1f}",
    )


def _format_share(mean: Mean | None) -> str:
    if mean is None:
        return "-" + _NO_MARGIN
    if mean.low is None or mean.high is None or mean.low == mean.high:
        return format_percentage(mean.value) + _NO_MARGIN
    margin = max(mean.high - mean.value, mean.value - mean.low)
    return f"{format_percentage(mean.value)} {f'±{100 * margin:.1f}':>5}"


def _format_compact(n: float) -> str:
    if n == math.inf:
        return "∞"
    if n >= 10**9:
        return f"{Decimal(n):.2e}".replace("e+", "e")
    return f"{n:,}" if isinstance(n, int) else f"{n:,.1f}"


def _format_power_of_two(log2: float | None) -> str:
    return "-" if log2 is None else "∞" if log2 == math.inf else f"2^{_format_compact(log2)}"


def _join_sections(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def _wrap_lines(lines: Iterable[str]) -> str:
    return "\n".join(map(_wrap_text, lines))


def _wrap_text(text: str, indent: str = "") -> str:
    return fill(text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
