"""Votes and best trees for each label of many instances, by one pass from the root of a graph down.

An instance reaches exactly one leaf of each tree. So its vote is the sum, over the positive leaves
that contain it, of the number of ways to complete that leaf to a member (the outside weight).
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vsframe import checkpoint, jit
from vsframe_decision_tree.encoding import MISSING, Encoding
from vsframe_decision_tree.graph import Graph, Node
from vsframe_decision_tree.hypothesis import Array, BinaryTree
from vsframe_decision_tree.problem import Problem, define_kernel
from vsframe_decision_tree.subtree_counts import Options
from vsframe_decision_tree.unranking import Unranker

_MAX_MATRIX_ENTRIES = 2**26
_WORD_BITS = 62


def count_positive_votes(graph: Graph, codes: Array) -> list[int]:
    """Return how many trees of `graph` label each complete instance in `codes` positive."""
    outside = _compute_outside_weights(graph)
    implicit_nodes = set(graph.implicit_level)
    votes = np.zeros(codes.shape[1], np.int64 if sum(graph.counts.values()) < 2**63 else object)
    for start, passes in _iter_literal_matrices(graph.problem.encoding, codes):
        for node, weights in outside.items():
            checkpoint()
            indices = np.flatnonzero(passes[node.get_path()].all(axis=0))
            votes[start + indices] += weights.get(graph.get_leaf_states(node)[True], 0)
            if (
                node not in implicit_nodes
                or not len(indices)
                or max(weights) < 2 * graph.costs.leaf
            ):
                continue
            # Votes are linear in the weights, so large ones are split into digits of one word.
            digit_bits = _WORD_BITS - sum(node.counts.values()).bit_length()
            for shift in range(0, max(weights.values()).bit_length(), digit_bits):
                digits = {state: (w >> shift) % (1 << digit_bits) for state, w in weights.items()}
                options = graph.list_options(node, max(weights), digits)
                sums = _sum_positive_options(graph.problem, options, passes.take(indices, axis=1))
                votes[start + indices] += sums.astype(votes.dtype) << shift
    return list(votes.tolist())


def find_best_trees(
    graph: Graph, codes: Array, labels: Array
) -> tuple[list[BinaryTree | None], list[int]]:
    """Return the best tree of `graph` that gives each instance in `codes` its label, if any does.

    The second list has their costs, or else the least cost beyond the graph's budget. An
    incomplete instance needs that label for one of its completions.
    """
    contexts, unranker = _compute_best_contexts(graph), Unranker(graph)
    implicit_nodes = set(graph.implicit_level)
    best_costs = np.full(len(labels), graph.root.budget + 1)
    subtrees: dict[int, tuple[_Context, BinaryTree]] = {}
    for start, passes in _iter_literal_matrices(graph.problem.encoding, codes):
        costs, targets = (array[start : start + passes.shape[1]] for array in (best_costs, labels))
        pass_bits, label_bits = _pack_words(passes), _pack_words(targets == 1)
        for node, node_contexts in contexts.items():
            checkpoint()
            is_inside = passes[node.get_path()].all(axis=0)
            for label, state in enumerate(graph.get_leaf_states(node)):
                if context := node_contexts.get(state & graph.mask):
                    cost = context.cost + (state >> graph.shift)
                    indices = np.flatnonzero(is_inside & (targets == label) & (cost < costs))
                    costs[indices] = cost
                    subtrees.update(
                        dict.fromkeys((start + indices).tolist(), (context, bool(label)))
                    )
            if node not in implicit_nodes:
                continue
            context = node_contexts[0]
            is_pending = is_inside & (context.cost + min(node.counts) < costs)
            if not is_pending.any():
                continue
            options = graph.list_options(node, int(costs[is_pending].max()) - 1 - context.cost, {})
            pending = _pack_words(is_pending)
            best_options = _iter_best_options(
                graph.problem, options, pass_bits, pending, label_bits
            )
            for index, cost, *pair in best_options:
                if context.cost + cost < costs[index]:
                    costs[index] = context.cost + cost
                    subtrees[start + index] = context, unranker.join_options(options, *pair)
    trees = {subtree: _complete_tree(unranker, *subtree) for subtree in set(subtrees.values())}
    best_trees = [trees[subtrees[i]] if i in subtrees else None for i in range(len(labels))]
    return best_trees, best_costs.tolist()


class _Context(NamedTuple):
    """The cheapest rest of a tree around a node: its `cost`, and the step from the parent."""

    cost: int
    parent: "_Context | None" = None
    literal: int = -1
    sibling: Node | None = None
    sibling_state: int = 0


def _compute_outside_weights(graph: Graph) -> dict[Node, dict[int, int]]:
    outside: dict[Node, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    outside[graph.root] = dict.fromkeys(graph.root.counts, 1)
    for level in graph.levels[:-1]:
        for node in filter(outside.__contains__, level):
            checkpoint()
            weights = outside[node]
            for _, left, right in node.splits:
                for a, b, state in graph.iter_pairs(node, left, right):
                    if weight := weights.get(state):
                        outside[left][a] += weight * right.counts[b]
                        outside[right][b] += weight * left.counts[a]
    return outside


def _compute_best_contexts(graph: Graph) -> dict[Node, dict[int, _Context]]:
    """Return the best context of each node for each set of bits, the best nodes first."""
    contexts: dict[Node, dict[int, _Context]] = defaultdict(dict)
    if graph.root.counts:
        contexts[graph.root][0] = _Context(0)
    priorities, shift, mask = {graph.root: 0}, graph.shift, graph.mask
    for level in graph.levels[:-1]:
        for node in filter(contexts.__contains__, level):
            checkpoint()
            for test, left, right in node.splits:
                for a, b, state in graph.iter_pairs(node, left, right):
                    parent = contexts[node].get(state & mask)
                    if not parent or (total := parent.cost + (state >> shift)) > graph.root.budget:
                        continue
                    steps = (left, a, right, b), (right, b, left, a)
                    for literal, (child, own, sibling, other) in enumerate(steps, 2 * test):
                        cost, known = total - (own >> shift), contexts[child].get(own & mask)
                        if not known or cost < known.cost:
                            contexts[child][own & mask] = _Context(
                                cost, parent, literal, sibling, other
                            )
                            priorities[child] = min(total, priorities.get(child, total))
    return {node: contexts[node] for node in sorted(contexts, key=priorities.__getitem__)}


def _complete_tree(unranker: Unranker, context: _Context, tree: BinaryTree) -> BinaryTree:
    while context.parent and context.sibling:
        checkpoint()
        sibling = unranker.build_tree(context.sibling, context.sibling_state)
        tree, context = unranker.join_branches(context.literal, tree, sibling), context.parent
    return tree


def _iter_literal_matrices(encoding: Encoding, codes: Array) -> Iterator[tuple[int, Array]]:
    """Yield the start of each batch of instances, and which of them may pass each literal."""
    batch_size = max(1, _MAX_MATRIX_ENTRIES // (8 * encoding.test_count + 8))
    for start in range(0, codes.shape[1], batch_size):
        bins = codes[encoding.test_attributes, start : start + batch_size]
        tests = encoding.test_codes[:, None]
        is_true = np.where(encoding.is_test_ordered[:, None], bins <= tests, bins == tests)
        passes = np.stack([is_true, ~is_true], axis=1) | (bins == MISSING)[:, None]
        yield start, passes.reshape(-1, bins.shape[1])


def _sum_positive_options(problem: Problem, options: Options, passes: Array) -> Array:
    """Return, for each column of `passes`, the weight of the options that call it positive."""
    sums = np.zeros((2, passes.shape[1]), np.int64)
    kernel = problem.prepare_kernel(_add_option_weights, len(options.codes) * passes.shape[1] // 2)
    kernel(options.literals, options.codes, options.weights, passes, sums[0], sums[1])
    return np.asarray(sums[1])


@define_kernel
def _add_option_weights(
    literals: Array, codes: Array, weights: Array, passes: Array, partial: Array, sums: Array
) -> None:
    """An option adds its weight for its false label, and the difference where its test is true."""
    constant = difference = 0
    for index in range(len(codes)):
        code, literal = codes[index], literals[index]
        constant += weights[index] * (code & 1)
        difference += weights[index] * ((code >> 1 & 1) - (code & 1)) if code >= 4 else 0
        ends_literal = index + 1 == len(codes) or literals[index + 1] != literal
        if difference and (ends_literal or codes[index + 1] >> 2 != code >> 2):
            is_true = passes[2 * (code >> 2) - 2]
            for column in range(len(sums)):
                partial[column] += difference if is_true[column] else 0
            difference = 0
        if ends_literal:
            for column in range(len(sums)):
                sums[column] += partial[column] + constant if passes[literal, column] else 0
                partial[column] = 0
            constant = 0


def _iter_best_options(
    problem: Problem, options: Options, passes: Array, pending: Array, labels: Array
) -> Iterator[tuple[int, int, int, int]]:
    """Yield each `pending` instance's best tree for its label: its index, cost and two options.

    The last three arguments are bitsets of instances, and `passes` has one for each literal.
    """
    if not len(options.costs):
        return
    starts = np.flatnonzero(np.diff(options.literals, prepend=-1))
    groups = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(options.costs)))
    least_costs = np.minimum.reduceat(options.costs, starts)
    is_least = np.flatnonzero(options.costs == least_costs[groups])
    siblings = is_least[np.searchsorted(is_least, starts)][groups ^ 1]
    totals, matches = options.costs + options.costs[siblings], np.full(64 * len(pending), -1)
    kernel = problem.prepare_kernel(_match_options, 4 * len(totals) * len(pending))
    kernel(options.literals, options.codes, np.argsort(totals), passes, pending, labels, matches)
    for index in np.flatnonzero(matches >= 0).tolist():
        option = matches[index]
        yield index, int(totals[option]), int(option), int(siblings[option])


@define_kernel
def _match_options(
    literals: Array,
    codes: Array,
    order: Array,
    passes: Array,
    pending: Array,
    labels: Array,
    matches: Array,
) -> None:
    """Record the first option in `order` that gives each `pending` instance its label."""
    for option in order:
        code, true_literal = codes[option], 2 * max(0, (codes[option] >> 2) - 1)
        false_mask = (code & 1) - 1
        true_mask = (code >> 1 & 1) - 1 if code >= 4 else false_mask  # a leaf's test is arbitrary
        for word in range(len(pending)):
            bits = passes[true_literal, word] & (labels[word] ^ true_mask)
            bits |= passes[true_literal + 1, word] & (labels[word] ^ false_mask)
            bits &= pending[word] & passes[literals[option], word]
            pending[word] ^= bits
            while bits:
                matches[64 * word + jit.count_trailing_zeros(bits)] = option
                bits &= bits - 1


def _pack_words(flags: Array) -> Array:
    """Return the last axis of `flags` as bitsets in 64-bit words."""
    packed = np.zeros((*flags.shape[:-1], (flags.shape[-1] + 63) // 64 * 8), np.uint8)
    packed[..., : (flags.shape[-1] + 7) // 8] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view("<i8")
