"""The result of `vsframe learn`, which a notebook also shows for a space."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import evolve, field, frozen

from vsframe.algorithms.find_s import FindS, FindSStep, iter_find_s_steps, run_find_s
from vsframe.errors import Unanswerable
from vsframe.explain.conflicts import Conflict
from vsframe.reports.best_fit import (
    BestFitReport,
    OrderingHint,
    build_ordering_hint,
    score_with_suspects,
)
from vsframe.reports.diagnosis import list_repairs
from vsframe.reports.hasse import MAX_MEMBERS, HasseReport, build_space_diagram
from vsframe.reports.plane import PlaneReport, build_plane, is_planar
from vsframe.reports.provenance import Provenance
from vsframe.reports.steps import StepsReport, build_steps
from vsframe.reports.summary import (
    DEFAULT_LIMIT,
    Listing,
    Omissions,
    Problem,
    Summary,
    describe_problem,
    get_conflict_tier,
    has_boundaries,
    summarize_space,
    take_first,
)
from vsframe.reports.trace import TraceReport, collect_steps
from vsframe.reports.typed_hypotheses import (
    HypothesisChecks,
    SchemaSizes,
    check_hypotheses,
    count_schema_sizes,
)
from vsframe.runtime.timeout import Tier, attempt, limit_time
from vsframe.space.api import iter_space_trace, list_then_eliminate
from vsframe.space.tolerant import TolerantSpace
from vsframe.space.version_space import VersionSpace

Method = Literal["candidate-elimination", "find-s", "list-then-eliminate"]
FigureName = Literal["diagram", "plane", "steps"]


@frozen(kw_only=True)
class LearnRequest:
    """The optional parts to compute. `limit` is the length of each listing, or `None` for all."""

    method: Method = "candidate-elimination"
    limit: int | None = DEFAULT_LIMIT
    members: bool = False
    trace: bool = False
    hypotheses: tuple[Any, ...] = ()
    teaching_sets: bool = False
    sizes: bool = False
    seed: int = 0
    figures: frozenset[FigureName] = frozenset()
    diagram_limit: int = MAX_MEMBERS


@frozen
class Repairs:
    """The smallest sets of rows whose removal lets a hypothesis fit.

    `repaired` is the strict space without the first of them.
    """

    row_sets: Listing
    repaired: Summary


@frozen(eq=False, kw_only=True)
class LearnReport:
    """A part that is `None` does not apply or was not requested, unless `omitted` has a reason."""

    problem: Problem
    limit: int | None
    provenance: Provenance | None = None
    summary: Summary | None = None
    find_s: FindS | None = None
    find_s_steps: tuple[FindSStep, ...] = ()
    survivors: Listing | None = None  # of List-Then-Eliminate
    trace: TraceReport | None = None
    conflict: Conflict | None = None
    best: BestFitReport | None = None
    ordering_hint: OrderingHint | None = None
    repairs: Repairs | None = None
    checks: HypothesisChecks | None = None
    sizes: SchemaSizes | None = None
    diagram: HasseReport | Unanswerable | None = None
    plane: PlaneReport | Unanswerable | None = None
    steps: StepsReport | None = None
    omitted: Mapping[str, Unanswerable] = field(factory=dict)


def build_learn_report(
    space: VersionSpace, request: LearnRequest, provenance: Provenance | None = None
) -> LearnReport:
    """Compute the parts of `space` that `request` names, each within the ambient timeout."""
    language, data, omitted = space.language, space.solution.data, Omissions()
    report = LearnReport(
        problem=describe_problem(space), limit=request.limit, provenance=provenance, omitted=omitted
    )
    if request.hypotheses:
        checks = check_hypotheses(
            space, request.hypotheses, with_teaching_sets=request.teaching_sets
        )
        report = evolve(report, checks=checks)
    if request.sizes:
        report = evolve(report, sizes=count_schema_sizes(space, omitted))
    if request.method == "find-s":
        with limit_time(Tier.REQUIRED):
            steps = tuple(iter_find_s_steps(language, data)) if request.trace else ()
            return evolve(report, find_s=run_find_s(language, data), find_s_steps=steps)
    if request.method == "list-then-eliminate":
        with limit_time(Tier.REQUIRED):
            survivors = list_then_eliminate(space.data, space.spec)
        report = evolve(report, survivors=take_first(survivors, request.limit, len(survivors)))
    if request.trace:
        report = evolve(report, trace=collect_steps(language, iter_space_trace(space)))
    summary = summarize_space(space, request.limit, members=request.members, seed=request.seed)
    report = evolve(report, summary=summary)
    if summary.status == "empty" and not summary.bound:
        report = evolve(
            report,
            conflict=omitted.compute_part("conflict", space.conflict, get_conflict_tier(space)),
        )
    if summary.status in ("empty", "unknown") or not has_boundaries(space):
        report = _add_best_fit(report, space, omitted)
    if (
        isinstance(space, TolerantSpace)
        and space.tolerance
        and summary.status in ("partial", "converged")
    ):
        repairs = omitted.compute_part("repairs", lambda: list_repairs(space, request.limit))
        if repairs and repairs.members:
            repaired = summarize_space(space.without(repairs.members[0]), request.limit)
            report = evolve(report, repairs=Repairs(repairs, repaired))
    return _add_figures(report, space, summary, request)


def _add_best_fit(report: LearnReport, space: VersionSpace, omitted: Omissions) -> LearnReport:
    fit = omitted.compute_part("best", lambda: space.best, Tier.REQUIRED)
    if fit is None:
        return report
    if space.tolerance and not fit.error_count:  # the strict space is shown instead
        return report
    # Without an optimum no margin can be proven, so a longer search would gain little.
    tier = Tier.NORMAL if fit.is_optimal else Tier.AUXILIARY
    best = score_with_suspects(fit, report.limit, tier)
    hint = build_ordering_hint(fit) if fit.error_count else None
    return evolve(report, best=best, ordering_hint=hint)


def _add_figures(
    report: LearnReport, space: VersionSpace, summary: Summary, request: LearnRequest
) -> LearnReport:
    if "diagram" in request.figures:
        diagram = attempt(
            lambda: build_space_diagram(space, summary, request.diagram_limit), Tier.REQUIRED
        )
        report = evolve(report, diagram=diagram)
    if "plane" in request.figures and is_planar(space):
        hypotheses: dict[str, Listing | None]
        hypotheses = {"S": summary.S, "G": summary.G} if has_boundaries(space) else {}
        if report.best:
            hypotheses["best"] = Listing.from_all([report.best.hypothesis])
        marked = {"in conflict": report.conflict.examples} if report.conflict else {}
        plane = attempt(lambda: build_plane(space, hypotheses, marked), Tier.REQUIRED)
        report = evolve(report, plane=plane)
    if "steps" in request.figures and has_boundaries(space):
        report = evolve(report, steps=build_steps(space))
    return report
