"""A decision tree, its accuracy by size, and the entropy curve."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vsframe.render.figures.charts import (
    add_legend,
    get_line_style,
    make_chart,
    set_percent_ticks,
)
from vsframe.render.figures.graphs import (
    OMITTED_STYLE,
    escape_label,
    graph_to_picture,
    make_graph,
)
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.style import BLUE, TEXT_COLOUR, TINTS, wrap_label
from vsframe.render.terminal import format_count
from vsframe.render.tree import format_leaf, format_weight
from vsframe.trees import Node, Tree, entropy

MAX_NODES = 60

_MAX_BRANCHES = 8  # of one test, in a tree that is too large to be drawn whole
_MAX_DEPTH = 6
_MAX_LEAVES_PER_ROW = 8
_MAX_CANDIDATE_SPLITS = 2000
_BRANCH_LABEL_STYLE = {"shape": "plaintext", "style": "", "height": 0, "margin": "0.04,0.02"}


def plot_tree(tree: Tree, limit: int = MAX_NODES) -> Picture:
    shown, hidden_counts = _select_visible_nodes(tree, limit)
    parents = {node.parent for node in shown}
    is_horizontal = len(shown) + len(hidden_counts) - len(parents) >= _MAX_LEAVES_PER_ROW
    graph = make_graph(rankdir="LR" if is_horizontal else "TB", ranksep=0.22, ordering="out")
    graph.graph_attr.update(nodesep=0.1 if is_horizontal else 0.3)
    for node in shown:
        rows = f"{format_weight(node.weight)} {'row' if node.weight == 1 else 'rows'}"
        if node.number in parents:
            graph.add_node(
                node.number, label=escape_label(wrap_label(node.attribute, 24)), color=TEXT_COLOUR
            )
        elif tree.nodes.child_count[node.number]:
            graph.add_node(node.number, label=f"more tests\\n({rows})", **OMITTED_STYLE)
        else:
            tint = TINTS[tree.classes.index(node.label) % len(TINTS)]
            counts = format_leaf(node).removeprefix(f"{node.label} ")
            text = escape_label(
                wrap_label(node.label, 24) + (" " if is_horizontal else "\n") + counts
            )
            graph.add_node(node.number, label=text, style="filled", fillcolor=tint)
        if condition := node.condition:
            outcome = str(condition).removeprefix(f"{condition.attribute} ").removeprefix("= ")
            # The label is a node on the edge: an edge label could be read as the next edge's.
            branch = f"to {node.number}"
            graph.add_node(
                branch, label=escape_label(wrap_label(outcome, 24)), **_BRANCH_LABEL_STYLE
            )
            graph.add_path([node.parent, branch, node.number])
    for parent, count in hidden_counts.items():
        graph.add_node(
            f"more {parent}", label=format_count(count, "smaller branch", "smaller branches")
        )
        graph.get_node(f"more {parent}").attr.update(OMITTED_STYLE)
        graph.add_edge(parent, f"more {parent}", style="dashed", minlen=2)
    caption = ["A leaf reads: label (training rows/wrong)."]
    if len(shown) < tree.size:
        caption.append(f"Showing {len(shown):,} of {tree.size:,} nodes, where most rows go.")
    if tree.rule_list:
        caption.append("This is the tree as grown. Its post-pruned rules make the predictions.")
    return graph_to_picture(graph, f"A decision tree for {tree.origin.target}.", caption)


def _select_visible_nodes(tree: Tree, limit: int) -> tuple[list[Node], dict[int, int]]:
    """Return up to `limit` nodes, heaviest first, and each split's number of hidden branches."""
    children = defaultdict(list)
    for node in tree.truncated(_MAX_CANDIDATE_SPLITS).walk():
        children[node.parent].append(node)
    shown, hidden_counts = list(children[None]), {}
    frontier = list(shown)
    while frontier:
        frontier.sort(key=lambda node: node.weight)
        node = frontier.pop()
        branches = children[node.number]
        max_branches = len(branches) if tree.size <= limit else min(_MAX_BRANCHES, limit - 1)
        kept = {b.number for b in sorted(branches, key=lambda b: -b.weight)[:max_branches]}
        too_deep = tree.size > limit and node.depth >= max(_MAX_DEPTH, limit // 10)
        if kept and not too_deep and len(shown) + len(kept) <= limit:
            opened = [branch for branch in branches if branch.number in kept]
            shown += opened
            frontier += opened
            if len(kept) < len(branches):
                hidden_counts[node.number] = len(branches) - len(kept)
    return shown, hidden_counts


def plot_accuracy_by_size(records: Sequence[Mapping[str, float]]) -> Picture:
    """Plot the `records` of `trees.accuracy_by_size`."""
    names = [name for name in records[0] if name != "nodes"]

    def draw_figure(figure: Any) -> None:
        axes = figure.subplots()
        nodes = [record["nodes"] for record in records]
        for i, name in enumerate(names):
            axes.plot(nodes, [record[name] for record in records], **get_line_style(i))
        axes.set(xlabel="Size of the tree (nodes)", ylabel="Accuracy")
        axes.locator_params("x", integer=True, min_n_ticks=1)
        set_percent_ticks(axes.yaxis)
        add_legend(figure, axes.lines, names)

    return make_chart("Accuracy against the size of the tree", draw_figure)


def plot_entropy(counts: Sequence[float] | None = None) -> Picture:
    marked = None if counts is None else (entropy(counts), counts[0] / sum(counts))

    def draw_figure(figure: Any) -> None:
        axes = figure.subplots()
        shares = np.linspace(0, 1, 201)
        axes.plot(shares, [entropy([p, 1 - p]) for p in shares], color=BLUE)
        axes.set(xlabel="Share of positive examples", ylabel="Entropy (bits)")
        axes.set(xlim=(0, 1), ylim=(0, 1.05))
        if counts and marked:
            bits, share = marked
            axes.plot(share, bits, "o", color=TEXT_COLOUR, clip_on=False)
            axes.annotate(
                f"[{format_weight(counts[0])}+, {format_weight(counts[1])}−]: {bits:.3f} bits",
                (share, bits),
                (0.5, max(0.08, bits - 0.3)),
                ha="center",
                arrowprops={"arrowstyle": "-", "color": TEXT_COLOUR},
            )

    return make_chart("The entropy of a set with two classes", draw_figure)
