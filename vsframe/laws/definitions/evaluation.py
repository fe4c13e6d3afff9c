"""Laws of the faster ways to evaluate a hypothesis: each agrees with `covers`."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any

import numpy as np

from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.laws import domains
from vsframe.laws.law import InstanceWitness, LawViolation, assume, define_law, require
from vsframe.laws.sample import HypothesisSample

_METHODS = ("covers",)
_MAX_VALUES = 16  # that are tried for one missing value


@define_law(
    "covers_many_agrees",
    domains.SAMPLED_HYPOTHESES,
    "covers_many and covers",
    methods=_METHODS,
    needs=("covers_many",),
)
def check_covers_many_agrees(sample: HypothesisSample, h: Any) -> None:
    """`covers_many` gives what `covers` gives for each instance."""
    xs = sample.select_instances(64)
    instances = sample.compute_once("instances", lambda: Instances.of(xs, sample.language.schema))
    columns = [column.values[column.codes] for column in instances.columns]
    flags = sample.language.call_method("covers_many", h, columns)
    _require_flags("covers_many", flags, [h in sample.find_agreeing(x, True) for x in xs], xs)


@define_law(
    "fits_incomplete_agrees",
    domains.INCOMPLETE_EXAMPLES,
    "fits_incomplete",
    methods=_METHODS,
    needs=("fits_incomplete",),
)
def check_fits_incomplete_agrees(
    sample: HypothesisSample, h: Any, x: Instance, label: bool
) -> None:
    """`fits_incomplete(h, x, label)` tells whether h gives some completion of x that label."""
    language = sample.language
    completions, is_every_completion = sample.compute_once(
        ("completions", x), lambda: _list_completions(sample, x)
    )
    y = next((y for y in completions if language.covers(h, y) == label), None)
    assume(y is not None or is_every_completion)
    is_fit = language.call_method("fits_incomplete", h, x, label)
    if y is None:
        require(not is_fit, "The result is true, but h gives no completion of x that label.")
    else:
        require(is_fit, "The result is false, but h gives y that label.", y=InstanceWitness(y))


@define_law(
    "fits_many_agrees",
    domains.SAMPLED_HYPOTHESES,
    "fits_many, and how it treats missing values and negative rows",
    methods=_METHODS,
    needs=("fits_many",),
)
def check_fits_many_agrees(sample: HypothesisSample, h: Any) -> None:
    """`fits_many` tells for each row, complete or not, whether h fits it."""

    def build_rows() -> tuple[list[Instance], Instances, list[bool]]:
        xs = sample.select_instances(12) + domains.list_incomplete_instances(sample)
        labels = [True] * len(xs) + [False] * len(xs)
        return xs * 2, Instances.of(xs * 2, sample.language.schema), labels

    xs, instances, labels = sample.compute_once("rows", build_rows)
    flags = sample.language.call_method("fits_many", h, instances, np.array(labels))
    expected = [h in sample.find_fitting(x, label) for x, label in zip(xs, labels, strict=True)]
    _require_flags("fits_many", flags, expected, xs, labels)


def _list_completions(sample: HypothesisSample, x: Instance) -> tuple[list[Instance], bool]:
    """Return completions of `x`, and whether there are no others."""
    choices, is_every_completion = [], True
    for i, (attribute, value) in enumerate(zip(sample.language.schema, x, strict=True)):
        if value is not None:
            choices.append([value])
            continue
        is_listed = 0 < len(attribute.values) <= _MAX_VALUES
        values = attribute.values if is_listed else dict.fromkeys(y[i] for y in sample.instances)
        choices.append(list(islice(values, _MAX_VALUES)))
        is_every_completion &= is_listed and not sample.language.has_gaps
    return list(product(*choices)), is_every_completion


def _require_flags(
    method: str,
    flags: Any,
    expected: list[bool],
    xs: Sequence[Instance],
    labels: Sequence[bool] = (),
) -> None:
    shape = np.shape(flags)
    require(shape == (len(xs),), f"{method} returned shape {shape} for {len(xs)} rows.")
    for row in np.flatnonzero(np.asarray(flags, bool) != expected).tolist():
        subject = f"x with label {labels[row]}" if labels else "x"
        message = f"{method} gives {not expected[row]} for {subject}, expected {expected[row]}."
        raise LawViolation(message, x=InstanceWitness(xs[row]))


LAWS = [check_covers_many_agrees, check_fits_incomplete_agrees, check_fits_many_agrees]
