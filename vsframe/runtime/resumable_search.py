"""Running a depth-first search in slices, for timeouts, progress and parallelism.

A search is called with `shard_index` and `shard_count`, and yields one result for each slice. Every
shard traverses the top of the tree, and at a fixed depth takes every `shard_count`-th subtree.
"""

from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any, TypeVar

from vsframe.runtime import jit
from vsframe.runtime.clock import read_clock
from vsframe.runtime.threads import get_thread_count, map_in_threads
from vsframe.runtime.timeout import checkpoint, is_counting_steps

R = TypeVar("R")
Search = Callable[[int, int], Iterator[R]]

_MAX_INTERPRETED_SIZE = 4000  # a larger `node_size` makes even one interpreted slice slow
_INTERPRETED_STEP_COUNT = 64
_DETERMINISTIC_SHORT_SLICES = 32  # under `count_steps`, before the kernel is compiled
_PARALLEL_THRESHOLD_SECONDS = 0.002  # of compiled search, after which threads are faster
_SHARDS_PER_THREAD = 4  # subtrees differ in size


def iter_step_counts(
    kernel: jit.Kernel[..., Any], shard_count: int, node_size: int
) -> Iterator[int]:
    """Yield the number of nodes for each slice of `kernel`, if a node reads `node_size` numbers.

    Under `count_steps` the sequence does not depend on whether `kernel` is already compiled.
    """
    if node_size > _MAX_INTERPRETED_SIZE:
        kernel.compile()
    elif is_counting_steps():
        yield from repeat(_INTERPRETED_STEP_COUNT, _DETERMINISTIC_SHORT_SLICES)
        kernel.compile()
    while kernel.compiled is None:
        yield _INTERPRETED_STEP_COUNT
    step_count = 1 << 12 if shard_count == 1 else 1 << 16
    yield from repeat(max(16, step_count // (1 + node_size // (8 * _MAX_INTERPRETED_SIZE))))


def iter_results(search: Search[R], kernel: jit.Kernel[..., Any]) -> Iterator[R]:
    """Yield the results of `search` in a fixed order, and compile `kernel` if they take long."""
    elapsed, start_time = 0.0, read_clock()
    for result in search(0, 1):
        elapsed += read_clock() - start_time
        yield result
        checkpoint()
        if elapsed > jit.get_compile_threshold():
            kernel.compile()
        start_time = read_clock()


def run_to_completion(
    search: Search[R], kernel: jit.Kernel[..., Any], *, is_top_costly: bool = False
) -> list[R]:
    """Return all the results of `search`. If it is long, it restarts as shards on threads.

    Each shard repeats the top of the tree, so with `is_top_costly` each thread gets only one.
    """
    results: list[R] = []
    start_time = read_clock()
    for result in iter_results(search, kernel):
        is_long = bool(results) and read_clock() - start_time > _PARALLEL_THRESHOLD_SECONDS
        if is_long and kernel.compiled is not None and get_thread_count() > 1:
            return _run_in_parallel(search, 1 if is_top_costly else _SHARDS_PER_THREAD)
        results.append(result)
    return results


def _run_in_parallel(search: Search[R], shards_per_thread: int) -> list[R]:
    shard_count = get_thread_count() * shards_per_thread

    def run_shard(shard_index: int) -> list[R]:
        results = []
        for result in search(shard_index, shard_count):
            results.append(result)
            checkpoint()
        return results

    shards = map_in_threads(run_shard, range(shard_count), reports_fraction=True)
    return [result for results in shards for result in results]
