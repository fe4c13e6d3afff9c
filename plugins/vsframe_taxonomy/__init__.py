"""Conjunctions whose values generalize along a tree: square, polygon, any shape."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

import vsframe
from vsframe import ANY, EMPTY, Attribute, Categorical, Chain, Factor, ProductLanguage, notation


class Tree(Factor):
    """A value or a group of the attribute's tree, or `?` at its root."""

    def __init__(self, attribute: Categorical) -> None:
        super().__init__(attribute)
        lineages = [attribute.lineage(value) for value in attribute.values]
        sizes = Counter(node for lineage in lineages for node in lineage)
        # Each name's way up, by the lowest of the names that stand for the same values.
        self.ancestors: dict[Any, list[Any]] = {ANY: [ANY]}
        for lineage in lineages:
            lowest = {sizes[node]: node for node in reversed(lineage)} | {len(lineages): ANY}
            for node in lineage:
                self.ancestors[node] = [
                    lowest[size] for size in sorted(lowest) if size >= sizes[node]
                ]
        self.children = defaultdict(list)
        for node, (canonical, *above) in self.ancestors.items():
            if node == canonical and above:
                self.children[above[0]].append(node)

    def least(self, value: Any) -> Any:
        return self.ancestors[value][0]

    def allows(self, c: Any, value: Any) -> bool:
        return c in self.ancestors.get(value, ())

    def includes(self, a: Any, b: Any) -> bool:
        return a in self.ancestors[b]

    def join(self, a: Any, b: Any) -> Any:
        return next((node for node in self.ancestors[a] if self.allows(node, b)), ANY)

    def meet(self, a: Any, b: Any) -> Any:
        return b if self.includes(a, b) else a if self.includes(b, a) else EMPTY

    def without(self, c: Any, value: Any) -> list[Any]:
        """What branches off the way from the value up to c."""
        ancestors = self.ancestors[value]
        path = ancestors[: ancestors.index(c) + 1]
        return [child for node in path[:0:-1] for child in self.children[node] if child not in path]

    def count(self) -> int:
        return 1 + sum(map(len, self.children.values()))

    def parse(self, text: str) -> Any:
        return self.least(
            notation.unquote(text, (name for name in self.ancestors if name is not ANY))
        )

    def chains(self, c: Any) -> list[Chain]:
        """The way from c to the root. A value needs the height at which its own way joins."""
        ancestors = self.ancestors[c]

        def compute_heights(values: Any) -> Any:
            return np.array(
                [ancestors.index(self.join(c, value)) for value in values.tolist()], int
            )

        return [Chain(self.attribute.name, compute_heights, top=len(ancestors) - 1)]

    def rise(self, c: Any, stops: Sequence[Any]) -> Any:
        return ANY if stops[0] is None else self.ancestors[c][int(stops[0]) - 1]


class Taxonomy(ProductLanguage):
    """The concept confines each attribute to one branch of its tree of values, or ignores it."""

    interchangeable_values = True  # only an inferred attribute meets new values, and it has no tree

    def factor(self, attribute: Attribute) -> Factor:
        return create_hierarchy_factor(attribute)


def create_hierarchy_factor(attribute: Attribute) -> Factor:
    if not isinstance(attribute, Categorical) or not attribute.parents:
        return vsframe.create_factor("value", attribute)
    if not attribute.has_multiple_parents:
        return Tree(attribute)
    groups = defaultdict(list)
    for value in attribute.values:
        for ancestor in attribute.get_ancestors(value)[1:]:
            groups[ancestor].append(value)
    return vsframe.FiniteFactor(attribute, groups)


@vsframe.hookimpl
def vsframe_factors() -> dict[str, Any]:
    return {"hierarchy": create_hierarchy_factor}


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[Taxonomy]]:
    return {"taxonomy": Taxonomy}
