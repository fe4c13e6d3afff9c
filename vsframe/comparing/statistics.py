"""Confidence intervals, the paired test, and Haussler's bound."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from statistics import fmean

import numpy as np

from vsframe.comparing.results import Mean
from vsframe.data.column import Array
from vsframe.errors import BadInput, format_option
from vsframe.solvers.chains.importance_sampling import compute_wilson_interval

CONFIDENCE = 0.95


def estimate_mean(values: Sequence[float], maximum: float = 1.0) -> Mean:
    """Return the mean of `values` with Student's interval, clipped to the range 0 to `maximum`."""
    if len(values) == 1 or math.inf in values:
        return Mean(max(values))
    if min(values) == max(values):
        return Mean(values[0], values[0], values[0])
    centre = fmean(values)
    margin = compute_t_quantile(len(values) - 1) * _compute_standard_error(values, 0)
    return Mean(centre, max(0.0, centre - margin), min(maximum, centre + margin))


def estimate_proportion(events: Sequence[bool]) -> Mean:
    """Return the share of `events` that are true, with Wilson's interval."""
    share = fmean(events)
    return Mean(share, *compute_wilson_interval(share, len(events)))


def estimate_accuracy(samples: Array, overlap_ratio: float, row_count: int) -> Mean:
    """Return the mean of `samples` with Student's interval, corrected by `overlap_ratio`.

    The interval includes Wilson's for the `row_count` distinct rows that were tested, so it has a
    width even if all the samples are equal.
    """
    centre = min(1.0, max(0.0, round(fmean(samples), 12)))
    low, high = compute_wilson_interval(centre, row_count)
    margin = 0.0
    if len(samples) > 1:
        standard_error = _compute_standard_error(samples, overlap_ratio)
        margin = compute_t_quantile(len(samples) - 1) * standard_error
    return Mean(centre, max(0.0, min(low, centre - margin)), min(1.0, max(high, centre + margin)))


def compute_p_value(differences: Array, overlap_ratio: float) -> float:
    """Return the two-sided p of a t test on paired `differences`, with `overlap_ratio`."""
    mean_difference = abs(round(fmean(differences), 12))
    if len(differences) < 2 or not mean_difference:
        return 1.0
    scale = math.sqrt(len(differences) - 1) * _compute_standard_error(differences, overlap_ratio)
    angles, mass = _tabulate_t_distribution(len(differences) - 1)
    return 1 - float(np.interp(math.atan2(mean_difference, scale), angles, mass))


def _compute_standard_error(values: Sequence[float] | Array, overlap_ratio: float) -> float:
    """Splits of one table are correlated, so the variance of their mean does not fall as 1/n.

    The correction is Nadeau and Bengio's, in "Inference for the Generalization Error" (2003).
    """
    return float(np.std(values, ddof=1)) * math.sqrt(1 / len(values) + overlap_ratio)


def compute_t_quantile(degrees_of_freedom: int) -> float:
    """Return the two-sided critical t for `degrees_of_freedom`, at the level `CONFIDENCE`."""
    angles, mass = _tabulate_t_distribution(degrees_of_freedom)
    return math.sqrt(degrees_of_freedom) * math.tan(np.interp(CONFIDENCE, mass, angles))


@lru_cache(maxsize=16)
def _tabulate_t_distribution(degrees_of_freedom: int) -> tuple[Array, Array]:
    """Return angles θ and P(|t| ≤ √ν tan θ). The density of θ is proportional to cos^(ν-1) θ."""
    angles = np.linspace(0, math.pi / 2, 20_001)
    mass = np.cumsum(np.cos((angles[:-1] + angles[1:]) / 2) ** (degrees_of_freedom - 1))
    return angles, np.append(0, mass / mass[-1])


def sample_bound(log2_hypotheses: float, epsilon: float = 0.1, delta: float = 0.05) -> int:
    """Return Haussler's (ln |H| + ln 1/δ) / ε, rounded up, where `log2_hypotheses` is log₂ |H|.

    After that many random examples of a concept in H, every consistent hypothesis has an error of
    at most `epsilon`, with probability at least 1 - `delta`.
    """
    for name, value in (("epsilon", epsilon), ("delta", delta)):
        if not 0 < value < 1:
            raise BadInput(f"{format_option(name)} must be between 0 and 1; got {value!r}.")
    # The unbiased language's logarithm is itself too large for a float on a wide table.
    nats = Fraction(log2_hypotheses) * Fraction(math.log(2)) - Fraction(math.log(delta))
    return math.ceil(nats / Fraction(epsilon))
