"""A pruned tree from a pandas frame, against YDF's CartLearner and scikit-learn.

Each time is the best of three, warm, on the wall clock, and includes encoding the frame. Every
library may use all cores.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from vsframe import trees
from vsframe.io.read_table import from_frame
from vsframe.render.terminal import format_table

ADULT = Path(__file__).parents[3] / "shared" / "datasets" / "adult.csv"
ATTRIBUTES, NOISE, REPEATS = 20, 0.1, 3


def make_categorical(rows, rng):
    x = rng.integers(4, size=(ATTRIBUTES, rows))
    concept = (x[0] == x[1]) | ((x[2] == 0) & (x[3] != 1)) | ((x[4] < 2) & (x[5] == 3) & (x[6] > 0))
    return add_label_noise(np.array(["red", "green", "blue", "grey"])[x], concept, rng)


def make_numeric(rows, rng):
    x = rng.random((ATTRIBUTES, rows))
    concept = (x[0] + x[1] > 1.3) | ((x[2] < 0.3) & (x[3] > 0.4)) | (x[4] * x[5] > 0.6)
    return add_label_noise(x, concept, rng)


def add_label_noise(x, concept, rng):
    frame = pd.DataFrame({f"a{i}": column for i, column in enumerate(x)})
    return frame, pd.Series(np.where(concept ^ (rng.random(len(concept)) < NOISE), "yes", "no"))


def iter_problems(rows, seed):
    """Yield each problem's name, training rows and test rows."""
    rng = np.random.default_rng(seed)
    for make in (make_categorical, make_numeric):
        yield make.__name__.removeprefix("make_"), make(rows, rng), make(rows, rng)
    if not ADULT.exists():
        print(f"{ADULT.name} is missing.")
        return
    frame = pd.read_csv(ADULT, na_values="?")
    test = np.arange(len(frame)) % 4 == 0
    yield (
        ADULT.name,
        *((part.iloc[:, :-1], part.iloc[:, -1]) for part in (frame[~test], frame[test])),
    )


def fit_vsframe(X, y):
    return trees.grow(from_frame(X, y)).predict


def fit_ydf(X, y):
    import ydf

    model = ydf.CartLearner(label="label").train(X.assign(label=y), verbose=0)
    classes = np.array(model.label_classes(), object)
    return lambda new: classes[(model.predict(new) > 0.5).astype(int)]


def fit_sklearn(X, y):
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder
    from sklearn.tree import DecisionTreeClassifier

    text = list(X.select_dtypes(exclude="number"))
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encode = make_column_transformer((encoder, text), remainder="passthrough")
    tree = DecisionTreeClassifier(ccp_alpha=1e-4, random_state=0)
    return make_pipeline(encode, tree).fit(X, y).predict


LEARNERS = {"vsframe": fit_vsframe, "YDF": fit_ydf, "scikit-learn": fit_sklearn}


def measure_best_time(function, *args):
    times = []
    for _ in range(REPEATS):
        start_time = time.perf_counter()
        result = function(*args)
        times.append(time.perf_counter() - start_time)
    return min(times), result


def measure_learner(fit, train, test):
    """Return the seconds to fit, the seconds to predict, and the accuracy on the test rows."""
    fit_seconds, predict = measure_best_time(fit, *train)
    predict_seconds, predictions = measure_best_time(predict, test[0])
    return (
        fit_seconds,
        predict_seconds,
        np.mean(np.array(predictions, object) == test[1].to_numpy()),
    )


def main(seed, rows):
    for problem, train, test in iter_problems(rows, seed):
        lines = [("", "fit, s", "× ours", "predict, s", "× ours", "accuracy")]
        baseline = None
        for name, fit in LEARNERS.items():
            try:
                fit_seconds, predict_seconds, accuracy = measure_learner(fit, train, test)
            except ModuleNotFoundError:
                lines.append((name, "missing", "", "", "", ""))
                continue
            baseline = baseline or (fit_seconds, predict_seconds)
            fit_cells = f"{fit_seconds:.3f}", f"{fit_seconds / baseline[0]:.1f}"
            predict_cells = f"{predict_seconds:.3f}", f"{predict_seconds / baseline[1]:.1f}"
            lines.append((name, *fit_cells, *predict_cells, f"{accuracy:.2%}"))
        print(f"Trees, {problem}: fit {len(train[1]):,} rows, predict {len(test[1]):,}")
        print(format_table(lines, right=range(1, 6)), end="\n\n", flush=True)
