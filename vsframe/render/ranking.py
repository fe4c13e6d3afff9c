"""The ranking of a comparison as table rows and sentences, for the terminal and the page."""

from collections import defaultdict
from collections.abc import Iterator

from vsframe.comparing.results import Mean, RankedLearner
from vsframe.errors import some_of
from vsframe.render.terminal import format_count, format_percentage
from vsframe.reports.comparison import ComparisonReport


def format_heading(report: ComparisonReport) -> str:
    comparison = report.comparison
    return (
        f"{report.title}: {format_count(comparison.ranking.repeats, 'random split')}, each with"
        f" {format_count(comparison.sizes[-1], 'training row')} and"
        f" {format_count(comparison.held_out, 'held-out row')}, seed {comparison.seed}."
    )


def build_ranking_rows(report: ComparisonReport) -> list[list[str]]:
    """Return the header, and a row for each learner that is shown."""
    header = ["Learner", "Accuracy", "95% interval", "Tied", "Complexity", "Training error", "Gap"]
    has_slack = any(entry.unanimous is not None for entry in report.entries.values())
    rows = [header + ["Unanimous", "Of which right"] * has_slack]
    for rank, (name, entry) in enumerate(report.entries.items()):
        is_bound = entry.is_training_error_optimal is False
        rows.append(
            [
                name + "*" * (entry.is_optimal is False),
                format_percentage(entry.accuracy.value),
                _format_interval(entry.accuracy),
                "leader" if rank == 0 else "yes" if entry.is_tied else "no",
                "-" if entry.complexity is None else f"{entry.complexity:,.1f}",
                "≤" * is_bound + format_percentage(entry.training_error),
                "≥" * is_bound + f"{100 * entry.gap:z.1f}",
                *(_format_unanimity(entry) if has_slack else ()),
            ]
        )
    return rows


def _format_interval(mean: Mean) -> str:
    return f"{100 * (mean.low or 0):.1f} to {100 * (mean.high or 0):.1f}"


def _format_unanimity(entry: RankedLearner) -> tuple[str, str]:
    if entry.unanimous is None:
        return "-", "-"
    right = "-" if entry.unanimous_right is None else format_percentage(entry.unanimous_right)
    return "≥" * (not entry.is_unanimous_exact) + format_percentage(entry.unanimous), right


def format_conclusion(report: ComparisonReport) -> str:
    """Say whether the majority class is beaten, and which learner is the simplest good one."""
    ranking = report.comparison.ranking
    if not report.entries:
        return "No learner could be ranked."
    baseline = f"the majority class ({format_percentage(ranking.majority_accuracy.value)}%)"
    leader = next(iter(report.entries))
    verdict = (
        f"The leader, {leader}, beats {baseline}."
        if ranking.beats_majority
        else f"Nothing beats {baseline} significantly: the test cannot tell the leader from it."
    )
    if sum(entry.is_tied for entry in report.entries.values()) == 1:
        return verdict + " No other learner is tied with the leader." * (len(report.entries) > 1)
    if report.entries[report.simplest or leader].complexity is None:
        return verdict
    condition = " and beats the majority class" * ranking.beats_majority
    return f"{verdict} The simplest learner that leads or is tied{condition} is {report.simplest}."


def format_rules_heading(report: ComparisonReport) -> str:
    return f"On all the rows, {report.simplest} learns:"


def iter_ranking_notes(report: ComparisonReport) -> Iterator[str]:
    """Yield which learners coincide, and which have no rank."""
    for name, others in report.same_entries.items():
        yield f"Same predictions as {name}: {some_of(others, 30)}."
    names_by_reason = defaultdict(list)
    for name, reason in report.unranked.items():
        names_by_reason[reason].append(name)
    for reason, names in names_by_reason.items():
        yield f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} left out. {reason}"


def format_ranking_legend(report: ComparisonReport) -> str:
    entries = report.entries.values()
    sentences = [
        "Figures are percentages, and a language is scored by its best hypothesis. Tied: a paired"
        " test cannot tell it from the leader. Complexity: tests in a rule, or leaves in a tree."
        " Training error: for a language the least possible, which is what it cannot express. Gap:"
        " held-out error less training error, which is overfitting."
    ]
    if any(entry.is_optimal is False for entry in entries):
        sentences.append("*: on some splits the hypothesis is not proven best.")
    if any(entry.is_training_error_optimal is False for entry in entries):
        sentences.append("≤: the least error found, not proven least.")
    if any(entry.unanimous is not None for entry in entries):
        sentences.append("Unanimous: held-out rows on which all hypotheses within the slack agree.")
    if any(entry.unanimous is not None and not entry.is_unanimous_exact for entry in entries):
        sentences.append("≥: rows that the search could not settle count as undecided.")
    return " ".join(sentences)
