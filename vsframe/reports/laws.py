"""The result of `vsframe check`, combined over its schemas."""

from collections import Counter
from collections.abc import Mapping

from attrs import frozen

from vsframe.laws import Failure, Result, Status, Survey

_STATUS_BY_SEVERITY = (Status.FAILED, Status.PASSED, Status.UNEXERCISED, Status.INAPPLICABLE)


@frozen
class LawSummary:
    """One law: its `results` on each schema, and the most severe of them."""

    results: tuple[Result, ...]
    overall: Result
    schema_name: str  # of `overall`


@frozen
class CheckReport:
    """A `survey` by law. `failures` has each failed law's first, with the name of its schema."""

    survey: Survey
    laws: tuple[LawSummary, ...]
    status_counts: Mapping[Status, int]
    failures: tuple[tuple[str, Failure], ...]
    failing_schemas: tuple[str, ...]
    warnings: tuple[str, ...]


def build_check_report(survey: Survey) -> CheckReport:
    """Combine each law's results over the schemas of `survey`."""
    laws = []
    for results in zip(*(report.results for report in survey.reports.values()), strict=True):
        schema_name, overall = min(
            zip(survey.reports, results, strict=True),
            key=lambda item: _STATUS_BY_SEVERITY.index(item[1].status),
        )
        laws.append(LawSummary(results, overall, schema_name))
    counts = Counter(law.overall.status for law in laws)
    return CheckReport(
        survey,
        tuple(laws),
        {status: counts[status] for status in _STATUS_BY_SEVERITY if counts[status]},
        tuple((law.schema_name, law.overall.failure) for law in laws if law.overall.failure),
        tuple(name for name, report in survey.reports.items() if not report.ok),
        tuple(survey.warnings),
    )
