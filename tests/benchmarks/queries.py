"""Labels needed by margin-based pool queries, against random order and uncertainty sampling.

Run `python tests/benchmarks/queries.py`. Each trial splits a table's complete rows into a pool and
a held-out third. Every strategy starts from the same ten labels and requests ten more at a time.
Each learner is compared with itself on random rows, and is scored against its own accuracy after
labelling the whole pool. Searches are limited by steps, so machine load changes no result.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import vsframe
from vsframe.runtime.timeout import count_steps

DATASETS = Path(__file__).parents[3] / "shared" / "datasets"
TASKS = {  # the file, the positive class and the language
    "vote": ("vote.arff", "republican", "conjunctive"),
    "mushroom": ("mushroom.csv", "e", "value-set"),
    "car": ("car.csv", "unacc", "complement(value-set)"),
    "nursery": ("nursery.csv", "priority", "value-set"),
    "tic-tac-toe": ("tic-tac-toe.csv", "positive", "conjunctive"),
    "breast-cancer": ("breast-cancer.arff", "recurrence-events", "conjunctive"),
    "iris": ("iris.arff", "Iris-versicolor", "interval"),
    "diabetes": ("diabetes.arff", "tested_positive", "interval"),
}
MAX_ROW_COUNT = 600
BATCH_SIZE = 10
MAX_LABEL_COUNT = 100
ACCURACY_TOLERANCE = 0.02
TIMEOUT_SECONDS = 0.25


class BestFitLearner:
    """Predicts with the best hypothesis, and selects rows with `best_queries`."""

    def __init__(self, data, language):
        self.data, self.language = data, language

    def fit(self, rows):
        self.space = vsframe.learn(
            self.data.take(rows), self.language, slack=2, timeout=TIMEOUT_SECONDS
        )

    def predict(self, rows):
        return np.array(self.space.best.predict(self.data.instances.take(rows)))

    def select_rows(self, candidates):
        pool = self.data.instances.take(candidates)
        row_by_instance = dict(zip(pool, candidates, strict=True))
        queries = self.space.best_queries(pool, BATCH_SIZE, seconds=TIMEOUT_SECONDS)
        return [row_by_instance[query.instance] for query in queries]


class LogisticLearner:
    """Logistic regression with scikit-learn's defaults, selecting the least certain rows."""

    def __init__(self, data):
        blocks = []
        for attribute, column in zip(data.schema, data.instances.columns, strict=True):
            if isinstance(attribute, vsframe.Numeric):
                cells = column.values[column.codes].astype(float)
                blocks.append((cells - cells.mean()) / cells.std())
            else:
                blocks.append(np.eye(len(column.values))[column.codes])
        self.matrix, self.labels = np.column_stack(blocks), data.is_positive()

    def fit(self, rows):
        self.model = LogisticRegression().fit(self.matrix[rows], self.labels[rows])

    def predict(self, rows):
        return self.model.predict(self.matrix[rows])

    def select_rows(self, candidates):
        distances = abs(self.model.decision_function(self.matrix[candidates]))
        return [candidates[i] for i in np.argsort(distances, kind="stable")[:BATCH_SIZE]]


def measure_curve(learner, is_active, pool, test_rows, labels):
    """Return the held-out accuracy after each batch of labels from the shuffled `pool`."""
    labelled, accuracies = pool[:BATCH_SIZE], []
    while True:
        learner.fit(labelled)
        accuracies.append(np.mean(learner.predict(test_rows) == labels[test_rows]))
        if len(labelled) >= MAX_LABEL_COUNT:
            return accuracies
        candidates = [row for row in pool if row not in labelled]
        selected = learner.select_rows(candidates) if is_active else []
        remaining = [row for row in candidates if row not in selected]
        labelled = labelled + (selected + remaining)[:BATCH_SIZE]


def run_trial(data, language, seed):
    """Return a curve for each strategy, followed by its learner's accuracy on the whole pool."""
    labels = data.is_positive()
    rows = np.random.default_rng(seed).permutation(len(data))[:MAX_ROW_COUNT].tolist()
    test_rows, pool = rows[: len(rows) // 3], rows[len(rows) // 3 :]
    # Logistic regression needs both classes in the first batch.
    pool.insert(1, pool.pop(int(np.argmax(labels[pool] != labels[pool[0]]))))
    curves = []
    for learner in (BestFitLearner(data, language), LogisticLearner(data)):
        learner.fit(pool)
        full_accuracy = np.mean(learner.predict(test_rows) == labels[test_rows])
        for is_active in (True, False):
            curve = measure_curve(learner, is_active, pool, test_rows, labels)
            curves.append([*curve, full_accuracy])
    return curves


def format_curve(curve):
    """Format the labels that `curve` needs to near its last entry, and its mean before that."""
    *accuracies, full_accuracy = curve
    batches = np.flatnonzero(np.array(accuracies) >= full_accuracy - ACCURACY_TOLERANCE)
    label_count = (batches[0] + 1) * BATCH_SIZE if len(batches) else f">{MAX_LABEL_COUNT}"
    return f"{label_count} ({np.mean(accuracies):.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), help=", ".join(TASKS))
    parser.add_argument("--trials", type=int, default=10)
    arguments = parser.parse_args()
    print(
        f"Labels until the mean curve is within {ACCURACY_TOLERANCE:.0%} of the whole pool's"
        " accuracy (and the curve's mean accuracy).\nGain: margins less random in mean accuracy,"
        " in points, with its standard error.\n\n"
        "| Table | Language | Whole pool | Margins | Random | Gain"
        " | Logistic: whole pool | Uncertainty | Random |\n" + "|---" * 9 + "|"
    )
    for name in arguments.tasks:
        filename, positive, language = TASKS[name]
        data = vsframe.read_table(DATASETS / filename, positive=positive).complete()
        with count_steps():
            trials = np.array([run_trial(data, language, s) for s in range(arguments.trials)])
        gains = 100 * (trials[:, 0, :-1] - trials[:, 1, :-1]).mean(axis=1)
        gain = f"{gains.mean():+.1f} ± {gains.std(ddof=1) / len(gains) ** 0.5:.1f}"
        curves = trials.mean(axis=0)
        cells = [name, language, f"{curves[0, -1]:.1%}", *map(format_curve, curves[:2]), gain]
        cells += [f"{curves[2, -1]:.1%}", *map(format_curve, curves[2:])]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
