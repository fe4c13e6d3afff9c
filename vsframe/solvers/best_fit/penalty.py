"""Choosing the penalty from the training rows, by minimum description length.

Naming one of T tests takes ln T nats, and correcting one more error among labels with error rate p
takes ln((1 - p) / p). A test is worth keeping if it saves more than their ratio in errors. A quick
first fit estimates p.
"""

import math
from contextlib import suppress
from typing import Any

from vsframe.errors import BudgetSpent
from vsframe.runtime.timeout import Tier, count_steps, limit_time
from vsframe.solvers.best_fit.search import FitSearch, Goal, Minimizer

_INITIAL_ERROR_RATE = 0.2
_MAX_ERROR_RATE = 0.3


def choose_penalty(minimizer: Minimizer) -> tuple[float, Any]:
    """Return the penalty for the rows of `minimizer`, and the first fit's hypothesis or `None`."""
    if not minimizer.scorer.capabilities.complexity or not len(minimizer.data):
        return 0, None
    test_count = sum(
        len(column.get_present_values()) for column in minimizer.data.instances.columns
    )

    def compute_penalty(error_rate: float) -> float:
        nats_per_error = math.log(1 / min(error_rate, _MAX_ERROR_RATE) - 1)
        return round(math.log(max(2, test_count)) / nats_per_error, 2)

    weights = minimizer.data.get_weights()
    search = FitSearch(minimizer, weights, compute_penalty(_INITIAL_ERROR_RATE), Goal.GOOD)
    with suppress(BudgetSpent), count_steps(), limit_time(Tier.AUXILIARY):
        search.run()
    if not search.has_result:
        return search.penalty, None
    return compute_penalty(
        (search.error_count + 0.5) / (minimizer.total_weight + 1)
    ), search.hypothesis
