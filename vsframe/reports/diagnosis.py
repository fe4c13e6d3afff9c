"""Why a space is empty, and the two remedies: another language, or allowing for wrong rows."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from attrs import field, frozen

from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, BudgetSpent, Unanswerable, VsframeError
from vsframe.explain.conflicts import Conflict
from vsframe.language.registry import get_registry
from vsframe.reports.best_fit import BestFitReport, score_best_fit
from vsframe.reports.summary import (
    DEFAULT_LIMIT,
    Listing,
    Omissions,
    Problem,
    check_emptiness,
    describe_problem,
)
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import DEFAULT_TIMEOUT_SECONDS, Tier, limit_time, use_timeout
from vsframe.space.api import learn
from vsframe.space.error_bound import ErrorBound
from vsframe.space.tolerant import TolerantSpace
from vsframe.space.version_space import VersionSpace

if TYPE_CHECKING:
    from vsframe.comparing import Ranking


@frozen
class Diagnosis:
    """The result of `vsframe explain TABLE`. `languages` is as from `languages_that_fit`."""

    problem: Problem
    is_empty: bool
    conflict: Conflict | None = None
    languages: Mapping[str, bool | VsframeError] = field(factory=dict)
    ranking: "Ranking | None" = None
    best: BestFitReport | None = None
    repairs: Listing | None = None
    omitted: Mapping[str, Unanswerable] = field(factory=dict)


def diagnose_space(space: VersionSpace, limit: int | None = DEFAULT_LIMIT) -> Diagnosis:
    """Find why `space` is empty, if it is. `limit` is the number of repairs to list."""
    if not check_emptiness(space):
        return Diagnosis(describe_problem(space), False)
    omitted = Omissions()
    conflict = omitted.compute_part("conflict", space.conflict, Tier.FALLBACK)
    languages: Mapping[str, bool | VsframeError]
    if conflict and conflict.is_contradiction:
        languages = dict.fromkeys(get_registry().factories, False)
    else:
        languages = _try_languages(space.data, Tier.AUXILIARY)
    fit = omitted.compute_part("best", lambda: space.best, Tier.REQUIRED)
    repairs = None
    if fit and fit.is_optimal and not fit.penalty:
        tolerant = TolerantSpace(space.spec, space.data, ErrorBound(math.ceil(fit.error_count)))
        repairs = omitted.compute_part("repairs", lambda: list_repairs(tolerant, limit))
    ranking = omitted.compute_part("ranking", lambda: _rank_languages(space.data), Tier.FALLBACK)
    best = None if fit is None else score_best_fit(fit)
    return Diagnosis(
        describe_problem(space), True, conflict, languages, ranking, best, repairs, omitted
    )


def _rank_languages(data: Dataset) -> "Ranking":
    from vsframe.comparing import rank_languages  # slow to import, and only `explain` needs it

    try:
        return rank_languages(data)
    except BadInput as error:  # such as too few rows to hold any out
        raise Unanswerable(str(error)) from None


def languages_that_fit(
    data: Dataset, seconds: float | None = DEFAULT_TIMEOUT_SECONDS
) -> dict[str, bool | VsframeError]:
    """For each installed language, with its default options: does a hypothesis fit `data`?

    A language that cannot take the table, or takes over `seconds`, gets the error instead.
    """
    with use_timeout(seconds):
        return _try_languages(data, Tier.NORMAL)


def _try_languages(data: Dataset, tier: Tier) -> dict[str, bool | VsframeError]:
    fits: dict[str, bool | VsframeError] = {}
    for name in get_registry().factories:
        try:
            with limit_time(tier), track_task(f"Trying {name}"):
                fits[name] = not learn(data, name).is_empty
        except VsframeError as error:
            fits[name] = error
    return fits


def list_repairs(space: TolerantSpace, limit: int | None) -> Listing:
    """List up to `limit` smallest repairs. Raise `BudgetSpent` only if none is found in time."""
    with limit_time():
        repairs = space.repairs(1)
        with suppress(BudgetSpent):
            repairs = space.repairs(limit and limit + 1)
            if limit is None or len(repairs) <= limit:
                return Listing.from_all(repairs)
    return Listing(tuple(repairs[:limit]), None)
