"""The results of checking a language."""

from collections.abc import Mapping, Sequence
from enum import Enum

from attrs import field, frozen

from vsframe.data.schema import Schema
from vsframe.runtime.display import format_result


class Status(Enum):
    PASSED = "passed"
    FAILED = "failed"
    UNEXERCISED = "never exercised"
    INAPPLICABLE = "does not apply"


@frozen
class Failure:
    """A violated law. `counterexample` maps the names in `message` to text."""

    law: str
    statement: str
    message: str
    counterexample: Mapping[str, str]
    look_at: str
    error: BaseException | None = field(default=None, eq=False, repr=False)

    def __str__(self) -> str:
        lines = [self.message, *format_bindings(self.counterexample), f"Look at {self.look_at}."]
        return "\n  ".join([f"{self.law}: {self.statement}", *lines])


def format_bindings(values: Mapping[str, str]) -> list[str]:
    """Return an aligned line `name = text` for each of `values`."""
    width = max(map(len, values), default=0)
    return [f"  {name:{width}} = {text}" for name, text in values.items()]


@frozen
class Result:
    """One law on one schema. `tried` counts its cases, and `held` those whose premise was true.

    `warning` is set if the law was never exercised and a faulty language could therefore pass.
    """

    law: str
    status: Status
    tried: int = 0
    held: int = 0
    exhaustive: bool = False
    reason: str = ""
    failure: Failure | None = None
    warning: str = ""


@frozen
class Trait:
    """Whether a language has a property, or `None` if that is unknown, and on what evidence."""

    holds: bool | None
    evidence: str
    witness: Mapping[str, str] = field(factory=dict)


@frozen
class Report:
    """The laws on one schema. `hypotheses` counts those tested: all of them, if `exhaustive`."""

    schema: Schema
    results: tuple[Result, ...]
    hypotheses: int
    exhaustive: bool
    lattice: Trait
    distributive: Trait

    @property
    def failures(self) -> list[Failure]:
        """In the order of the laws. The first is often the cause of the rest."""
        return [result.failure for result in self.results if result.failure]

    @property
    def warnings(self) -> list[str]:
        """The faults that this check could not have detected, each with its remedy."""
        return _collect_warnings([self])

    @property
    def ok(self) -> bool:
        """No law failed. Some may not have applied; see `results`."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def __getitem__(self, law: str) -> Result:
        return {result.law: result for result in self.results}[law]

    def __repr__(self) -> str:
        statuses = [result.status for result in self.results]
        counts = (f"{status.value} {statuses.count(status)}" for status in Status)
        return f"<Report: {', '.join(counts)}>"

    def _repr_html_(self) -> str:
        return format_result(self)

    def __str__(self) -> str:
        warnings = (f"WARNING: {warning}" for warning in self.warnings)
        return "\n\n".join(map(str, [repr(self), *warnings, *self.failures]))


@frozen
class Survey:
    """The laws on several schemas, by name, and why any other schema was left out."""

    reports: Mapping[str, Report]
    left_out: Mapping[str, str] = field(factory=dict)

    @property
    def failures(self) -> list[Failure]:
        return [failure for report in self.reports.values() for failure in report.failures]

    @property
    def warnings(self) -> list[str]:
        """The warnings about laws that no schema exercised."""
        return _collect_warnings(list(self.reports.values()))

    @property
    def ok(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Survey: {dict(self.reports)}>"

    def _repr_html_(self) -> str:
        return format_result(self)

    def __str__(self) -> str:
        return "\n\n".join(f"{name}: {report}" for name, report in self.reports.items())


def find_warning(results: Sequence[Result]) -> str:
    """Return the warning among one law's `results`, unless a schema exercised the law."""
    if any(result.status in (Status.PASSED, Status.FAILED) for result in results):
        return ""
    return next((result.warning for result in results if result.warning), "")


def _collect_warnings(reports: Sequence[Report]) -> list[str]:
    laws_by_warning: dict[str, list[str]] = {}
    for results in zip(*(report.results for report in reports), strict=True):
        if warning := find_warning(results):
            laws_by_warning.setdefault(warning, []).append(results[0].law)
    return [
        f"Never exercised: {', '.join(laws)}. {warning}"
        for warning, laws in laws_by_warning.items()
    ]
