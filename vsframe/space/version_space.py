"""The hypotheses of a language that fit some examples."""

import math
import warnings
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from attrs import asdict, evolve, frozen

from vsframe.active import queries
from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.verdict import Estimate, Verdict
from vsframe.data.attributes import AnythingBut
from vsframe.data.column import Array, to_object_array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances, Row
from vsframe.data.schema import Instance, Schema
from vsframe.errors import (
    BadInput,
    BudgetSpent,
    EmptySpace,
    Unanswerable,
    UnprovenWarning,
)
from vsframe.explain import conflicts, proofs
from vsframe.explain.row_subsets import RowSubsets
from vsframe.language.capabilities import SizeUnit, get_capabilities
from vsframe.language.protocol import Language
from vsframe.language.spec import LanguageSpec
from vsframe.runtime.display import format_result
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import (
    DEFAULT_TIMEOUT_SECONDS,
    Tier,
    limit_time,
    use_timeout,
)
from vsframe.solvers.base import Solver, UnprovenVerdicts
from vsframe.solvers.dispatch import select_solver
from vsframe.solvers.limits import MAX_COMPLETIONS
from vsframe.space.batch_queries import choose_by_margins, choose_by_votes
from vsframe.space.best_fit import BestFit, search_best
from vsframe.space.error_bound import ErrorBound, Penalty, validate_count
from vsframe.space.pool_search import PoolSearch
from vsframe.space.problem import Problem, Rows
from vsframe.space.schema_extension import check_order_kept, is_plain_instance

_VERDICTS = to_object_array([Verdict.UNDECIDED, Verdict.POSITIVE, Verdict.NEGATIVE])


