"""A `TreeReport` as blocks: the notebook display, and the page of `vsframe tree`."""

from collections.abc import Iterator, Sequence

from vsframe.render import tree as text
from vsframe.render.figures.tree import plot_accuracy_by_size, plot_tree
from vsframe.render.html.blocks import Block, Heading, Section, Table, Text, make_figure, make_note
from vsframe.render.html.provenance import build_provenance_blocks
from vsframe.render.tree_trace import format_trace
from vsframe.reports.tree import TreeReport
from vsframe.trees import Evaluation, Rule

_MAX_RULES, _MAX_LINES, _MAX_CLASSES = 100, 500, 30


def build_tree_blocks(report: TreeReport) -> Iterator[Block]:
    tree = report.tree
    yield Text(text.format_summary(report), "lead")
    yield make_figure(plot_tree, tree)
    yield Section("As text", _truncate_lines(text.format_outline(tree, _MAX_LINES), tree.size - 1))
    if report.rules is not None:
        yield Heading("Rules")
        yield from _build_rule_blocks(report.rules, bool(tree.rule_list))


def build_tree_page(report: TreeReport) -> Iterator[Block]:
    tree = report.tree
    yield from build_tree_blocks(report)
    yield Heading("Scores")
    for score in report.scores.values():
        yield Text(text.format_score(report, score))
        yield _build_confusion_table(score.evaluation)
    if report.size_curve:
        yield make_figure(plot_accuracy_by_size, report.size_curve)
    if report.size_curve and tree.rule_list:
        yield make_note("The chart is of the tree as grown, and the tables are of the rule list.")
    if tree.trace:
        gains = format_trace(tree, tree.trace)
        yield Heading("Gains")
        yield from _truncate_lines(gains, gains.count("\n") + 1)
    yield from build_provenance_blocks(report.provenance)


def _truncate_lines(content: str, line_count: int) -> list[Block]:
    shown = Text("\n".join(content.split("\n")[:_MAX_LINES]), "fixed")
    if line_count <= _MAX_LINES:
        return [shown]
    return [shown, make_note(f"Showing {_MAX_LINES} of {line_count:,} lines.")]


def _build_confusion_table(result: Evaluation) -> Block:
    if len(result.classes) > _MAX_CLASSES:
        return make_note(f"The confusion matrix of {len(result.classes):,} classes is left out.")
    header, *rows = text.tabulate_confusion(result)
    return Table(header, rows, range(1, len(header)))


def _build_rule_blocks(rules: Sequence[Rule], is_ordered: bool) -> Iterator[Block]:
    numbered = list(enumerate(rules, 1))
    if is_ordered:
        yield Text("The first rule that holds decides. The last is the default rule.")
    if len(rules) > _MAX_RULES and is_ordered:
        yield make_note(f"Showing the first {_MAX_RULES - 1} and the last of {len(rules):,} rules.")
        del numbered[_MAX_RULES - 1 : -1]
    elif len(rules) > _MAX_RULES:
        yield make_note(f"Showing the {_MAX_RULES} best supported of {len(rules):,} rules.")
        numbered = sorted(numbered, key=lambda pair: -pair[1].support)[:_MAX_RULES]
    rows = [
        (number, rule, text.format_weight(rule.support), text.format_accuracy(rule))
        for number, rule in numbered
    ]
    yield Table(["", "Rule", "Support", "Accuracy"], rows, (2, 3))
