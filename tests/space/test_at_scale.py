"""Large problems with known answers, and intractable problems."""

import json
import math
import signal
import subprocess
import sys
import time
from fractions import Fraction
from itertools import islice

import pytest

import vsframe
from tests import instances
from vsframe import ANY
from vsframe.language.protocol import CoreProtocolView
from vsframe.solvers.chains import component
from vsframe_interval import Interval


def learn_random_sets(*shape):
    return vsframe.learn(instances.build_dataset(instances.generate_random_sets(*shape), shape[0]))


@pytest.mark.parametrize(
    ("shape", "boundary_size", "size"),
    [
        ((20, 100, 0.3), 620, 84334),
        ((30, 150, 0.3), 139_097, 441178725),
        ((36, 200, 0.3), 2_135_991, 35124610351),
        ((50, 300, 0.6), 2_282_927, 1125895392053144),
        ((60, 1000, 0.8), 975_444, 1152921504524666367),
    ],
)
def test_sizes_match_those_from_other_tools(shape, boundary_size, size):
    space = learn_random_sets(*shape)
    assert (len(space.G), space.size) == (boundary_size, size)


def test_counts_are_exact_past_64_attributes_and_64_bits():
    space = vsframe.learn(instances.build_dataset(instances.build_matching_sets(100)))
    assert (space.G.size, space.size) == (2**100, 3**100)
    assert len(set(islice(space.G, 50))) == 50
    assert ("a", ANY) * 100 in space.G
    assert space.vote(("b", "a") * 100) == Fraction(1, 3**100)
    with pytest.raises(vsframe.TooLarge):
        len(space.G)


def test_a_long_path_gives_a_fibonacci_number():
    a, b = 1, 2
    for _ in range(300):
        a, b = b, a + b
    assert vsframe.learn(instances.build_dataset([{j, j + 1} for j in range(299)])).size == a


def test_a_grid_agrees_with_a_count_row_by_row():
    rows = [row for row in range(2**10) if not row & row >> 1]
    counts_by_row = {0: 1}
    for _ in range(10):
        counts_by_row = {
            row: sum(n for previous_row, n in counts_by_row.items() if not previous_row & row)
            for row in rows
        }
    assert vsframe.learn(instances.build_dataset(instances.build_grid_sets(10))).size == sum(
        counts_by_row.values()
    )


def test_wide_members_of_G_are_stored_in_32_bytes():
    _, data = instances.generate_points_around_centre(40, 3, seed=0, is_integral=True)
    G = vsframe.learn(data, "interval").G
    streamed = set(G)
    G = vsframe.learn(data, "interval").G
    assert len(G) == len(streamed) > 5000
    assert set(G) == streamed
    (only_component,) = G._solver.region.components
    assert len(only_component.chains) > 32
    assert sum(len(block.content) for block in only_component._blocks) <= 32 * len(G)


def test_G_over_the_memory_limit_is_counted_and_recomputed(monkeypatch):
    stored_boundary = learn_random_sets(24, 100, 0.3).G
    expected = len(stored_boundary), set(stored_boundary)
    monkeypatch.setattr(component, "MAX_STORED_BYTES", 100)
    G = learn_random_sets(24, 100, 0.3).G
    assert (len(G), set(G)) == expected


@pytest.mark.parametrize("is_integral", [True, False])
def test_boxes_agree_with_the_generic_step(is_integral):
    _, data = instances.generate_points_around_centre(3, 40, seed=3, is_integral=is_integral)
    generic = vsframe.learn(data, lambda schema: CoreProtocolView(Interval(schema)))
    G = vsframe.learn(data, "interval").G
    assert len(G) == len(generic.G) > 100
    assert set(G) == set(generic.G)


def test_labels_and_first_members_need_no_count():
    space = learn_random_sets(60, 1000, 0.5)
    first_members = list(islice(space.G, 10))
    assert len(set(first_members)) == 10
    assert all(h in space for h in first_members)
    assert not space.is_empty
    assert not space.has_converged
    verdicts = space.classify_many([("a",) * 60, ("b",) * 60, ("a",) * 59 + ("b",)])
    assert [verdict.label for verdict in verdicts] == [True, False, None]
    with pytest.raises(vsframe.BudgetSpent, match="Counting"), vsframe.budget(0.1):
        _ = space.size


