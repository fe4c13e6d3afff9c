"""A comparison report as JSON data. It has every learner, under the name that the user gave."""

import math
from collections.abc import Mapping
from typing import Any

from attrs import asdict

from vsframe.comparing.results import Comparison
from vsframe.render.space import count_to_json
from vsframe.reports.comparison import ComparisonReport, MatrixReport

_SETTING_NAMES = ("sizes", "held_out", "repeats", "seed", "epsilon", "delta", "interruption")


def comparison_to_json(report: ComparisonReport) -> dict[str, Any]:
    comparison = report.comparison
    return {"table": comparison.name, **_settings_to_json(comparison), **_task_to_json(comparison)}


def matrix_to_json(report: MatrixReport) -> dict[str, Any]:
    matrix = report.matrix
    return {
        **_settings_to_json(matrix.first),
        "noise": matrix.noise,
        "targets": {name: _task_to_json(task) for name, task in matrix.comparisons.items()},
        "undrawn": dict(matrix.undrawn),
    }


def _settings_to_json(comparison: Comparison) -> dict[str, Any]:
    return {name: getattr(comparison, name) for name in _SETTING_NAMES}


def _task_to_json(comparison: Comparison) -> dict[str, Any]:
    ranking = comparison.ranking
    majority = asdict(ranking.majority_accuracy)
    return {
        "ranking": ranking.records(),
        "majority": {"accuracy": majority.pop("value"), **majority},
        "beats_majority": ranking.beats_majority,
        "simplest": ranking.simplest,
        "rules": ranking.rules,
        "unranked": dict(ranking.unranked),
        "learners": {
            name: {
                "curve": [_replace_unrepresentable(point.record()) for point in curve.points],
                "problem": curve.problem,
                "bias": _replace_unrepresentable(asdict(comparison.biases[name])),
            }
            for name, curve in comparison.curves.items()
        },
    }


def _replace_unrepresentable(record: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each figure that JSON cannot hold by null, and list its key under the reason."""
    keys_by_reason = {
        "infinite": [key for key, value in record.items() if value == math.inf],
        "too_long": [
            key
            for key, value in record.items()
            if isinstance(value, int) and count_to_json(value) is None
        ],
    }
    nulls = {key: None for keys in keys_by_reason.values() for key in keys}
    return {**record, **nulls, **{reason: keys for reason, keys in keys_by_reason.items() if keys}}
