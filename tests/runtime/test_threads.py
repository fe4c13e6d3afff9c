import threading
import time

import pytest

from vsframe.errors import BadInput, BudgetSpent
from vsframe.runtime.progress import use_progress_callback
from vsframe.runtime.threads import get_thread_count, map_in_threads
from vsframe.runtime.timeout import budget, checkpoint, count_steps


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")


def run_until_stopped(_):
    for _ in range(20_000):
        checkpoint()
        time.sleep(0.001)
    pytest.fail("the worker was not stopped")


def test_items_run_concurrently_and_results_keep_their_order():
    barrier, thread_ids = threading.Barrier(3, timeout=20), set()

    def compute_square(number):
        barrier.wait()
        thread_ids.add(threading.get_ident())
        return number**2

    assert map_in_threads(compute_square, range(6)) == [0, 1, 4, 9, 16, 25]
    assert len(thread_ids) == 3
    assert map_in_threads(compute_square, []) == []


def test_one_thread_means_the_calling_thread(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert map_in_threads(lambda _: threading.get_ident(), "ab") == [threading.get_ident()] * 2


def test_workers_and_step_limits_use_one_thread():
    assert map_in_threads(lambda _: get_thread_count(), "ab") == [1, 1]
    with count_steps():
        assert get_thread_count() == 1
    assert get_thread_count() == 3


@pytest.mark.parametrize("setting", ["0", "-1", "two"])
def test_an_invalid_thread_count_is_named(monkeypatch, setting):
    monkeypatch.setenv("NUMBA_NUM_THREADS", setting)
    with pytest.raises(BadInput, match=f"NUMBA_NUM_THREADS .* '{setting}'"):
        get_thread_count()


def test_a_timeout_stops_every_worker():
    with pytest.raises(BudgetSpent), budget(0.02):
        map_in_threads(run_until_stopped, range(9))


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_exception_stops_running_items_and_starts_no_others(error):
    """A `ValueError` comes from a worker, and Ctrl-C arrives in the waiting thread."""
    started, cancelled, barrier = [], [], threading.Barrier(3, timeout=20)

    def process_item(index):
        started.append(index)
        barrier.wait()
        if index == 2 and error is ValueError:
            raise ValueError
        try:
            run_until_stopped(index)
        except BaseException as reason:
            cancelled.append(not isinstance(reason, pytest.fail.Exception))
            raise

    def interrupt_caller(task_name, fraction_done):
        if len(started) == 3 and error is KeyboardInterrupt:
            raise KeyboardInterrupt

    with pytest.raises(error), use_progress_callback(interrupt_caller):
        map_in_threads(process_item, range(9))
    assert sorted(started) == [0, 1, 2]
    assert cancelled == [True] * (2 if error is ValueError else 3)


def test_progress_is_reported_in_the_calling_thread():
    thread_ids, is_half_done = set(), threading.Event()

    def record_progress(task_name, fraction_done):
        thread_ids.add(threading.get_ident())
        if fraction_done == 0.5:
            is_half_done.set()

    with use_progress_callback(record_progress):
        results = map_in_threads(
            lambda index: index < 2 or is_half_done.wait(20), range(4), reports_fraction=True
        )
    assert results == [True] * 4
    assert thread_ids == {threading.get_ident()}
