"""A tree, its rules, its trace and its scores, as plain values for JSON."""

from typing import Any

from attrs import asdict

from vsframe.data.temporal import TemporalValue
from vsframe.reports.tree import Score, TreeReport
from vsframe.trees import Condition, Rule, Step


def tree_report_to_json(report: TreeReport) -> dict[str, Any]:
    """Each of train, test and cv gives NAME_correct and NAME, which are null without a score."""
    tree = report.tree
    document: dict[str, Any] = {
        **tree.settings,
        "model": "rules" if tree.rule_list else "tree",
        "target": tree.origin.target,
        "attributes": tree.schema.names,
        "classes": list(map(_value_to_json, tree.classes)),
        "root": tree.root.attribute,
        "nodes": tree.size,
        "leaves": tree.leaves,
        "depth": report.depth,
        "why_leaf": tree.why_leaf,
        "expected_cost": report.expected_cost,
        "held_out_count": tree.held_out_count,
    }
    for key in ("train", "test", "cv"):
        score = report.scores.get(key)
        document[f"{key}_correct"] = score and score.evaluation.correct
        document[key] = score and _score_to_json(score)
    document["rules"] = [_rule_to_json(rule) for rule in report.rules or ()]
    if report.optimality:
        document["best"] = asdict(report.optimality)
    if tree.trace:
        document["trace"] = [_step_to_json(step) for step in tree.trace.steps]
        document["trace_omitted"] = tree.trace.omitted
    return document


def _score_to_json(score: Score) -> dict[str, Any]:
    result = score.evaluation
    return {
        "rows": result.rows,
        "accuracy": result.accuracy,
        "classes": list(map(_value_to_json, result.classes)),
        "confusion": result.confusion.tolist(),
        "is_weighted": score.is_weighted,
        **({"tree_accuracy": score.tree_evaluation.accuracy} if score.tree_evaluation else {}),
    }


def _value_to_json(value: object) -> object:
    return str(value) if isinstance(value, TemporalValue) else value


def _condition_to_json(condition: Condition) -> dict[str, Any]:
    return {**condition._asdict(), "value": _value_to_json(condition.value)}


def _rule_to_json(rule: Rule) -> dict[str, Any]:
    return {
        "text": str(rule),
        "conditions": list(map(_condition_to_json, rule.conditions)),
        "label": _value_to_json(rule.label),
        "support": rule.support,
        "accuracy": rule.accuracy,
        "counts": rule.counts,
    }


def _step_to_json(step: Step) -> dict[str, Any]:
    candidates = [
        {
            "attribute": candidate.attribute,
            "gain": candidate.gain,
            "split_information": candidate.split_information,
            "gain_ratio": candidate.gain_ratio,
            "score": candidate.score,
            "branches": [
                {
                    **_condition_to_json(branch.condition),
                    "counts": branch.counts,
                    "entropy": branch.entropy,
                    "impurity": branch.impurity,
                }
                for branch in candidate.branches
            ],
        }
        for candidate in step.candidates
    ]
    return {
        "path": list(map(_condition_to_json, step.path)),
        "counts": step.counts,
        "entropy": step.entropy,
        "impurity": step.impurity,
        "candidates": candidates,
        "chosen": step.chosen,
    }
