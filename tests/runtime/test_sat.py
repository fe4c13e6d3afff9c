import random
import signal
import threading
from itertools import combinations, product

import pytest

import vsframe
from vsframe.runtime.sat import SatSolver


def make_pigeonhole_solver(hole_count):
    """Return an unsatisfiable problem whose refutation is exponential in `hole_count`."""
    solver = SatSolver()
    pigeons = [solver.add_variables(hole_count) for _ in range(hole_count + 1)]
    solver.add_clauses(pigeons)
    for hole in zip(*pigeons, strict=True):
        solver.add_clauses([-a, -b] for a, b in combinations(hole, 2))
    return solver


def is_model(true_variables, clauses):
    return all(any((abs(v) in true_variables) == (v > 0) for v in clause) for clause in clauses)


def test_models_agree_with_truth_tables():
    rng, literals = random.Random(0), [1, 2, 3, 4, -1, -2, -3, -4]
    assignments = [{v for v in values if v} for values in product((0, 1), (0, 2), (0, 3), (0, 4))]
    for _ in range(200):
        clauses = [rng.sample(literals, rng.randint(0, 9) // 3) for _ in range(rng.randint(0, 4))]
        solver = SatSolver(4)
        solver.add_clauses(clauses)
        for assumption in rng.sample(literals, 3):
            model, required = solver.solve([assumption]), [*clauses, [assumption]]
            if model is None:
                assert not any(is_model(assignment, required) for assignment in assignments)
            else:
                assert is_model(model, required)


def test_refutation_continues_across_slices():
    assert make_pigeonhole_solver(7).solve() is None


def test_timeout_stops_a_hard_problem():
    with pytest.raises(vsframe.BudgetSpent), vsframe.budget(0.05):
        make_pigeonhole_solver(20).solve()


def test_sigint_stops_a_hard_problem():
    solver = make_pigeonhole_solver(20)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012 (the signal may arrive at once)
            timer.start()
            solver.solve()
    finally:
        timer.join()
        signal.signal(signal.SIGINT, handler)
