"""Running independent calls in this process, in worker processes, or on a Dask cluster."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from numbers import Integral
from typing import Any

from vsframe.errors import BadInput, MissingDependency, Unanswerable, format_option
from vsframe.runtime.timeout import checkpoint

CLUSTER_TIMEOUT_SECONDS = 10.0
"""The longest wait for a scheduler's reply, and for a first or a replacement worker."""

_POLL_INTERVAL_SECONDS = 0.1

ParallelMap = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterator[tuple[int, Any]]]
"""Calls a function with each tuple of arguments. Yields (index, result) in order of completion."""


class WorkerFailure(Unanswerable):
    """A worker process died, or the cluster lost its scheduler or all its workers."""


@contextmanager
def open_parallel(jobs: int | None, scheduler: str | None) -> Iterator[ParallelMap]:
    """Yield a `ParallelMap`, which raises `WorkerFailure` if it cannot finish its calls.

    `jobs` is joblib's `n_jobs`: -1 for every core, and `None` for one process, unless a
    `joblib.parallel_config` says otherwise. `scheduler` is a Dask scheduler's address.
    """
    if jobs is not None and (not isinstance(jobs, Integral) or not jobs):
        raise BadInput(
            f"{format_option('jobs')} must be a number of processes, or -1 for every core;"
            f" got {jobs!r}."
        )
    if scheduler is None:
        import joblib

        with (
            warnings.catch_warnings(),
            joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1) as parallel,
        ):
            # loky replaces a worker whose memory has grown, between two calls. Nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
            yield partial(_map_with_joblib, parallel)
    else:
        with _connect_client(scheduler) as client:
            yield partial(_map_on_cluster, client, scheduler)


def _map_with_joblib(
    parallel: Any, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]
) -> Iterator[tuple[int, Any]]:
    from joblib import delayed

    try:
        yield from parallel(
            delayed(_call_with_index)(index, function, arguments)
            for index, arguments in enumerate(calls)
        )
    except BrokenExecutor as error:
        raise WorkerFailure(
            "A worker process died: it crashed, was killed, or ran out of memory."
            f" Run with {format_option('jobs', 1)} to use less memory, or to see the crash."
        ) from error


def _call_with_index(
    index: int, function: Callable[..., Any], arguments: tuple[Any, ...]
) -> tuple[int, Any]:
    return index, function(*arguments)


def _map_on_cluster(
    client: Any, address: str, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]
) -> Iterator[tuple[int, Any]]:
    """Poll the futures, because Dask and joblib's Dask backend wait for workers without limit."""
    from distributed import KilledWorker

    with _translate_connection_errors(client, address):
        # A partial hides the arguments from Dask, which would take tuples in them for tasks.
        pending = [
            client.submit(partial(_call_with_index, index, function, arguments), pure=False)
            for index, arguments in enumerate(calls)
        ]
    worker_seen_at = time.monotonic()
    while pending:
        for future in [future for future in pending if future.done()]:
            with _translate_connection_errors(client, address):
                error = future.exception(CLUSTER_TIMEOUT_SECONDS)
            if isinstance(error, KilledWorker):
                raise WorkerFailure(
                    f"Each Dask worker that ran one of the tasks died, at {address}. The workers'"
                    " logs say whether they crashed or ran out of memory."
                ) from error
            if isinstance(error, Exception) and not isinstance(error, CancelledError):
                raise error
            # The result is lost if its worker has just died; the scheduler then computes it again.
            with _translate_connection_errors(client, address), suppress(TimeoutError):
                yield future.result(CLUSTER_TIMEOUT_SECONDS)
                pending.remove(future)
        if not pending:
            return
        with _translate_connection_errors(client, address):
            if client.nthreads(callback_timeout=CLUSTER_TIMEOUT_SECONDS):
                worker_seen_at = time.monotonic()
        if time.monotonic() - worker_seen_at > CLUSTER_TIMEOUT_SECONDS:
            raise WorkerFailure(
                f"The Dask scheduler at {address} has had no workers for"
                f" {CLUSTER_TIMEOUT_SECONDS:g} s. Start one with `dask worker {address}`."
            )
        checkpoint()
        time.sleep(_POLL_INTERVAL_SECONDS)


@contextmanager
def _translate_connection_errors(client: Any, address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a closed client raises several types, plain Exception included
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise WorkerFailure(
            f"The Dask scheduler at {address} closed, or did not reply within"
            f" {CLUSTER_TIMEOUT_SECONDS:g} s. Restart it and run again."
        ) from error


@contextmanager
def _connect_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise MissingDependency.of("Dask", "cluster") from None
    if not isinstance(address, str) or not address.strip():
        raise BadInput(
            f"{format_option('scheduler')} must be an address, as in tcp://HOST:8786;"
            f" got {address!r}."
        )
    try:
        client = Client(address, timeout=CLUSTER_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(
            f"No Dask scheduler answers at {address} ({error})."
            " Start one with `dask scheduler`, and give the address that it prints."
        ) from None
    # Dask would log a traceback for each failure that WorkerFailure reports.
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield client
    finally:
        with suppress(OSError):  # the scheduler may be gone
            client.close(CLUSTER_TIMEOUT_SECONDS)
        logger.disabled = was_disabled
