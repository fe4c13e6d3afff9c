"""A tree, its rules and its scores, as text."""

from collections.abc import Iterator, Sequence
from itertools import islice

from vsframe.render.terminal import format_count, format_percentage, format_table
from vsframe.reports.tree import Optimality, Score, TreeReport
from vsframe.trees import Evaluation, Node, Rule, Tree


def format_weight(weight: float) -> str:
    """Format a number of rows, which row weights and missing values can make fractional."""
    return f"{weight:.2f}".rstrip("0").rstrip(".")


def escape_newlines(text: object) -> str:
    return str(text).replace("\n", "\\n")


def format_leaf(node: Node) -> str:
    """Format the label of `node`, with (rows) or (rows/wrong)."""
    errors = f"/{format_weight(node.errors)}" if format_weight(node.errors) != "0" else ""
    return f"{node.label} ({format_weight(node.weight)}{errors})"


def format_tree_report(report: TreeReport, *, show_rules: bool, limit: int | None) -> str:
    """Format `report` without its trace, with at most `limit` branches and `limit` rules."""
    parts = [format_outline(report.tree, limit)]
    if report.rules is not None and (show_rules or report.tree.rule_list):
        parts.append(_format_rules(report.rules, bool(report.tree.rule_list), limit))
    summary = [format_summary(report), *report.provenance.row_notes]
    parts.append("\n".join([*summary, format_score(report, report.scores["train"])]))
    for key, score in report.scores.items():
        if key != "train":
            header, *rows = tabulate_confusion(score.evaluation)
            table = format_table([header, *rows], right=range(1, len(header)))
            parts.append(f"{format_score(report, score)}\n{table}")
    return "\n\n".join(parts)


def format_outline(tree: Tree, limit: int | None = None) -> str:
    """Format `tree` as indented text, with a line for each of its first `limit` branches."""
    if tree.size == 1:
        return escape_newlines(format_leaf(tree.root))
    lines = []
    for node in islice(tree.walk(), 1, None if limit is None else limit + 1):
        leaf = f": {format_leaf(node)}" if node.is_leaf else ""
        lines.append(escape_newlines(f"{'|   ' * (node.depth - 1)}{node.condition}{leaf}"))
    return "\n".join([*lines, *_format_omitted(tree.size - 1 - len(lines), "branch", "branches")])


def format_summary(report: TreeReport) -> str:
    tree = report.tree
    size = f"{format_count(tree.size, 'node')}, {format_count(tree.leaves, 'leaf', 'leaves')}"
    lines = [f"{size}, depth {report.depth}."]
    if report.optimality:
        lines += _format_optimality(report.optimality)
    if tree.rule_list:
        rule_count = format_count(len(tree.rule_list.rules), "rule")
        lines.append(f"Post-pruned to {rule_count}, which classify rows.")
    if tree.why_leaf:
        lines.append(f"The tree is a single leaf. {tree.why_leaf}")
    if any(attribute.cost != 1 for attribute in tree.schema):
        lines.append(f"Expected cost of classifying a row: {round(report.expected_cost, 4):g}.")
    return "\n".join(lines)


def format_score(report: TreeReport, score: Score) -> str:
    """Format `score` as one line, which names its model if `report` has two."""
    result = score.evaluation
    unit = ("weighted " if score.is_weighted else "") + ("row" if result.rows == 1 else "rows")
    line = (
        f"{score.title}: {_format_total(result.correct)} of {_format_total(result.rows)} {unit}"
        f" right ({format_percentage(result.accuracy)}%)."
    )
    if as_grown := score.tree_evaluation:
        return (
            f"{line} That is the rule list; the tree as grown gets"
            f" {_format_total(as_grown.correct)} ({format_percentage(as_grown.accuracy)}%)."
        )
    return f"{line} That is the rule list of each fold." if report.tree.rule_list else line


def tabulate_confusion(result: Evaluation) -> Iterator[list[object]]:
    """Yield a header of the predicted classes, and then a row for each actual class."""
    yield ["actual \\ predicted", *result.classes]
    for label, counts in zip(result.classes, result.confusion.tolist(), strict=True):
        yield [label, *map(format_weight, counts)]


def format_accuracy(rule: Rule) -> str:
    return "-" if rule.accuracy is None else f"{format_percentage(rule.accuracy)}%"


def _format_optimality(result: Optimality) -> Iterator[str]:
    rivals, errors = f"tree of depth {result.max_depth} or less", _format_total(result.error_count)
    value = f"{errors} {'error' if errors == '1' else 'errors'}"
    bound = f"fewer than {_format_total(result.lower_bound)} errors"
    if result.penalty:
        value = (
            f"objective {_format_total(result.objective)} ({value}, and {result.penalty:g} a leaf)"
        )
        bound = f"an objective below {_format_total(result.lower_bound)}"
    if result.is_optimal:
        yield f"Optimal, with {value}: no {rivals} does better."
    else:
        proven = f"; no {rivals} has {bound}" if result.lower_bound else ""
        yield (
            f"Not proven optimal, with {value}{proven}. Raise --budget, lower --max-depth, or add"
            " --option quantiles=10."
        )
    if count := result.incomplete_row_count:
        yield (
            f"The search counts each of {format_count(count, 'incomplete row')}"
            " as right if some completion is. The scores share such a row among the branches."
        )


def _format_rules(rules: Sequence[Rule], is_ordered: bool, limit: int | None) -> str:
    """An ordered list always ends with its default rule, even past the `limit`."""
    default = rules[-1:] if is_ordered else []
    others = rules[: len(rules) - len(default)]
    title = "Rule (the first that holds decides)" if is_ordered else "Rule"
    rows: list[tuple[object, ...]] = [("Support", "Accuracy", title)]
    rows += [(format_weight(r.support), format_accuracy(r), r) for r in [*others[:limit], *default]]
    omitted = _format_omitted(len(others) - len(others[:limit]), "rule", "rules")
    rows[len(rows) - len(default) : len(rows) - len(default)] = [("", "", note) for note in omitted]
    return format_table(rows, right=(0, 1))


def _format_total(weight: float) -> str:
    return f"{weight:,.2f}".rstrip("0").rstrip(".")


def _format_omitted(count: int, singular: str, plural: str) -> list[str]:
    omitted = format_count(count, f"more {singular}", f"more {plural}")
    return [f"... and {omitted}; raise --limit to see them."] if count else []
