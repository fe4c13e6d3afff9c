"""Labels and votes for new instances, as text, JSON and CSV."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from operator import add, itemgetter
from typing import Any, TypeVar

import numpy as np
from attrs import frozen

from vsframe.algorithms.verdict import Estimate, Verdict
from vsframe.data.column import Column
from vsframe.data.instances import Instances
from vsframe.errors import BudgetSpent
from vsframe.render.best_fit import format_inexact_margins, format_margin, margin_to_json
from vsframe.render.document import format_budget_hint, format_omission
from vsframe.render.explanations import LABELS
from vsframe.render.space import format_size_unit
from vsframe.render.terminal import format_count, format_percentage, format_table, measure_width
from vsframe.reports.predictions import ClassPredictions, Predictions, Vote

T = TypeVar("T")

_MAX_ECHOED_ROWS = 1000  # rows whose values are printed beside their answers
_MAX_TABLE_WIDTH = 120


@frozen
class Answers:
    """The cells to print beside each instance, under lowercase `titles`."""

    titles: tuple[str, ...]
    rows: Sequence[tuple[Hashable, ...]]

    def to_columns(self) -> list[Column]:
        getters = map(itemgetter, range(len(self.titles)))
        return [Column.from_cells(list(map(get_cell, self.rows))) for get_cell in getters]


def vote_to_float(vote: Fraction) -> float:
    """Convert `vote` to a float that is 0 or 1 only if `vote` is."""
    if vote in (0, 1):
        return float(vote)
    return min(max(float(vote), math.ulp(0)), math.nextafter(1, 0))


def format_percent(vote: Fraction) -> str:
    return format_percentage(vote).removesuffix(".0") + "%"


def format_vote(vote: Vote) -> str:
    if isinstance(vote, Estimate):
        value, low, high = map(format_percent, (vote.value, vote.low, vote.high))
        return f"{value} (estimate, {low} to {high})"
    if vote is None:
        return "unknown"
    return (
        f"{format_percent(vote)} ({vote})" if 1 < vote.denominator <= 1000 else format_percent(vote)
    )


def _format_majority(vote: Vote) -> str:
    if isinstance(vote, Estimate):
        is_significant = not vote.low <= 0.5 <= vote.high
        return _format_majority(vote.value) if is_significant else "unknown"
    if vote is None:
        return "unknown"
    return {True: "positive", False: "negative", None: "tie"}[Verdict.of_majority(vote).label]


def _map_predictions(
    predictions: Predictions, convert: Callable[[Verdict, Vote, bool], T]
) -> list[T]:
    """Rows share their vote objects, so a million of them need few conversions."""
    cache: dict[tuple[int, bool], T] = {}
    results = []
    rows = zip(predictions.verdicts, predictions.votes, predictions.is_proven.tolist(), strict=True)
    for verdict, vote, is_proven in rows:
        if (key := (id(vote), is_proven)) not in cache:
            cache[key] = convert(verdict, vote, is_proven)
        results.append(cache[key])
    return results


def _iter_margins(predictions: Predictions) -> Iterator[tuple[bool, float, bool]]:
    """Yield each row's label from the best hypothesis, its margin, and whether that is exact."""
    if predictions.best_labels is not None and (margins := predictions.margins):
        values, is_exact = margins.values.tolist(), margins.is_exact.tolist()
        yield from zip(predictions.best_labels, values, is_exact, strict=True)


def _append_columns(
    answers: Answers, titles: tuple[str, ...], rows: list[tuple[Any, ...]]
) -> Answers:
    return Answers(answers.titles + titles, list(map(add, answers.rows, rows)))


def _format_verdict(verdict: Verdict, is_proven: bool) -> str:
    return verdict.name.lower() if is_proven else "undecided (timeout)"


def _format_prediction(verdict: Verdict, vote: Vote, is_proven: bool) -> tuple[str, ...]:
    return _format_verdict(verdict, is_proven), format_vote(vote), _format_majority(vote)


def tabulate_for_text(predictions: Predictions) -> Answers:
    answers = Answers(
        ("label", "vote", "majority"), _map_predictions(predictions, _format_prediction)
    )
    if not predictions.margins:
        return answers
    rows = [
        (LABELS[label], format_margin(margin, is_exact))
        for label, margin, is_exact in _iter_margins(predictions)
    ]
    if predictions.vote_error and not any(isinstance(v, Estimate) for v in predictions.votes):
        answers = Answers(answers.titles[:1], [row[:1] for row in answers.rows])  # no vote is known
    return _append_columns(answers, ("best", "margin"), rows)


