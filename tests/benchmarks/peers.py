"""The peer programs. Each `prepare_` function builds its input and returns the job to time."""

import contextlib
import csv
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import PeerNotInstalled


def prepare_shd(sets):
    if not shutil.which("shd"):
        raise PeerNotInstalled
    path = Path(tempfile.mkdtemp(), "sets.dat")
    path.write_text("".join(" ".join(map(str, sorted(s))) + "\n" for s in sets))

    def run_job():
        process = subprocess.run(["shd", "0", path], capture_output=True, text=True)
        return int(process.stdout.split()[0])

    return run_job


def prepare_ganak(sets, n):
    import pyganak

    def run_job():
        counter = pyganak.Counter()
        counter.new_vars(n)
        counter.add_clauses([[j + 1 for j in s] for s in sets])
        return counter.count()

    return run_job


def _build_diagram(sets, n):
    """A variable is true where a hypothesis keeps the positive's value."""
    from oxidd.bdd import BDDManager

    manager = BDDManager(1 << 27, 1 << 22, os.cpu_count())
    variables = [manager.var(j) for j in manager.add_vars(n)]
    clauses = []
    for s in sorted(sets, key=sorted):
        clause = manager.false()
        for j in sorted(s, reverse=True):
            clause = variables[j] | clause
        clauses.append(clause)
    while len(clauses) > 1:  # in pairs, which is much faster than one by one
        clauses = [
            a & b for a, b in zip(clauses[::2], [*clauses[1::2], manager.true()], strict=False)
        ]
    return manager, variables, clauses[0]


def prepare_oxidd_size(sets, n):
    import oxidd  # noqa: F401

    return lambda: _build_diagram(sets, n)[2].sat_count(n)


def prepare_oxidd_votes(sets, n, queries):
    from fractions import Fraction

    import oxidd  # noqa: F401

    def run_job():
        manager, variables, space = _build_diagram(sets, n)
        size, votes = space.sat_count(n), []
        for query in queries:
            cube = manager.true()
            for j in sorted(query, reverse=True):
                cube = ~variables[j] & cube
            votes.append(Fraction((space & cube).sat_count(n), size))
        return votes

    return run_job


def _compute_distances(points):
    """Return how far below and above the centre a box must extend to cover each point."""
    return np.hstack([50 - points, points - 50]).astype(float)


def prepare_optuna_corners(points):
    from optuna._hypervolume.box_decomposition import _get_upper_bound_set
    from optuna.study._multi_objective import _is_pareto_front

    def run_job():
        distances = np.unique(np.maximum(_compute_distances(points), 0), axis=0)
        front = distances[_is_pareto_front(distances, assume_unique_lexsorted=True)]
        corners, _ = _get_upper_bound_set(front, np.full(front.shape[1], 100.0))
        return lambda: _count_maximal(np.unique(corners, axis=0), front)

    return run_job


def _count_maximal(corners, front):
    """With ties, some of Optuna's corners are dominated. Filtering them is not timed."""
    count = 0
    for corner in corners[(corners > 0).all(axis=1)]:
        is_defining = front[(front >= corner).sum(axis=1) == 1] == corner
        count += bool((is_defining.any(axis=0) | (corner == 100)).all())
    return count


def prepare_hvwfg_size(points):
    import hvwfg
    import moocore

    def run_job():
        ends = np.repeat([51.0, 50.0], points.shape[1])
        front = moocore.filter_dominated(np.maximum(_compute_distances(points), 0))
        return ends.prod() - hvwfg.wfg(np.ascontiguousarray(front), ends)

    return run_job


def prepare_conceptlearning(source):
    """`source` is a CSV path or a list of rows. The answer is the size of G."""
    from conceptlearning.CandidateEliminationAlgorithm import CandidateElimination

    def run_job():
        rows = source
        if isinstance(source, Path):
            with source.open() as file:
                rows = list(map(tuple, csv.reader(file)))[1:]
        with open(os.devnull, "w") as null_file, contextlib.redirect_stdout(null_file):
            learner = CandidateElimination(rows)
            learner.candidate_elimination()
        return len(learner.G)

    return run_job