def test_the_first_members_of_G_come_from_negatives_alone():
    data = instances.build_dataset(instances.generate_random_sets(40, 300, 0.5))
    space = vsframe.learn(data.take(slice(1, None)))
    for h in islice(space.G, 5):
        assert h in space
        assert not any((*h[:j], ANY, *h[j + 1 :]) in space for j in range(40) if h[j] is not ANY)


@pytest.mark.parametrize("shape", [(30, 150, 0.3), (50, 120, 0.08)])
def test_estimates_cover_the_exact_answers(shape):
    space = learn_random_sets(*shape)
    sizes = [space.estimate_size(seed) for seed in range(5)]
    assert sum(e.low <= space.size <= e.high for e in sizes) >= 4
    assert all(e.high < 1.2 * e.low for e in sizes)
    assert space.estimate_size(0) == sizes[0] != sizes[1]
    rows = instances.build_differing_instances(
        shape[0], instances.generate_random_sets(shape[0], 40, 0.06, seed=2)
    )
    pairs = list(zip(space.estimate_votes(rows), space.vote_many(rows), strict=True))
    assert sum(e.low <= vote <= e.high for e, vote in pairs) >= 35
    assert all((e.value in (0, 1)) == (vote in (0, 1)) for e, vote in pairs)


def test_estimates_on_long_chains_are_near_the_exact_answers():
    space = vsframe.learn(
        instances.generate_points_around_centre(3, 100, seed=1, is_integral=True)[1], "interval"
    )
    estimate = space.estimate_size()
    assert math.isclose(estimate.value, space.size, rel_tol=0.1)
    assert abs(space.estimate_votes([(52, 49, 50)])[0].value - space.vote((52, 49, 50))) < 0.05


@pytest.fixture
def intractable_table(tmp_path):
    rows = instances.build_differing_instances(
        70, [(), *instances.generate_random_sets(70, 1000, 0.5)]
    )
    lines = [",".join([*x, "no" if "b" in x else "yes"]) for x in rows]
    (tmp_path / "hard.csv").write_text("\n".join(lines))
    (tmp_path / "new.csv").write_text(",".join("b" + "a" * 69))
    return tmp_path / "hard.csv"


def test_commands_report_and_estimate_omitted_counts(run, intractable_table, monkeypatch):
    monkeypatch.setattr("vsframe.solvers.chains.importance_sampling._MAX_SAMPLE_OPERATIONS", 10**6)
    result = json.loads(
        run("learn", intractable_table, "--budget", 2, "--limit", 5, "--json").stdout
    )
    assert (result["size"], result["size_kind"]) == (None, "not counted")
    assert (len(result["G"]), result["G_complete"], result["G_count"]) == (5, False, None)
    assert 2**69 < result["size_estimate"]["low"] < result["size_estimate"]["high"] <= 2**70
    classification = run(
        "classify", intractable_table, intractable_table.with_name("new.csv"), "--budget", 2
    )
    assert "estimate" in classification.stdout
    assert "--budget" in classification.stderr


def test_ctrl_c_stops_a_count(intractable_table):
    command = [sys.executable, "-m", "vsframe", "learn", intractable_table, "--budget", "0"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stderr.readline()
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert "Traceback" not in process.stderr.read()


def test_a_small_problem_does_not_import_numba(examples):
    command = [sys.executable, "-X", "importtime", "-m", "vsframe", "learn", "rectangles.csv"]
    process = subprocess.run(
        [*command, "--language", "interval"], cwd=examples, capture_output=True
    )
    assert b"42 interval" in process.stdout
    assert b"numpy" in process.stderr
    assert b"numba" not in process.stderr


def test_kernels_run_where_no_cache_can_be_written():
    script = """
import numpy
from numba.core import caching
caching.CacheImpl._locator_classes = []
from vsframe.solvers.chains import dominance
dominance.KERNEL.compile()
print(len(dominance.find_minimal_points(numpy.array([[1, 0], [1, 1]]))))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert process.stdout.strip() == b"1"
    assert b"Compiling" in process.stderr
