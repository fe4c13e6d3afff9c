"""Bias as deduction (Mitchell, section 2.7).

A unanimous label is a theorem. Its premises are some of the examples and "the target is in H", and
it is proved by supposing the other label and finding that no hypothesis is left.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from attrs import field, frozen

from vsframe.algorithms.minimal_subset import find_minimal_subset
from vsframe.algorithms.verdict import Verdict
from vsframe.data.column import Array
from vsframe.data.completions import count_completions, iter_completions
from vsframe.data.dataset import Example
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.errors import Unanswerable
from vsframe.explain.refutation import (
    ASSUMPTION_ROW,
    Refutation,
    build_refutation,
)
from vsframe.explain.row_subsets import RowSubsets
from vsframe.language.protocol import Language, describe, get_bias_description
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.base import Solver
from vsframe.solvers.dispatch import select_solver
from vsframe.solvers.limits import MAX_COMPLETIONS, MAX_LISTED


@frozen(repr=False)
class Proof:
    """If the target is in `language` and the `examples` are right, `instance` has this `label`.

    No example is redundant. `cases` has a refutation of the other label for each completion of
    the instance. It is empty if the language cannot list the steps of a refutation.
    """

    language: Language = field(eq=False)
    instance: Instance
    label: bool
    examples: tuple[Example, ...]
    cases: dict[Instance, Refutation] = field(hash=False)

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(example.row for example in self.examples)

    @property
    def bias(self) -> str:
        """The premise that is not in the data, in the language's own words."""
        return get_bias_description(self.language)

    def __repr__(self) -> str:
        return f"Proof(label={self.label}, rows={self.rows})"


@frozen(repr=False)
class Disagreement:
    """Two members of the space: `covering` covers the instance, and `excluding` does not.

    They do so for `covered` and `excluded`, which are completions of the instance.
    """

    language: Language = field(eq=False)
    instance: Instance
    covering: Any
    excluding: Any
    covered: Instance
    excluded: Instance

    label = None
    rows = ()

    def __repr__(self) -> str:
        covering, excluding = (describe(self.language, h) for h in (self.covering, self.excluding))
        return f"Disagreement(covering={covering}, excluding={excluding})"


Explanation = Proof | Disagreement


class Prover:
    """Explains the verdicts of one `solver`, whose space is not empty."""

    def __init__(self, solver: Solver[Any]) -> None:
        self.solver, self.language, self.data = solver, solver.language, solver.data
        self._subsets = RowSubsets(self.language, self.data)

    def explain_instance(self, x: Instance, verdict: Verdict | None = None) -> Explanation:
        """Explain `x`. A caller that has classified a batch passes its `verdict`."""
        with track_task("Explaining"):
            if verdict is None:
                sign = self.solver.verdicts(Instances.of([x], self.language.schema))[0]
                label = bool(sign > 0) if sign else None
            else:
                label = verdict.label
            return self._build_disagreement(x) if label is None else self._build_proof(x, label)

    def _build_proof(self, x: Instance, label: bool) -> Proof:
        schema = self.language.schema
        if None in x and count_completions(schema, x) > MAX_COMPLETIONS:
            raise _make_completion_error()
        completions = list(iter_completions(schema, x)) if None in x else [x]
        candidates = dict.fromkeys(i for y in completions for i in self._find_evidence(y, label))
        examples = self._minimize_evidence(list(candidates), completions, label)
        examples.sort(key=lambda example: example.row)
        cases = {}
        for y in completions:
            assumption = Example(y, not label, ASSUMPTION_ROW)
            if refutation := build_refutation(self.language, [*examples, assumption]):
                cases[y] = refutation
        return Proof(self.language, x, label, tuple(examples), cases)

    def _minimize_evidence(
        self, indices: list[int], completions: list[Instance], label: bool
    ) -> list[Example]:
        """Return a minimal subset of the rows at `indices` that gives `label` to `completions`."""
        subsets, language = self._subsets, self.language
        if len(completions) == 1 and subsets.can_join(indices):
            assumption = Example(completions[0], not label, ASSUMPTION_ROW)

            def is_sufficient(subset: list[int]) -> bool:
                return subsets.is_empty_by_joins(subset, assumption)
        else:
            instances = Instances.of(completions, language.schema)

            def is_sufficient(subset: list[int]) -> bool:
                solver = select_solver(language, self.data.take(subset))
                return bool(solver.verdicts(instances).all())

        return list(map(subsets.get_example, find_minimal_subset(indices, is_sufficient)))

    def _find_evidence(self, x: Instance, label: bool) -> Sequence[int]:
        """Return the indices of rows that suffice to give `label` to the complete instance `x`."""
        similarity = self._count_matching_values(x)
        if (similarity == len(x)).any():
            return [int(similarity.argmax())]
        return self.solver.get_evidence_candidates(x, label, similarity)

    def _count_matching_values(self, x: Instance) -> Array:
        """Return, for each row, how many of its values are those of `x`."""
        codes = [codes.get(value, -2) for codes, value in zip(self._codes, x, strict=True)]
        return np.asarray((self._code_matrix == np.array(codes, np.int32)).sum(axis=1))

    @cached_property
    def _code_matrix(self) -> Array:
        return np.stack([column.codes for column in self.data.instances.columns], axis=1)

    @cached_property
    def _codes(self) -> list[dict[Any, int]]:
        columns = self.data.instances.columns
        return [{v: code for code, v in enumerate(column.values.tolist())} for column in columns]

    def _build_disagreement(self, x: Instance) -> Disagreement:
        witnesses: dict[bool, Instance] = {}
        schema = self.language.schema
        if any(v is None and len(a.values) > MAX_LISTED for a, v in zip(schema, x, strict=True)):
            raise _make_completion_error()
        for y in islice(iter_completions(schema, x), MAX_COMPLETIONS):
            checkpoint()
            verdict = 0 if y == x else self.solver.verdict(y)
            witnesses |= dict.fromkeys([verdict > 0] if verdict else [True, False], y)
            if len(witnesses) == 2:
                yes, no = (
                    self.solver.find_member(witnesses[label], label) for label in (True, False)
                )
                return Disagreement(self.language, x, yes, no, witnesses[True], witnesses[False])
        raise _make_completion_error()


def _make_completion_error() -> Unanswerable:
    return Unanswerable(
        f"The instance's missing values have over {MAX_COMPLETIONS:,} completions, too many to"
        " explain. Fill in some of them."
    )
