"""An incremental SAT solver that obeys timeouts and Ctrl-C."""

from collections.abc import Iterable, Sequence

from vsframe.runtime.timeout import checkpoint

_PROPAGATIONS_PER_SLICE = 50_000
_CALLS_PER_CHECKPOINT = 16


class SatSolver:
    """PySAT's Glucose, run in slices with a `checkpoint` between them. Learned clauses persist.

    Variables are numbered from 1, and `-v` negates `v`, as in DIMACS. The numbers up to
    `variable_count` are the caller's; `add_variables` allocates further ones.
    """

    def __init__(self, variable_count: int = 0) -> None:
        from pysat.solvers import Glucose4  # most runs need no SAT solver

        self._solver = Glucose4()
        self._variable_count = variable_count
        self._call_count = 0

    def add_variables(self, count: int) -> range:
        """Return `count` unused variables."""
        self._variable_count += count
        return range(self._variable_count - count + 1, self._variable_count + 1)

    def add_clauses(self, clauses: Iterable[Sequence[int]]) -> None:
        """Require at least one true literal in each of `clauses`."""
        for index, clause in enumerate(clauses, 1):
            if index % 1024 == 0:
                checkpoint()
            self._solver.add_clause(clause)

    def solve(self, assumptions: Sequence[int] = ()) -> set[int] | None:
        """Return the true variables of a model that satisfies `assumptions`, or `None`."""
        self._call_count += 1
        if self._call_count % _CALLS_PER_CHECKPOINT == 0:
            checkpoint()
        while True:
            self._solver.prop_budget(_PROPAGATIONS_PER_SLICE)
            # Without `expect_interrupt`, PySAT replaces the SIGINT handler and holds the GIL.
            is_satisfiable = self._solver.solve_limited(assumptions, expect_interrupt=True)
            if is_satisfiable is not None:
                break
            checkpoint()
        if not is_satisfiable:
            return None
        return {literal for literal in self._solver.get_model() or () if literal > 0}
