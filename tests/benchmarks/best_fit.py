"""Best fit, against pysubgroup, CP-SAT, wittgenstein and JRip, from a table in memory."""

import re
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import vsframe
from tests.benchmarks.measure import PeerNotInstalled, measure_job, warm_up
from vsframe.language.protocol import CoreProtocolView
from vsframe_conjunctive import Conjunctive

DATASETS = Path(__file__).parents[3] / "shared" / "datasets"
WEKA_JAR = Path("/usr/share/java/weka.jar")
TABLES = {
    "vote": ("vote.arff", "republican"),
    "breast-cancer": ("breast-cancer.arff", "recurrence-events"),
    "tic-tac-toe": ("tic-tac-toe.csv", "positive"),
    "car": ("car.csv", "unacc"),
    "mushroom": ("mushroom.csv", "p"),
    "monks-1": ("monks-1-train.csv", "1"),
    "monks-2": ("monks-2-train.csv", "1"),
    "monks-3": ("monks-3-train.csv", "1"),
    "labor": ("labor.arff", "bad"),
    "diabetes": ("diabetes.arff", "tested_positive"),
    "credit-g": ("credit-g.arff", "bad"),
    "adult": ("adult.csv", ">50K"),
}
CATEGORICAL_TABLES = list(TABLES)[:8]
TWO_CLASS_TABLES = [name for name in TABLES if name != "car"]


def load_table(name, missing="value"):
    filename, positive = TABLES[name]
    categorical = [f"a{i}" for i in range(1, 7)] if name.startswith("monks") else ()
    return vsframe.read_table(
        DATASETS / filename, positive=positive, missing=missing, categorical=categorical
    )


def split_table(name, seed, fold=0):
    """Return two thirds of the rows for training, and the other third."""
    data = load_table(name, "unknown")
    rows = np.random.default_rng(seed).permutation(len(data))
    return data.take(np.delete(rows, np.s_[fold::3])), data.take(rows[fold::3])


def to_frame(data):
    import pandas as pd

    return pd.DataFrame(list(data.instances), columns=data.schema.names).assign(
        label=data.is_positive()
    )


def build_six_methods(schema):
    return CoreProtocolView(Conjunctive(schema))


def prepare_proof(name, language, timeout=4):
    data = load_table(name)

    def find_optimum():
        fit = vsframe.find_best(data, language, timeout=timeout)
        return fit.error_count if fit.is_optimal else f"unproven: {fit}"

    return warm_up(find_optimum)


def prepare_pysubgroup(name):
    import pysubgroup as ps

    frame = to_frame(load_table(name)).astype(str).assign(label=lambda f: f.label == "True")
    total = int(frame.label.sum())

    class TrueLessFalsePositives(ps.StandardQF):
        def evaluate(self, subgroup, target, data, statistics=None):
            statistics = self.ensure_statistics(subgroup, target, data, statistics)
            return 2 * statistics.positives_count - statistics.size_sg

        def optimistic_estimate(self, subgroup, target, data, statistics=None):
            return self.ensure_statistics(subgroup, target, data, statistics).positives_count

    def find_optimum():
        selectors = [
            ps.EqualitySelector(c, v) for c in frame.columns[:-1] for v in frame[c].unique()
        ]
        task = ps.SubgroupDiscoveryTask(
            frame, ps.BinaryTarget("label", True), selectors, TrueLessFalsePositives(1),
            result_set_size=1, depth=frame.shape[1], min_quality=0,
        )  # fmt: skip
        return total - int(max((r[0] for r in ps.DFS().execute(task).results), default=0))

    return find_optimum


def run_cp_sat(name, seconds):
    """Model a box in the order encoding. Return the best errors and the proven bound."""
    from ortools.sat.python import cp_model

    data, model = load_table(name), cp_model.CpModel()
    reasons = [[] for _ in range(len(data))]  # by row: the literals that exclude it
    for attribute, column in zip(data.schema, data.instances.columns, strict=True):
        values, codes = np.unique(column.values[column.codes], return_inverse=True)
        below, above = ([model.new_bool_var("") for _ in values] for _ in range(2))
        if isinstance(attribute, vsframe.Numeric):
            for index in range(len(values) - 1):
                model.add_implication(below[index + 1], below[index])
                model.add_implication(above[index], above[index + 1])
        else:  # `above` selects the one value, and `below` excludes every other
            model.add_at_most_one(above)
            for index in range(len(values)):
                model.add(below[index] == sum(above) - above[index])
            above = below
        for row, code in enumerate(codes.tolist()):
            reasons[row] += [below[code], above[code]]
    errors = [model.new_bool_var("") for _ in reasons]
    for error, literals, label in zip(errors, reasons, data.is_positive(), strict=True):
        if label:
            model.add_bool_and([~literal for literal in literals]).only_enforce_if(~error)
        else:
            model.add_bool_or([error, *literals])
    model.minimize(sum(errors))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 2
    solver.solve(model)
    return solver.objective_value, solver.best_objective_bound


def prepare_labels(name, language, seed):
    train, test = split_table(name, seed)

    def prove_labels():
        is_proven = vsframe.learn(train, language, slack=0.01).prove_labels(test.take(slice(500)))[
            1
        ]
        assert is_proven.all()

    return warm_up(prove_labels)


def prepare_repeated(name, language, factor, seed):
    data = load_table(name)
    data = data.take(np.tile(np.arange(len(data)), factor))
    data = data.relabelled(
        data.is_positive() ^ (np.random.default_rng(seed).random(len(data)) < 0.02)
    )
    return warm_up(lambda: repr(vsframe.find_best(data, language)).rpartition(": ")[2])