def format_prediction_notes(predictions: Predictions) -> Iterator[str]:
    """Yield what qualifies the answers, for standard error."""
    if count := np.count_nonzero(~predictions.is_proven):
        yield (
            f"{count:,} of {format_count(len(predictions.verdicts), 'row')} timed out, and are"
            f" undecided for that reason alone.{format_budget_hint()}"
        )
    error = predictions.vote_error
    if error and (isinstance(error, BudgetSpent) or not predictions.margins):
        yield format_omission("The exact vote on undecided rows", error)
    if predictions.margins and not predictions.margins.is_exact.all():
        yield format_inexact_margins()
    if not error and (unit := format_size_unit(predictions.size_unit)):
        yield unit.strip()


def format_answers(names: Sequence[str], instances: Instances, table: Answers) -> str:
    """Write a line for each of `instances`, with its values under `names` if they are few."""
    titles, answers = [title.capitalize() for title in table.titles], table.rows
    if len(instances) <= _MAX_ECHOED_ROWS:
        rows = (
            (row, *("?" if value is None else value for value in x), *answer)
            for row, (x, answer) in enumerate(zip(instances, answers, strict=True), 1)
        )
        text = format_table([("Row", *names, *titles), *rows], right=[0])
        if max(map(measure_width, text.splitlines())) <= _MAX_TABLE_WIDTH:
            return text
    distinct = list(dict.fromkeys(answers))
    title, *lines = format_table([titles, *distinct]).split("\n")
    line_of, digits = dict(zip(distinct, lines, strict=True)), max(3, len(str(len(answers))))
    numbered = [f"{str(row).rjust(digits)}  {line_of[a]}" for row, a in enumerate(answers, 1)]
    return "\n".join([f"{'Row':>{digits}}  {title}", *numbered])


def _prediction_to_json(verdict: Verdict, vote: Vote, is_proven: bool) -> dict[str, Any]:
    record: dict[str, Any] = {
        "label": verdict.label,
        "vote": None,
        "majority": _format_majority(vote),
        **({} if is_proven else {"timed_out": True}),
    }
    if isinstance(vote, Estimate):
        interval = [float(vote.low), float(vote.high)]
        return record | {"vote": vote_to_float(vote.value), "estimate": True, "interval": interval}
    return record if vote is None else record | {"vote": vote_to_float(vote)}


def predictions_to_json(predictions: Predictions) -> dict[str, Any]:
    records = _map_predictions(predictions, _prediction_to_json)
    for index, (label, margin, is_exact) in enumerate(_iter_margins(predictions)):
        records[index] = records[index] | {"best": label} | margin_to_json(margin, is_exact)
    left_out = {"exact votes": str(predictions.vote_error)} if predictions.vote_error else {}
    return {"predictions": records, "size_unit": predictions.size_unit, "left_out": left_out}


def _prediction_to_cells(verdict: Verdict, vote: Vote, is_proven: bool) -> tuple[Any, ...]:
    record = _prediction_to_json(verdict, vote, is_proven)
    kind = "unknown" if vote is None else "estimate" if isinstance(vote, Estimate) else "exact"
    return _format_verdict(verdict, is_proven), record["vote"], kind, record["majority"]


def tabulate_for_csv(predictions: Predictions) -> Answers:
    titles = "verdict", "vote", "vote_kind", "majority"
    answers = Answers(titles, _map_predictions(predictions, _prediction_to_cells))
    if not predictions.margins:
        return answers
    rows = [
        (LABELS[label], margin, "exact" if is_exact else "estimate")
        for label, margin, is_exact in _iter_margins(predictions)
    ]
    return _append_columns(answers, ("best", "margin", "margin_kind"), rows)


def tabulate_classes(predictions: ClassPredictions) -> Answers:
    indices = predictions.class_indices
    probabilities = predictions.probabilities[np.arange(len(indices)), indices].round(4).tolist()
    rows = list(zip(_list_labels(predictions), probabilities, strict=True))
    return Answers(("class", "probability"), rows)


def classes_to_json(predictions: ClassPredictions) -> dict[str, Any]:
    """`label` and `vote` are about the positive class, if there is one."""
    classes, positive = predictions.classes, predictions.positive
    column = classes.index(positive) if positive in classes else None
    names = list(map(str, classes))
    records = [
        {
            "label": None if column is None else label == positive,
            "vote": None if column is None else row[column],
            "class": label,
            "probabilities": dict(zip(names, row, strict=True)),
        }
        for label, row in zip(
            _list_labels(predictions), predictions.probabilities.tolist(), strict=True
        )
    ]
    return {"predictions": records}


def _list_labels(predictions: ClassPredictions) -> list[Hashable]:
    return [predictions.classes[index] for index in predictions.class_indices.tolist()]