@frozen(eq=False, repr=False)
class VersionSpace:
    """An immutable set of hypotheses. Make one with `vsframe.learn`.

    It keeps its examples in `data`, and computes each answer on first use. A hypothesis fits an
    incomplete row if it fits some completion of it. `penalty` and `timeout` are those of `best`.
    """

    spec: LanguageSpec
    data: Dataset
    error_bound: ErrorBound | None = None
    penalty: Penalty = 0
    timeout: float | None = DEFAULT_TIMEOUT_SECONDS

    @cached_property
    def _problem(self) -> Problem:
        return Problem(self.spec, self.data)

    @property
    def language(self) -> Language:
        return self._problem.language

    @cached_property
    def solution(self) -> Solver[Any]:
        """The solver that answers for this space. Its `data` are the rows that count."""
        return select_solver(self.language, self._problem.evidence)

    @cached_property
    def best(self) -> BestFit:
        """The hypothesis with the least objective on the examples, as from `vsframe.find_best`."""
        with use_timeout(self.timeout):
            return search_best(self._problem, self.penalty)

    @property
    def tolerance(self) -> int:
        return self.error_bound.tolerate if self.error_bound else 0

    @property
    def has_slack(self) -> bool:
        return self.error_bound is not None and self.error_bound.slack is not None

    @property
    def size_unit(self) -> SizeUnit:
        """What sizes and votes count: "concepts", or "descriptions" if a concept may repeat."""
        return get_capabilities(self.language).size_unit

    @property
    def schema(self) -> Schema:
        return self.data.schema

    @property
    def S(self) -> Boundary[Any]:
        """The most specific members."""
        return self.solution.S

    @property
    def G(self) -> Boundary[Any]:
        """The most general members. There may be very many: iterate to get the first at once."""
        return self.solution.G

    @property
    def is_empty(self) -> bool:
        """Whether no hypothesis fits the examples."""
        return self.solution.is_empty

    @property
    def has_converged(self) -> bool:
        """Whether exactly one hypothesis is left."""
        return self.solution.has_converged

    @cached_property
    def emptied_at(self) -> int | None:
        """The number of the row that removed the last hypothesis, if one did."""
        data = self.solution.data
        if not self.is_empty or not len(data):
            return None
        return int(data.rows[self._subsets.emptying_index])

    @cached_property
    def _subsets(self) -> RowSubsets:
        return RowSubsets(self.language, self.solution.data)

    @property
    def size(self) -> int | float:
        """The exact number of members, or `math.inf`."""
        return self.solution.size

    @property
    def log2_size(self) -> float:
        """The size in bits. It is there even when `size` is `TooLarge`."""
        return self.solution.log2_size

    def estimate_size(self, seed: int = 0) -> Estimate:
        """Estimate the size by sampling with `seed`, for when counting takes too long."""
        return self.solution.estimate_size(seed)

    def members(self) -> Iterator[Any]:
        """Yield every member. Iterating over the space does the same."""
        return self.solution.members()

    def __iter__(self) -> Iterator[Any]:
        return self.members()

    def __contains__(self, h: Any) -> bool:
        """Return whether the hypothesis `h` is a member."""
        return h in self.solution

    def __bool__(self) -> bool:
        return not self.is_empty

    # Predicting.

    def classify(self, x: Row) -> Verdict:
        """Return the label on which every member agrees for `x`, or else undecided."""
        return self.classify_many([x])[0]

    def classify_many(self, xs: Rows) -> list[Verdict]:
        """Return the verdict on each of `xs`.

        Where labels need a search that may not end, one that is not proven within fifteen times the
        timeout is undecided, with a warning. `prove_labels` says which those are.
        """
        if not self.has_slack and get_capabilities(self.language).has_operators:
            answers = self._answer_by_group(xs, lambda s, i: s.verdicts(i), np.int8)
            verdicts: list[Verdict] = _VERDICTS.take(answers).tolist()
            return verdicts
        with use_timeout(self.timeout), limit_time(Tier.REQUIRED):
            verdicts, is_proven = self.prove_labels(xs)
        if count := np.count_nonzero(~is_proven):
            warnings.warn(
                f"{count:,} of {len(verdicts):,} instances are undecided only because the search"
                " did not finish. prove_labels marks them, and a larger timeout may decide them.",
                UnprovenWarning,
                stacklevel=2,
            )
        return verdicts

    def prove_labels(self, xs: Rows) -> tuple[list[Verdict], Array]:
        """Return the verdict on each of `xs`, and flags for those that are proven.

        When an enclosing `vsframe.budget` runs out, the remaining verdicts are undecided and
        unproven.
        """
        instances = self.instances(xs)
        verdicts, is_proven = np.zeros(len(instances), np.int8), np.zeros(len(instances), bool)
        with suppress(BudgetSpent):
            for rows, solver, part in self._iter_solvers(
                instances, self.has_slack or self._covers_a_positive
            ):
                try:
                    verdicts[rows], is_proven[rows] = solver.verdicts(part), True
                except UnprovenVerdicts as error:
                    verdicts[rows], is_proven[rows] = error.verdicts, error.is_proven
        return _VERDICTS[verdicts].tolist(), is_proven

    def vote(self, x: Row) -> Fraction:
        """Return the share of the members that cover `x`."""
        return self.vote_many([x])[0]

    def vote_many(self, xs: Rows) -> list[Fraction]:
        """Return the share of the members that cover each of `xs`."""
        votes = self.votes_where_known(xs)
        known = [vote for vote in votes if vote is not None]
        if len(known) < len(votes):
            raise Unanswerable(
                f"Instance {votes.index(None) + 1} has no vote: it is undecided, and its missing"
                f" values have over {MAX_COMPLETIONS:,} completions. Fill in some of them."
            )
        return known

    def votes_where_known(self, xs: Rows) -> list[Fraction | None]:
        """Return the vote for each of `xs`, or `None` for one that has too many completions."""
        return list(
            self._answer_by_group(xs, lambda solution, instances: solution.votes(instances))
        )

    def estimate_votes(self, xs: Rows, seed: int = 0) -> list[Estimate | None]:
        """Estimate the votes for `xs` with `seed`. An undecided incomplete one gets `None`."""
        return list(
            self._answer_by_group(xs, lambda solution, group: solution.estimate_votes(group, seed))
        )

    def majority(self, x: Row) -> Verdict:
        """Return the label that more than half of the members give `x`. A tie is undecided."""
        return Verdict.of_majority(self.vote(x))

    def compute_majorities(self, xs: Rows) -> list[Verdict | None]:
        """Return the majority's label for each of `xs`, or `None` for one that has no vote.

        That is faster than the votes, since a bound settles most instances without a count.
        """
        signs = self._answer_by_group(
            xs, lambda solution, group: solution.compute_majority_signs(group)
        )
        return list(map({verdict.value: verdict for verdict in Verdict}.get, signs.tolist()))

    def instances(self, xs: Rows) -> Instances:
        """Return `xs`, which are rows or a table, in the order of this space's attributes."""
        return self._problem.encode_instances(xs)

    def _answer_by_group(
        self,
        xs: Rows,
        ask: Callable[[Solver[Any], Instances], Sequence[Any] | Array],
        dtype: type = object,
    ) -> Array:
        instances = self.instances(xs)
        answers: Array = np.empty(len(instances), dtype)
        with track_task("Classifying"):
            for rows, solver, part in self._iter_solvers(instances, self._covers_a_positive):
                answers[rows] = ask(solver, part)
        return answers

    def _iter_solvers(
        self, instances: Instances, is_anchored: bool
    ) -> Iterator[tuple[Array, Solver[Any], Instances]]:
        """Yield row indices, the solver on the schema that those rows widen to, and the rows."""
        if self.is_empty:
            raise self.why_empty()
        for rows, wider, part in self._problem.group_by_schema(instances, is_anchored):
            space = self if wider is None else evolve(self, data=wider)
            if space.is_empty:
                raise EmptySpace(
                    f"With the new values of instance {rows[0] + 1} in the schema, no"
                    f" {self.spec.title} hypothesis fits the examples."
                )
            yield rows, space.solution, part

    def why_empty(self) -> EmptySpace:
        """Return the error that this space raises for a prediction, if it is empty."""
        return EmptySpace(
            f"No {self.spec.name} hypothesis fits the examples (the space emptied at row"
            f" {self.emptied_at}), so there is nothing to predict with."
        )

    # Reasoning.

    def best_query(
        self, pool: Rows | None = None, *, skip: Container[Instance] = (), seconds: float | None = 4
    ) -> queries.Query | None:
        """Return the undecided instance that splits the space most evenly, or else `None`.

        It is one of `pool`, if that is given, and not one of `skip`. After `seconds` the search
        returns the best so far, which is then not marked optimal. With a slack, the query from a
        pool is the one with the smallest margin.
        """
        if self.is_empty:
            return None
        with use_timeout(seconds):
            if pool is None:
                return queries.find_best_query(self.solution, skip)
            if self.error_bound and self.has_slack:
                slack = self.error_bound.compute_slack(self.best.data.get_weights().sum())
                return next(
                    iter(choose_by_margins(self.best, self.instances(pool), 1, skip, slack)), None
                )
            return queries.run_query_search(PoolSearch(self, self.instances(pool), skip))

    def best_queries(
        self, pool: Rows | None = None, count: int = 1, *, seconds: float | None = 4
    ) -> list[queries.Query]:
        """Return up to `count` queries that do not repeat each other, from `pool` if it is given.

        With a pool and a slack, or a pool and an empty space, they have the smallest margins.
        `seconds` is the timeout for each search.
        """
        validate_count("count", count, minimum=1)
        instances = None if pool is None else self.instances(pool)
        with use_timeout(seconds):
            if instances is not None and (self.has_slack or self.is_empty):
                return choose_by_margins(self.best, instances, count, (), math.inf)
            return choose_by_votes(self, instances, count)

    def explain(self, x: Row) -> proofs.Explanation:
        """Return a `Proof` of the label of `x` or, if it is undecided, a `Disagreement`."""
        if (space := self.widened(x)).is_empty:
            raise space.why_empty()
        return space._prover.explain_instance(self.instances([x])[0])

    @cached_property
    def _prover(self) -> proofs.Prover:
        return proofs.Prover(self.solution)

    def conflict(self) -> conflicts.Conflict | None:
        """Return a minimal set of rows that no hypothesis fits together, or `None`."""
        return conflicts.find_conflict(self._subsets) if self.is_empty else None

    # New spaces.

    def update(self, x: Row, label: bool) -> "VersionSpace":
        """Return the space after the example `x` with `label`. A loop takes linear time."""
        data, schemas = self.data.appended(x, label), self._update_schemas
        if schemas is None or not is_plain_instance(x, *schemas):
            return self._with_data(data)
        space = evolve(self, data=data)  # its rows stay pending until they are read
        object.__setattr__(space, "_update_schemas", schemas)
        return space

    @cached_property
    def _update_schemas(self) -> tuple[Schema, Schema] | None:
        """The data's schema and the language's, or `None` if a placeholder is in use."""
        for column in self.data.instances.columns:
            if column.values.dtype == object and AnythingBut in map(type, column.values.tolist()):
                return None
        return self.schema, self.language.schema

    def extend(self, data: Dataset) -> "VersionSpace":
        """Return the space after all the examples of `data`."""
        return self._with_data(self.data.concat(data.restore_text(self.language.schema)))

    def __and__(self, other: "VersionSpace") -> "VersionSpace":
        """Return the space of the examples of both."""
        if not isinstance(other, VersionSpace):
            return NotImplemented
        if (self.spec, self.error_bound, self.penalty) != (
            other.spec,
            other.error_bound,
            other.penalty,
        ):
            raise BadInput("Only spaces with the same language and options can be combined.")
        both = self.extend(other.data)
        check_order_kept(other.language, both.schema)
        return both

    def widened(self, x: Row) -> "VersionSpace":
        """Return the same examples over a schema that admits `x`. That space classifies `x`."""
        _, wider, _ = next(self._problem.group_by_schema(self.instances([x]), is_anchored=False))
        return self if wider is None else evolve(self, data=wider)

    @cached_property
    def _covers_a_positive(self) -> bool:
        """Whether every member covers some positive example."""
        return bool(self._problem.evidence.is_positive().any())

    def _with_data(self, data: Dataset) -> "VersionSpace":
        return evolve(self, data=self._problem.widen_data(data))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the examples, the language's name and options, and any error bound to `path`."""
        from vsframe.space.serialization import SavedSpace, save_space

        settings = asdict(self.error_bound or ErrorBound()) | {"penalty": self.penalty}
        save_space(path, SavedSpace(self.data, self.spec.name, dict(self.spec.options), settings))

    # As a value.

    def __eq__(self, other: object) -> bool:
        """The same hypotheses of the same language, from whichever examples."""
        if not isinstance(other, VersionSpace):
            return NotImplemented
        if (self.spec, self.language.schema) != (other.spec, other.language.schema):
            return False
        if other.error_bound:
            return NotImplemented
        a, b = self.solution, other.solution
        if (set(a.positives), set(a.negatives)) == (set(b.positives), set(b.negatives)):
            return True
        if not get_capabilities(self.language).has_operators:
            return set(self) == set(other)
        return a.S == b.S and a.G == b.G

    def __hash__(self) -> int:
        return hash((self.spec, self.schema.names))

    def __reduce__(self) -> tuple[Any, ...]:
        """Send only the examples to another process, and nothing computed from them."""
        return type(self), (self.spec, self.data, self.error_bound, self.penalty, self.timeout)

    def __repr__(self) -> str:
        return f"<VersionSpace of {len(self.data):,} examples, {self.spec.name}>"

    def _repr_html_(self) -> str:
        return format_result(self)
