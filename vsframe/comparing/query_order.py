"""Choosing the training rows by best queries."""

from collections.abc import Iterator

from vsframe.comparing.language_learners import CandidateElimination
from vsframe.data.dataset import Dataset
from vsframe.errors import Unanswerable
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint, limit_time


def iter_query_order(learner: CandidateElimination, pool: Dataset) -> Iterator[int]:
    """Yield the index of each row of `pool`, in the order in which `learner` asks for its label.

    Rows come in table order up to the first complete positive. Then each is the one that splits the
    space most evenly. Once no row is undecided, the rest follow in table order.
    """
    instances = list(pool.instances)
    is_seed = pool.is_positive() & pool.instances.is_complete()
    selected_rows = list(range(int(is_seed.argmax()) + 1 if is_seed.any() else len(pool)))
    remaining_rows = list(range(len(selected_rows), len(pool)))
    yield from selected_rows
    while remaining_rows:
        with track_task("Choosing a query"), limit_time():
            space = learner.learn_space(pool.take(selected_rows))
            query = space.best_query(pool.instances.take(remaining_rows), seconds=None)
            checkpoint()  # a search that timed out returns a query that depends on the load
        if query is None:
            break
        if not query.optimal:
            raise Unanswerable("The best query is unknown, because the space cannot be counted.")
        row = next(row for row in remaining_rows if instances[row] == query.instance)
        remaining_rows.remove(row)
        selected_rows.append(row)
        yield row
    yield from remaining_rows
