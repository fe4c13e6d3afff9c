"""The case study of docs/compare-biases.md: python -m tests.benchmarks.biases DIRECTORY

DIRECTORY has the UCI tables that `TASKS` names. The output is the manual's tables, in Markdown.
"""

import sys
from pathlib import Path
from statistics import fmean

from sklearn.ensemble import HistGradientBoostingClassifier

import vsframe
from vsframe.comparing.splits import resolve_held_out_count
from vsframe.language.registry import get_registry

TASKS = {
    "adult": ("adult.csv", ">50K"),
    "breast-cancer": ("breast-cancer.arff", "recurrence-events"),
    "credit-g": ("credit-g.arff", "bad"),
    "diabetes": ("diabetes.arff", "tested_positive"),
    "labor": ("labor.arff", "good"),
    "monks-1": ("monks-1-train.csv", "1"),
    "monks-2": ("monks-2-train.csv", "1"),
    "monks-3": ("monks-3-train.csv", "1"),
    "mushroom": ("mushroom.csv", "p"),
    "tic-tac-toe": ("tic-tac-toe.csv", "positive"),
    "vote": ("vote.arff", "republican"),
}


def build_learners():
    names = [*get_registry().factories, "c45", "majority"]
    boosting = HistGradientBoostingClassifier(min_samples_leaf=5)  # some tables are tiny
    return {name: name for name in names} | {"boosting": boosting}


def rank_on_task(directory, task_name, learners, jobs=None):
    """Return the ranking of `learners` on ten splits of one task, with all the training rows."""
    file_name, positive = TASKS[task_name]
    categorical = "all" if task_name.startswith("monks") else ()
    data = vsframe.read_table(directory / file_name, positive=positive, categorical=categorical)
    size = len(data) - resolve_held_out_count(len(data), None)
    return vsframe.compare(data, learners, sizes=[size], jobs=jobs).ranking


def format_accuracy(entry):
    return "-" if entry is None else f"{100 * entry.accuracy.value:.1f}"


def format_cell(entry):
    """An accuracy is bold if it is tied with the leader, and has † if its optimum is unproven."""
    if entry is None:
        return "-"
    text = f"**{format_accuracy(entry)}**" if entry.is_tied else format_accuracy(entry)
    return text + "†" * (entry.is_optimal is False)


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_tables(directory):
    learners, rankings = build_learners(), []
    print_row("Table", *learners)
    print("|---|" + "--:|" * len(learners))
    for task_name in TASKS:
        rankings.append(rank_on_task(directory, task_name, learners, jobs=-1))
        print_row(task_name, *(format_cell(rankings[-1].get_entry(name)) for name in learners))
    print("\n| Learner | Tables | Leads or is tied | Mean accuracy |")
    print("|---|--:|--:|--:|")
    for name in learners:
        entries = [entry for ranking in rankings if (entry := ranking.get_entry(name))]
        mean_accuracy = fmean(entry.accuracy.value for entry in entries) if entries else 0
        print_row(
            name,
            str(len(entries)),
            str(sum(entry.is_tied for entry in entries)),
            f"{100 * mean_accuracy:.1f}" if len(entries) == len(TASKS) else "-",
        )


if __name__ == "__main__":
    print_tables(Path(sys.argv[1]))
