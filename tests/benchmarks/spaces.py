"""Version spaces against the specialist tools.

A job yields rows: a name, the target ratio, and a function that measures each program.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import vsframe
from tests import instances
from tests.benchmarks import peers
from tests.benchmarks.measure import Result, check_answer, measure_job, warm_up
from vsframe.language.protocol import CoreProtocolView
from vsframe_conjunctive import Conjunctive

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


# vsframe's side of each job, through the public interface.


def prepare_G(data, language="conjunctive"):
    return warm_up(lambda: len(vsframe.learn(data, language).G))


def prepare_size(data, language="conjunctive"):
    return warm_up(lambda: vsframe.learn(data, language).size)


def prepare_votes(data, rows):
    return warm_up(lambda: vsframe.learn(data).vote_many(rows))


def prepare_learn_from_csv(path):
    return warm_up(lambda: len(vsframe.learn(vsframe.read_table(path)).G))


def prepare_read(path):
    return warm_up(lambda: len(vsframe.read_table(path)))


def prepare_classify(path):
    space = vsframe.learn(vsframe.read_table(path).take(slice(300)))
    rows = vsframe.read_table(path).instances
    return warm_up(lambda: len(space.classify_many(rows)))


def prepare_generic_solver(rows):
    data = vsframe.Dataset.from_rows([r[:-1] for r in rows], [r[-1] == "yes" for r in rows])
    return lambda: len(vsframe.learn(data, lambda schema: CoreProtocolView(Conjunctive(schema))).G)


def prepare_command(*arguments):
    """Run with bytecode cached, as it is for an installed package."""
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    return warm_up(
        lambda: subprocess.run(arguments, capture_output=True, check=True, env=env).returncode
    )


# The inputs. A family of sets is passed as a function, so that unselected rows build nothing.


def iter_random_families(seed, shapes):
    for n, m, p in shapes:
        yield f"R({n},{m},{p})", partial(generate_random_family, n, m, p, seed)


def generate_random_family(n, m, p, seed):
    return instances.generate_random_sets(n, m, p, seed), n


def iter_table_families(seed, *tables):
    for name, row_count in tables:
        if (path := SHARED / "datasets" / name).exists():
            yield f"{name}, {row_count} rows", partial(sample_table_family, path, row_count, seed)
        else:
            print(f"  {name}: missing")


def sample_table_family(path, row_count, seed):
    """One row of a real table against `row_count` rows of other classes, one-hot encoded."""
    data, rng = vsframe.read_table(path, missing="value"), random.Random(seed)
    labels, rows = data.labels.tolist(), list(data.instances)
    positive = rng.randrange(len(data))
    negatives = [x for x, y in zip(rows, labels, strict=True) if y != labels[positive]]
    tests = [(j, v) for j, a in enumerate(data.schema) if len(a.values) <= 12 for v in a.values]
    sets = [
        {i for i, (j, v) in enumerate(tests) if (x[j] == v) != (rows[positive][j] == v)}
        for x in rng.sample(negatives, row_count)
    ]
    return [s for s in sets if s], len(tests)


def write_large_table(directory, row_count, seed, *, positives_first):
    """Write a CSV file of twenty attributes, of which three determine the label."""
    path = Path(directory, f"{row_count}-{positives_first}.csv")
    if not path.exists():
        cells = np.random.default_rng(seed).integers(0, 4, (row_count, 20))
        positive = (cells[:, [2, 9, 15]] == 0).all(axis=1)
        table = np.column_stack([np.array(list("abcd"))[cells], np.where(positive, "yes", "no")])
        order = np.argsort(~positive, kind="stable") if positives_first else slice(None)
        with path.open("w", newline="") as file:
            header = [*(f"c{j}" for j in range(20)), "label"]
            csv.writer(file).writerows([header, *table[order].tolist()])
    return path


# The jobs.


def iter_G_rows(seed):
    """Find all of G"""

    def measure_row(build_family):
        return _measure_G(*build_family())

    shapes = [(36, 200, 0.3), (50, 300, 0.6), (60, 1000, 0.8), (100, 200, 0.75)]
    tables = ("tic-tac-toe.csv", 300), ("soybean.arff", 40), ("credit-g.arff", 30)
    for name, family in [*iter_random_families(seed, shapes), *iter_table_families(seed, *tables)]:
        yield name, 5, partial(measure_row, family)


def iter_published_family_rows(seed):
    """Find all of G on the families of Murakami and Uno"""

    def measure_row(name, build_sets, n, expected_count):
        results = _measure_G(build_sets(n), n)
        if isinstance(results["vsframe"], Result):
            check_answer(name, results["vsframe"], expected_count)
        return results

    for family, build_sets, sizes, count_G in [
        ("DM", instances.build_dual_matching_sets, (28, 32), lambda n: n // 2),
        ("TH", instances.build_threshold_sets, (500, 600), lambda n: n // 2 + 1),
        ("SDTH", instances.build_self_dual_threshold_sets, (402, 602), _count_sdth_sets),
        ("SDFP", instances.build_self_dual_fano_sets, (30, 37), lambda n: n - 1 + 7 ** (n // 7)),
    ]:
        for n in sizes:
            name = f"{family}({n})"
            yield name, 2, partial(measure_row, name, build_sets, n, count_G(n))


def _count_sdth_sets(n):
    return (n // 2 - 1) ** 2 + n // 2 + 1


def _measure_G(sets, n):
    return {
        "vsframe": measure_job(prepare_G, instances.build_dataset(sets, n)),
        "SHD": measure_job(peers.prepare_shd, sets),
    }


def iter_size_rows(seed):
    """Exact size"""

    def measure_row(build_family):
        sets, n = build_family()
        return {
            "vsframe": measure_job(prepare_size, instances.build_dataset(sets, n)),
            "Ganak": measure_job(peers.prepare_ganak, sets, n),
            "OxiDD": measure_job(peers.prepare_oxidd_size, sets, n),
        }

    shapes = [(36, 200, 0.3), (50, 300, 0.6), (60, 1000, 0.8), (100, 200, 0.75), (70, 110, 0.06)]
    shapes += [(120, 120, 0.032)]
    tables = ("soybean.arff", 200), ("credit-g.arff", 100)
    for name, family in [*iter_random_families(seed, shapes), *iter_table_families(seed, *tables)]:
        yield name, 10, partial(measure_row, family)


def iter_vote_rows(seed):
    """Exact votes for 1,000 instances"""

    def measure_row(build_family):
        sets, n = build_family()
        queries = instances.generate_random_sets(n, 1000, 0.2, seed + 1)
        rows = instances.build_differing_instances(n, queries)
        return {
            "vsframe": measure_job(prepare_votes, instances.build_dataset(sets, n), rows),
            "OxiDD": measure_job(peers.prepare_oxidd_votes, sets, n, queries),
        }

    for name, family in iter_random_families(seed, [(30, 150, 0.3), (70, 60, 0.7)]):
        yield name, 10, partial(measure_row, family)


def iter_real_box_rows(seed):
    """G for real boxes"""
    programs = prepare_G, "Optuna", peers.prepare_optuna_corners
    return _iter_box_rows(seed, [(4, 1000), (5, 300)], 20, *programs, is_integral=False)


def iter_integer_box_rows(seed):
    """Exact size for integer boxes"""
    programs = prepare_size, "hvwfg", peers.prepare_hvwfg_size
    return _iter_box_rows(seed, [(5, 1000), (6, 400)], 3, *programs, is_integral=True)


def _iter_box_rows(seed, shapes, target_ratio, prepare, peer, prepare_peer, *, is_integral):
    def measure_row(*shape):
        points, data = instances.generate_points_around_centre(*shape, seed, is_integral)
        return {
            "vsframe": measure_job(prepare, data, "interval"),
            peer: measure_job(prepare_peer, points),
        }

    for shape in shapes:
        yield "{} attributes, {} rows".format(*shape), target_ratio, partial(measure_row, *shape)


def iter_large_table_rows(seed):
    """Many rows of 20 attributes, from CSV"""

    def measure_row(prepare, row_count):
        path = write_large_table(directory, row_count, seed, positives_first=False)
        results = {"vsframe": measure_job(prepare, path)}
        if prepare is prepare_learn_from_csv:  # the peer gets the order that is fastest for it
            path = write_large_table(directory, row_count, seed, positives_first=True)
            results["conceptlearning"] = measure_job(peers.prepare_conceptlearning, path)
        return results

    with tempfile.TemporaryDirectory() as directory:
        for count in 100_000, 1_000_000:
            yield f"learn {count:,} rows", 10, partial(measure_row, prepare_learn_from_csv, count)
            yield f"read {count:,} rows", None, partial(measure_row, prepare_read, count)
            yield f"classify {count:,} rows", None, partial(measure_row, prepare_classify, count)


def iter_generic_rows(seed):
    """The generic solver, with capabilities switched off"""

    def build_matching_rows():
        rows = instances.build_differing_instances(16, [(), *instances.build_matching_sets(8)])
        return [(*x, "no" if "b" in x else "yes") for x in rows]

    def build_many_rows():
        with (
            tempfile.TemporaryDirectory() as directory,
            write_large_table(directory, 200_000, seed, positives_first=True).open() as file,
        ):
            return list(map(tuple, csv.reader(file)))[1:]

    def measure_row(build_rows):
        rows = build_rows()
        return {
            "vsframe": measure_job(prepare_generic_solver, rows),
            "conceptlearning": measure_job(peers.prepare_conceptlearning, rows),
        }

    yield "M(8)", 2, partial(measure_row, build_matching_rows)
    yield "200,000 rows", 2, partial(measure_row, build_many_rows)


def iter_startup_rows(seed):
    """The whole command on EnjoySport"""

    def measure_row():
        program = Path(sys.executable).with_name("vsframe")
        table = ROOT / "examples/data/enjoysport.csv"
        return {
            "vsframe": measure_job(prepare_command, program, "learn", table),
            "import pandas": measure_job(prepare_command, sys.executable, "-c", "import pandas"),
        }

    yield "vsframe learn", 1, measure_row


JOBS = {
    "G": iter_G_rows,
    "families": iter_published_family_rows,
    "size": iter_size_rows,
    "votes": iter_vote_rows,
    "real-boxes": iter_real_box_rows,
    "integer-boxes": iter_integer_box_rows,
    "rows": iter_large_table_rows,
    "generic": iter_generic_rows,
    "start": iter_startup_rows,
}
