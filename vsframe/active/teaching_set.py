"""The reverse of asking: a few examples that leave just one given hypothesis."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from vsframe.algorithms.boundary import get_primary_direction
from vsframe.algorithms.find_s import find_most_specific_cover
from vsframe.algorithms.minimal_subset import find_minimal_subset
from vsframe.data.attributes import Attribute, Integer, Numeric
from vsframe.data.column import to_narrowest_array
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Instance
from vsframe.errors import Unanswerable
from vsframe.language.capabilities import get_capabilities
from vsframe.language.chains import Chain
from vsframe.language.protocol import Language, describe
from vsframe.runtime.progress import track_task
from vsframe.solvers.dispatch import select_solver

MAX_INSTANCES = 100_000
"""The largest schema whose instances are all labelled, to choose among them."""


def teaching_set(language: Language, h: Any) -> Dataset:
    """Return examples that only `h` fits in `language`. None is redundant, but fewer may do."""

    def label_instances(instances: Sequence[Instance]) -> Dataset:
        labels = [bool(language.covers(h, x)) for x in instances]
        return Dataset.from_rows(instances, labels, language.schema)

    def leaves_only_h(data: Dataset) -> bool:
        solution = select_solver(language, data)
        kept = solution.S if get_primary_direction(language).trigger_label else solution.G
        return list(kept) == [h] and solution.has_converged

    with track_task("Choosing examples"):
        data = label_instances(
            _derive_from_chains(language, h) if get_capabilities(language).chains else []
        )
        if not (len(data) and leaves_only_h(data)):
            if language.schema.size > MAX_INSTANCES:
                raise Unanswerable(
                    f"No examples were found that leave only {describe(language, h)}. No finite"
                    " set pins down a bound on a real number, or the lack of a bound, and otherwise"
                    f" the search needs a schema of at most {MAX_INSTANCES:,} instances."
                )
            data = label_instances(list(language.schema.instances()))
        kept = find_minimal_subset(
            range(len(data)), lambda subset: leaves_only_h(data.take(subset))
        )
        return label_instances(list(data.instances.take(kept)))


def _derive_from_chains(language: Any, h: Any) -> list[Instance]:
    """Positives that h just encloses, and a negative one step up each of its chains."""
    if h in language.most_specific():
        return []
    chains = language.chains(h)
    inside, outside = [], []
    for i, attribute in enumerate(language.schema):
        own = [chain for chain in chains if chain.attribute == attribute.name]
        values = _get_boundary_values(attribute, own)
        array = to_narrowest_array(values)
        raised = [np.asarray(chain.height(array)) > chain.floor for chain in own]
        within = np.flatnonzero(~np.any([np.zeros(len(values), bool), *raised], axis=0))
        inside.append([values[index] for index in within.tolist()])
        for chain, beyond in zip(own, raised, strict=True):
            if len(indices := np.flatnonzero(beyond)):
                outside.append((i, values[indices[np.argmin(chain.height(array[indices]))]]))
    if not all(inside):
        return []
    base = tuple(values[0] for values in inside)
    spans = [_find_spanning_values(language, base, i, values) for i, values in enumerate(inside)]
    positives = [
        tuple(span[min(n, len(span) - 1)] for span in spans) for n in range(max(map(len, spans)))
    ]
    return positives + [(*base[:i], value, *base[i + 1 :]) for i, value in outside]


def _get_boundary_values(attribute: Attribute, chains: Sequence[Chain]) -> Sequence[Any]:
    """An attribute's values or, where they are too many, those at its ends and around h's."""
    if not isinstance(attribute, Numeric) or 0 < len(attribute.values) <= MAX_INSTANCES:
        return attribute.values
    floors = [chain.floor for chain in chains if abs(chain.floor) < math.inf]
    steps = (-1, 0, 1) if isinstance(attribute, Integer) else (0,)
    near = {sign * floor + step for floor in floors for sign in (1, -1) for step in steps}
    candidates: set[Any] = {*near, attribute.min, attribute.max}
    return list(map(attribute.to_value, sorted(filter(attribute.admits, candidates))))


def _find_spanning_values(
    language: Language, base: Instance, i: int, values: list[Any]
) -> list[Any]:
    """The first of an attribute's values, and as few others as enclose them all."""

    def enclose_values(subset: list[Any]) -> Any:
        instances = [base, *((*base[:i], value, *base[i + 1 :]) for value in subset)]
        data = Dataset.from_rows(instances, [True] * len(instances), language.schema)
        return find_most_specific_cover(language, data)[0]

    if not (others := values[:0:-1]):
        return values
    whole = enclose_values(others)
    return [values[0], *find_minimal_subset(others, lambda subset: enclose_values(subset) == whole)]
