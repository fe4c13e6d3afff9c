"""A failure of the workers gives one message, and the finished trials are kept."""

import json

import pytest
from distributed import LocalCluster

from tests.comparing.factories import make_table
from vsframe import compare
from vsframe.comparing import InterruptedComparisonWarning
from vsframe.runtime import parallel
from vsframe.runtime.progress import use_progress_callback

DATA = make_table(noise=0.1)
OPTIONS = {"learners": "rote,majority", "sizes": [10, 30]}

CRASHING_LANGUAGE = '''
import os
from pathlib import Path

import vsframe
from vsframe_conjunctive import Conjunctive


class Crashing(Conjunctive):
    """Ends its process on the second training set that it sees."""

    def solve(self, data):
        path = Path(__file__).with_suffix(".rows")
        if len(data) == 10:
            rows = str(data.rows.tolist())
            if not path.exists():
                path.write_text(rows)
            elif path.read_text() not in ("", rows):
                os._exit(1)
        return vsframe.Solution(self, data)
'''


@pytest.fixture
def cluster(monkeypatch):
    """A scheduler and one worker, which use TCP on the loopback address."""
    monkeypatch.setattr(parallel, "CLUSTER_TIMEOUT_SECONDS", 1.5)
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


def remove_workers(cluster):
    cluster.scale(0)
    cluster.sync(cluster._correct_state)


def test_a_scheduler_without_workers_gives_one_error(cluster, run, examples):
    remove_workers(cluster)
    result = run("compare", examples / "playtennis.csv", "--scheduler", cluster.scheduler_address)
    assert (result.exit_code, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()[2:]  # after the two lines on the table
    assert "has had no workers for 1.5 s" in message


@pytest.mark.parametrize(
    ("break_cluster", "message"),
    [(remove_workers, "has had no workers"), (LocalCluster.close, "closed, or did not reply")],
)
def test_a_cluster_that_fails_mid_run_keeps_the_finished_splits(cluster, break_cluster, message):
    actions = [break_cluster]

    def break_after_three_splits(_, fraction_done):
        if actions and fraction_done and fraction_done >= 3 / 8:
            actions.pop()(cluster)

    with (
        use_progress_callback(break_after_three_splits),
        pytest.warns(InterruptedComparisonWarning, match=message),
    ):
        result = compare(DATA, **OPTIONS, repeats=8, scheduler=cluster.scheduler_address)
    expected = compare(DATA, **OPTIONS, repeats=3)
    assert result.ranking == expected.ranking
    assert result.records()[-1]["right"] == expected.records()[-1]["right"]
    assert set(result.problems.values()) == {"3 of the 8 splits finished."}
    assert message in result.interruption


def test_a_dead_worker_process_gives_the_partial_result_and_one_error(run, examples, tmp_path):
    (tmp_path / "crashing.py").write_text(CRASHING_LANGUAGE)
    learners = f"rote,{tmp_path / 'crashing.py'}:Crashing"
    options = "--learners", learners, "--sizes", 10, "--jobs", 2, "--json"
    result = run("compare", examples / "playtennis.csv", *options)
    [message] = result.stderr.splitlines()[2:]  # after the two lines on the table
    assert result.exit_code == 1
    assert message.startswith("Error: A worker process died")
    printed = json.loads(result.stdout)
    assert len(printed["ranking"]) == 2
    assert all(learner["curve"] for learner in printed["learners"].values())


def test_an_error_in_a_task_is_not_reported_as_a_worker_failure(cluster):
    with parallel.open_parallel(None, cluster.scheduler_address) as parallel_map:
        assert dict(parallel_map(divmod, [(7, 2), (9, 3)])) == {0: (3, 1), 1: (3, 0)}
        with pytest.raises(FileNotFoundError):
            list(parallel_map(open, [("",)]))