def prepare_rule_set(name, seed):
    train, _ = split_table(name, seed)
    return warm_up(lambda: vsframe.find_best(train, "rule-set", penalty="auto") and None)


def prepare_wittgenstein(name, seed):
    import wittgenstein

    frame = to_frame(split_table(name, seed)[0])
    return lambda: (
        wittgenstein.RIPPER(random_state=0).fit(frame, class_feat="label", pos_class=True) and None
    )


def write_arff(data, path):
    lines, formats = ["@relation table"], []
    for index, attribute in enumerate(data.schema):
        is_numeric = isinstance(attribute, vsframe.Numeric)
        names = {} if is_numeric else {v: f"v{i}" for i, v in enumerate(attribute.values)}
        lines.append(
            f"@attribute a{index} "
            + ("numeric" if is_numeric else f"{{{','.join(names.values())}}}")
        )
        formats.append(names | {None: "?"})
    lines += ["@attribute label {False,True}", "@data"]
    for x, label, _ in data:
        lines.append(
            ",".join([*(str(f.get(v, v)) for f, v in zip(formats, x, strict=True)), str(label)])
        )
    path.write_text("\n".join(lines))


def score_jrip(train, test):
    if not (WEKA_JAR.exists() and shutil.which("java")):
        raise PeerNotInstalled
    with tempfile.TemporaryDirectory() as directory:
        write_arff(train, train_path := Path(directory, "train.arff"))
        write_arff(test, test_path := Path(directory, "test.arff"))
        command = [
            "java",
            "-cp",
            WEKA_JAR,
            "weka.classifiers.rules.JRip",
            "-t",
            train_path,
            "-T",
            test_path,
        ]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    accuracy = float(re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", output)[-1])
    return accuracy, len(re.findall(r"\(a\d+ [<>=]", output))


def score_rule_set(train, test):
    fit = vsframe.find_best(train, "rule-set", penalty="auto")
    return 100 * np.mean(fit.predict(test) == test.is_positive()), fit.complexity


def measure_programs(own, **peers):
    return {name: measure_job(*job) for name, job in {"vsframe": own, **peers}.items()}


def measure_proof(name, language, **peers):
    results = measure_programs((prepare_proof, name, language), **peers)
    if isinstance(answer := getattr(results["vsframe"], "answer", None), str):
        print(f"  {name}: {answer}")
    return results


def measure_box(name):
    """CP-SAT gets 30 times vsframe's time, and its result is printed, since it proves nothing."""
    results = measure_proof(name, "interval")
    try:
        errors, bound = run_cp_sat(name, 30 * results["vsframe"].seconds)
        print(f"  {name}: optimum {results['vsframe'].answer}; CP-SAT {errors:g}, bound {bound:g}")
    except ImportError:
        print(f"  {name}: CP-SAT missing")
    return results


def measure_scaling(*arguments):
    results = measure_programs((prepare_repeated, *arguments))
    print(f"  {results['vsframe'].answer}")
    return results


def measure_rule_set(name, seed):
    folds = [split_table(name, seed, fold) for fold in range(1 if name == "adult" else 3)]
    for program, score in ("rule-set", score_rule_set), ("JRip", score_jrip):
        try:
            accuracy, test_count = np.mean([score(*fold) for fold in folds], axis=0)
            print(f"  {name}: {program} {accuracy:.1f}% held out, {test_count:.1f} tests")
        except PeerNotInstalled:
            print(f"  {name}: {program} missing")
    return measure_programs(
        (prepare_rule_set, name, seed), wittgenstein=(prepare_wittgenstein, name, seed)
    )


def find_conjunctions(seed):
    """The best conjunction, proven"""
    for name in CATEGORICAL_TABLES:
        yield (
            f"conjunction {name}",
            2,
            partial(measure_proof, name, "conjunctive", pysubgroup=(prepare_pysubgroup, name)),
        )


def find_boxes(seed):
    """The best box, proven"""
    for name in ("diabetes", "credit-g", "adult"):
        yield f"box {name}", None, partial(measure_box, name)


def find_other_optima(seed):
    """The best value set, and the best conjunction from six methods alone, proven"""
    for name in CATEGORICAL_TABLES:
        yield f"value-set {name}", None, partial(measure_proof, name, "value-set")
    for name in CATEGORICAL_TABLES[:4]:
        yield f"six methods {name}", None, partial(measure_proof, name, build_six_methods)


def prove_held_out_labels(seed):
    """Labels for a held-out third (at most 500 rows) at a slack of 1%, all proven"""
    for name, language in (
        ("vote", "conjunctive"),
        ("mushroom", "value-set"),
        ("diabetes", "interval"),
    ):
        yield (
            f"labels {name}",
            None,
            partial(measure_programs, (prepare_labels, name, language, seed)),
        )


def scale_rows(seed):
    """The best box as the rows are repeated with 2% fresh label noise"""
    for factor in (1, 10):
        yield f"adult x{factor}", None, partial(measure_scaling, "adult", "interval", factor, seed)


def fit_rule_sets(seed):
    """A rule set with penalty="auto", on two thirds of the rows"""
    for name in TWO_CLASS_TABLES:
        yield f"rule-set {name}", 2, partial(measure_rule_set, name, seed)


JOBS = {
    "conjunction": find_conjunctions,
    "box": find_boxes,
    "optima": find_other_optima,
    "labels": prove_held_out_labels,
    "scaling": scale_rows,
    "rule-set": fit_rule_sets,
}
