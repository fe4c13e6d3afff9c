"""The structure of a tree as flat arrays, so that no operation needs recursion."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, fields, frozen

from vsframe.data.column import Array

LEAF = -1
"""The `attribute` of a node that has no split."""

UNSET = -1
"""The `category` or `label` of a node that has none."""

EVERY_BRANCH = -1
"""The `fallback` of a node that distributes a row with a missing value over all its branches."""

WEIGHT_TOLERANCE = 1e-6
"""Weights and gains closer than this are equal, as in J48. Attribute values compare exactly."""


@frozen(eq=False)
class Nodes:
    """Arrays with one entry for each node. Node 0 is the root.

    Attributes:
        attribute: The index of the attribute that the node tests, or `LEAF`.
        threshold: A Python number for a numeric split, and otherwise `None`.
        category: For a split of one category against the rest, that category's index.
        fallback: `fallback[node, c]` is the branch for a row of class `c` whose value is missing.
            The last column is for a row whose class is unknown.
        first_child: The index of the first child. Siblings are contiguous.
        child_count: The number of children, which is 0 at a leaf.
        counts: `counts[node, c]` is the training weight of class `c`.
        label: The index of the class to predict, or `UNSET` for the majority class.
    """

    attribute: Array
    threshold: Array
    category: Array
    fallback: Array
    first_child: Array
    child_count: Array
    counts: Array
    label: Array

    @classmethod
    def create_leaves(cls, counts: Array) -> "Nodes":
        """Return a leaf for each row of `counts`."""
        node_count, class_count = counts.shape
        return cls(
            attribute=np.full(node_count, LEAF),
            threshold=np.empty(node_count, object),
            category=np.full(node_count, UNSET, np.int32),
            fallback=np.full((node_count, class_count + 1), EVERY_BRANCH, np.int32),
            first_child=np.zeros(node_count, np.intp),
            child_count=np.zeros(node_count, np.intp),
            counts=counts,
            label=np.full(node_count, UNSET, np.int16),
        )

    def __len__(self) -> int:
        return len(self.attribute)

    def take_nodes(self, indices: Array) -> "Nodes":
        """Return a copy of the entries at `indices`, without renumbering their children."""
        return Nodes(*(getattr(self, f.name).take(indices, axis=0) for f in fields(Nodes)))

    def put_nodes(self, indices: Array, other: "Nodes") -> None:
        """Overwrite the entries at `indices` with those of `other`."""
        for f in fields(Nodes):
            getattr(self, f.name)[indices] = getattr(other, f.name)

    def get_children(self, parents: Array) -> Array:
        """Return the indices of the children of `parents`, concatenated."""
        child_count = self.child_count[parents]
        shifts = self.first_child[parents] - compute_offsets(child_count)[:-1]
        children: Array = shifts.repeat(child_count)
        children += np.arange(len(children))
        return children

    def iter_levels(self) -> Iterator[Array]:
        """Yield the node indices at each depth, from the root down."""
        level = np.zeros(1, np.intp)
        while len(level):
            yield level
            level = self.get_children(level)

    def iter_parents_bottom_up(self) -> Iterator[Array]:
        """Yield the indices of the internal nodes at each depth, from the deepest up."""
        for level in reversed(list(self.iter_levels())[:-1]):
            yield level[self.child_count[level] > 0]

    def sum_children(self, per_node: Array, parents: Array) -> Array:
        """Sum `per_node` over the children of each of `parents`, none of which is a leaf."""
        offsets = compute_offsets(self.child_count[parents])[:-1]
        return np.add.reduceat(per_node[self.get_children(parents)], offsets)

    def cut(self, to_leaf: Array) -> "Nodes":
        """Turn the nodes under the mask `to_leaf` into leaves, and renumber breadth-first."""
        truncated = evolve(self, child_count=np.where(to_leaf, 0, self.child_count))
        kept = truncated.take_nodes(np.concatenate(list(truncated.iter_levels())))
        leaves = kept.child_count == 0
        kept.attribute[leaves], kept.threshold[leaves], kept.category[leaves] = LEAF, None, UNSET
        return evolve(kept, first_child=1 + compute_offsets(kept.child_count)[:-1])

    @property
    def weight(self) -> Array:
        """The training weight at each node."""
        return sum_rows(self.counts)

    def compute_proportions(self) -> Array:
        """Return the class proportions at each node. An empty node inherits its parent's."""
        weight = self.weight
        source_nodes = np.arange(len(self))
        for level in self.iter_levels():
            children = self.get_children(level)
            parents = np.repeat(source_nodes[level], self.child_count[level])
            source_nodes[children] = np.where(weight[children] > 0, children, parents)
        proportions: Array = self.counts.take(source_nodes, axis=0) / weight[source_nodes, None]
        return proportions


def compute_offsets(sizes: Array) -> Array:
    """Return the start of each of consecutive segments with these `sizes`, and then the end."""
    offsets = np.zeros(len(sizes) + 1, np.intp)
    sizes.cumsum(out=offsets[1:])
    return offsets


def sum_rows(counts: Array) -> Array:
    sums: Array = np.einsum("ij->i", counts)  # much faster than `sum` along a short axis
    return sums


def compute_row_maxima(counts: Array) -> Array:
    maxima: Array = np.asfortranarray(counts).max(axis=1)
    return maxima


def compute_leaf_errors(counts: Array) -> Array:
    """Return the weight outside the majority class, for each row of `counts`."""
    errors: Array = sum_rows(counts) - compute_row_maxima(counts)
    return errors


def select_most_probable(proportions: Array) -> Array:
    """Return the index of the maximum in each row of `proportions`. Ties go to the first."""
    is_maximal = proportions >= compute_row_maxima(proportions)[:, None] - WEIGHT_TOLERANCE
    indices: Array = is_maximal.argmax(axis=1)
    return indices
