"""Choosing several queries at once, so that no two are likely to tell the same."""

from collections.abc import Container
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from vsframe.active.queries import Query, run_query_search
from vsframe.data.column import group_equal_rows
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.runtime.timeout import get_timeout, limit_time
from vsframe.space.best_fit import BestFit
from vsframe.space.pool_search import PoolSearch

if TYPE_CHECKING:
    from vsframe.space.version_space import VersionSpace


def choose_by_votes(space: "VersionSpace", pool: Instances | None, count: int) -> list[Query]:
    """Choose each query as if the earlier ones had been given their likelier label."""
    queries: dict[Instance, Query] = {}
    assumed = space
    while len(queries) < count:
        query = assumed.best_query(pool, skip=queries, seconds=get_timeout())
        is_positive = query and isinstance(query.vote, Fraction) and query.vote > Fraction(1, 2)
        if query and assumed is not space:
            # Report its vote in `space`. With a slack, it may even be decided there.
            query = run_query_search(PoolSearch(space, space.instances([query.instance]), ()))
            query = query and evolve(query, optimal=False)
        if query:
            queries[query.instance] = query
            assumed = assumed.update(query.instance, bool(is_positive))
        elif assumed is space:
            break
        else:
            assumed = space
    return list(queries.values())


def choose_by_margins(
    fit: BestFit, pool: Instances, count: int, skip: Container[Instance], max_margin: float
) -> list[Query]:
    """Choose the smallest margins up to `max_margin`, each against a different rival hypothesis.

    Rows that are already labelled are passed over, and so are incomplete ones, whose margin is
    small only because a completion can take either label.
    """
    pool = pool.take(pool.is_complete())
    _, group = group_equal_rows((column.codes for column in pool.columns), len(pool))
    labelled = set(fit.data.instances)
    distinct = pool.take(np.sort(np.unique(group, return_index=True)[1]))
    instances = [x for x in distinct if x not in skip and x not in labelled]
    with limit_time():
        margins = fit.bound_margins(instances)
    # Equal margins are common, and the pool's order may follow its labels.
    shuffled = np.random.default_rng(len(fit.data)).permutation(len(instances))
    uses: dict[object, int] = {}
    ranked = []
    for index in shuffled[np.argsort(abs(margins.values[shuffled]), kind="stable")].tolist():
        if abs(margin := margins.values.item(index)) <= max_margin:
            rivals = margins.covering[index], margins.excluding[index]
            uses[rivals] = uses.get(rivals, 0) + 1
            ranked.append(
                (uses[rivals], Query(instances[index], None, bool(margins.is_exact.all()), margin))
            )
    return [query for _, query in sorted(ranked, key=lambda entry: entry[0])[:count]]
