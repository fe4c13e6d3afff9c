"""Measuring a learner's bias: how many hypotheses it has, and how many examples that takes."""

import math
from typing import NamedTuple

from vsframe.comparing.failures import describe_error, describe_omitted_count
from vsframe.comparing.learners import Learner
from vsframe.comparing.results import Bias
from vsframe.comparing.statistics import sample_bound
from vsframe.data.schema import Schema
from vsframe.errors import Unanswerable
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, attempt, count_steps, limit_time

# A data frame or a JSON reader would round or refuse a larger count.
_MAX_EXACT_COUNT_BITS = 53


class BiasMeasurement(NamedTuple):
    """`refusal` is the reason why the learner cannot take the schema, if it cannot."""

    bias: Bias
    refusal: str | None = None


def measure_bias(learner: Learner, schema: Schema, epsilon: float, delta: float) -> BiasMeasurement:
    """Count the hypotheses of `learner` over `schema`. `epsilon` and `delta` are Haussler's."""
    assumption = learner.describe_assumption()
    try:
        with track_task("Building the language"), limit_time(Tier.REQUIRED):
            instance_count, count_hypotheses, is_consistent = learner.get_capacity(schema)
            if count_hypotheses is None:
                return BiasMeasurement(Bias(assumption, log2_concepts=instance_count))
            with count_steps():
                counts = attempt(count_hypotheses)
    except Exception as error:
        refusal = describe_error(error)
        return BiasMeasurement(Bias(assumption, left_out=refusal), refusal)
    if isinstance(counts, Unanswerable):
        reason = describe_omitted_count(counts)
        return BiasMeasurement(Bias(assumption, log2_concepts=instance_count, left_out=reason))
    count, log2_count = counts
    if log2_count == math.inf:
        return BiasMeasurement(Bias(assumption, math.inf, math.inf, instance_count))
    count = None if log2_count > _MAX_EXACT_COUNT_BITS else count or 2**log2_count
    bound = sample_bound(log2_count, epsilon, delta) if is_consistent else None
    return BiasMeasurement(Bias(assumption, count, log2_count, instance_count, bound))
