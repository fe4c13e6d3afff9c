"""The best hypothesis of a table, with its scores on the training rows and the suspect rows."""

from contextlib import suppress
from operator import attrgetter
from typing import Any

from attrs import evolve, field, frozen

from vsframe.data.attributes import Numeric
from vsframe.data.dataset import Dataset
from vsframe.errors import VsframeError
from vsframe.language.capabilities import get_capabilities
from vsframe.language.factor import ANY, EMPTY
from vsframe.language.protocol import Language
from vsframe.language.registry import get_registry
from vsframe.language.spec import LanguageSpec, resolve_language
from vsframe.reports.summary import Listing
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, get_tier_seconds, limit_time
from vsframe.space.api import find_best
from vsframe.space.best_fit import BestFit
from vsframe.space.error_bound import Penalty
from vsframe.space.schema_extension import is_number_line


@frozen
class BestFitReport:
    """The counts are of training rows, by weight. `suspects` are by margin, the largest first."""

    language: Language = field(eq=False, repr=False)
    language_title: str
    hypothesis: Any
    complexity: int
    penalty: float
    objective: float
    lower_bound: float
    is_optimal: bool
    has_timed_out: bool
    positive_count: float
    negative_count: float
    false_positive_count: float
    false_negative_count: float
    has_incomplete_rows: bool
    vacuous_names: tuple[str, ...]  # of the tested attributes whose known values all pass
    suspects: Listing | None = None

    @property
    def error_count(self) -> float:
        return self.false_positive_count + self.false_negative_count

    @property
    def baseline_error_count(self) -> float:
        """The errors of always giving the majority label."""
        return min(self.positive_count, self.negative_count)

    @property
    def precision(self) -> float | None:
        true_positive_count = self.positive_count - self.false_negative_count
        covered_count = true_positive_count + self.false_positive_count
        return true_positive_count / covered_count if covered_count else None

    @property
    def recall(self) -> float | None:
        return 1 - self.false_negative_count / self.positive_count if self.positive_count else None


@frozen
class OrderingHint:
    """The numeric columns `names` were taken as categories. The language of `best` orders them."""

    names: tuple[str, ...]
    best: BestFitReport
    is_better: bool


@frozen
class LabelFits:
    """The best hypothesis for each label of `target` against the rest."""

    target: str
    language_name: str
    fits: tuple[tuple[Any, BestFitReport], ...]


def score_best_fit(fit: BestFit) -> BestFitReport:
    weights, is_positive, is_wrong = (
        fit.data.get_weights(),
        fit.data.is_positive(),
        fit.get_error_mask(),
    )
    masks = is_positive, ~is_positive, is_wrong & ~is_positive, is_wrong & is_positive
    positive, negative, false_positive, false_negative = (
        float(weights[mask].sum()) for mask in masks
    )
    return BestFitReport(
        fit.language,
        fit.spec.title,
        fit.hypothesis,
        fit.complexity,
        fit.penalty,
        fit.objective,
        fit.lower_bound,
        fit.is_optimal,
        fit.has_timed_out,
        positive,
        negative,
        false_positive,
        false_negative,
        not fit.data.instances.is_complete().all(),
        _list_vacuous_tests(fit),
    )


def _list_vacuous_tests(fit: BestFit) -> tuple[str, ...]:
    """Name the attributes whose test serves only to exclude negatives that lack the value."""
    if not (factors := get_capabilities(fit.language).factors) or fit.hypothesis is EMPTY:
        return ()
    return tuple(
        factor.attribute.name
        for factor, c, column in zip(
            factors, fit.hypothesis, fit.data.instances.columns, strict=True
        )
        if c is not ANY
        and (column.codes < 0).any()
        and factor.allows_each(c, column.get_present_values()).all()
    )


def score_with_suspects(fit: BestFit, limit: int | None, tier: Tier) -> BestFitReport:
    """Score `fit`, and list its first `limit` suspect rows within the time for `tier`."""
    with limit_time(tier):
        suspects = Listing.from_all(fit.find_suspects()).take_first(limit)
    return evolve(score_best_fit(fit), suspects=suspects)


def fit_each_label(
    data: Dataset, spec: LanguageSpec, penalty: Penalty, *, can_change_language: bool
) -> LabelFits:
    """Find the best hypothesis of `spec` for each label of `data`, which has no positive one.

    With `can_change_language`, one that orders the numbers of `data` replaces one that does not.
    """
    labels = data.labels.values.tolist()
    if can_change_language and (names := list_unordered_numbers(data, spec.build(data.schema))):
        first = _fit_ordering_languages(evolve(data, positive=labels[0]), names, penalty)
        spec = first.spec if first else spec
    fits = []
    for label in labels:
        with track_task(f"Fitting {label}"):
            fit = _fit_briefly(evolve(data, positive=label), spec, penalty)
            fits.append((label, score_best_fit(fit)))
    return LabelFits(data.origin.target, spec.name, tuple(fits))


def build_ordering_hint(fit: BestFit) -> OrderingHint | None:
    """If the language of `fit` takes numbers as categories, fit one that orders them."""
    names = list_unordered_numbers(fit.data, fit.language)
    if names and (other := _fit_ordering_languages(fit.data, names, fit.penalty)):
        return OrderingHint(names, score_best_fit(other), other.objective < fit.objective)
    return None


def list_unordered_numbers(data: Dataset, language: Language) -> tuple[str, ...]:
    """Name the numeric columns of `data`, with over two values, that `language` does not order."""
    columns = zip(data.schema, language.schema, data.instances.columns, strict=True)
    return tuple(
        attribute.name
        for attribute, viewed, column in columns
        if isinstance(attribute, Numeric)
        and not is_number_line(viewed)
        and viewed.declared == attribute.declared  # or else the language has set its own range
        and len(column.get_present_values()) > 2
    )


def _fit_ordering_languages(
    data: Dataset, names: tuple[str, ...], penalty: Penalty
) -> BestFit | None:
    """Return the best fit among the installed product languages that order the columns `names`."""
    fits = []
    for name in sorted(get_registry().factories):
        with suppress(VsframeError):
            spec = resolve_language(name)
            with limit_time(Tier.AUXILIARY):
                language = spec.build(data.schema)
            unordered = list_unordered_numbers(data, language)
            if get_capabilities(language).chains and not set(names) & set(unordered):
                fits.append(_fit_briefly(data, spec, penalty))
    return min(fits, key=attrgetter("objective"), default=None)


def _fit_briefly(data: Dataset, spec: LanguageSpec, penalty: Penalty) -> BestFit:
    return find_best(data, spec, penalty=penalty, timeout=get_tier_seconds(Tier.AUXILIARY))
