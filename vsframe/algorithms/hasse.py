"""The cover relation of some hypotheses: the lines of their Hasse diagram."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.language.protocol import Language
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint


@frozen
class HasseDiagram:
    """In each of `edges`, the second is more general than the first, and no node lies between.

    `levels` gives each node the length of the longest chain below it.
    """

    levels: dict[Any, int]
    edges: tuple[tuple[Any, Any], ...]

    @property
    def minimal(self) -> list[Any]:
        return [h for h, level in self.levels.items() if level == 0]

    @property
    def maximal(self) -> list[Any]:
        covered = {lower for lower, _ in self.edges}
        return [h for h in self.levels if h not in covered]


def build_hasse_diagram(language: Language, hypotheses: Iterable[Any]) -> HasseDiagram:
    """The transitive reduction of the language's order. It compares every pair, so is for few."""
    nodes = list(dict.fromkeys(hypotheses))
    below = np.zeros((len(nodes), len(nodes)), bool)  # [i, j]: j is strictly below i
    with track_task("Ordering the hypotheses"):
        for i, a in enumerate(nodes):
            checkpoint(i / len(nodes))
            below[i] = [a is not b and bool(language.more_general_or_equal(a, b)) for b in nodes]
    levels = np.zeros(len(nodes), int)
    for i in np.argsort(below.sum(axis=1)):  # each comes after all that are below it
        levels[i] = levels[below[i]].max(initial=-1) + 1
    edges = tuple((nodes[j], nodes[i]) for i, j in np.argwhere(below & ~(below @ below)))
    return HasseDiagram(dict(zip(nodes, levels.tolist(), strict=True)), edges)
