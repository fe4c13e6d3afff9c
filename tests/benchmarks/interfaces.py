"""Time every command and estimator on generated tables, each in a new process.

python tests/benchmarks/interfaces.py [--rows 100 100000] [--only TEXT] [--seed N]

It uses the vsframe that its interpreter has installed, so it can measure a wheel.
"""

import argparse
import os
import random
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

TIMEOUT_SECONDS = 200
NEW_ROW_COUNT = 200
CATEGORIES = {"plan": 4, "region": 9, "device": 3, "channel": 5, "trial": 2, "language": 12}
COMMANDS = [
    "learn clean.csv --language interval",
    "learn categories.csv",
    "learn categories.csv --method find-s",
    "learn categories.csv --language k-dnf",
    "learn noisy.csv",
    "learn noisy.csv --language rule",
    "learn noisy.csv --language rule --html report.html",
    "learn noisy.csv --language rule-set --penalty auto",
    "learn noisy.csv --language decision-tree",
    "learn noisy.csv --language disjunctive",
    "learn noisy.csv --language interval --slack 1%",
    "classify clean.csv new.csv --language interval",
    "classify categories.csv categories.csv --csv",
    "classify noisy.csv new.csv --language interval --slack 1%",
    "explain clean.csv new.csv --language interval",
    "explain noisy.csv",
    "ask clean.csv --language interval",
    "ask noisy.csv --language interval --slack 1% --pool new.csv --count 5",
    "teach categories.csv --hypothesis '<v0, ?, v1, ?, ?, ?>'",
    "tree noisy.csv",
    "tree noisy.csv --method optimal",
    "compare noisy.csv",
    "check rule --schema noisy.csv",
]
ESTIMATORS = [
    ("TreeClassifier()", "noisy.csv", "predict"),
    ("BestFitClassifier()", "noisy.csv", "predict"),
    ("BestFitClassifier('rule-set')", "noisy.csv", "predict"),
    ("VersionSpaceClassifier()", "categories.csv", "predict"),
    ("VersionSpaceClassifier('interval')", "clean.csv", "predict_unanimous"),
]
ESTIMATOR_SCRIPT = """
import pandas as pd
from vsframe.sklearn import *
X = pd.read_csv("{1}")
y = X.pop("label")
{0}.fit(X, y).{2}(X)
"""


def write_tables(directory, row_count, seed):
    """The noisy table has 3% wrong labels, and 1% missing cells in two columns."""
    import numpy as np  # only in a child process, since peak memory includes the parent's
    import pandas as pd

    rng, count = np.random.default_rng(seed), row_count + NEW_ROW_COUNT
    categories = pd.DataFrame(
        {
            name: [f"v{v}" for v in rng.integers(size, size=count)]
            for name, size in CATEGORIES.items()
        }
    )
    table = categories.assign(
        age=rng.integers(18, 90, count),
        income=rng.lognormal(10, 0.6, count).round(2),
        visits=rng.poisson(6, count),
        score=rng.normal(size=count).round(3),
    )
    label = (table.age >= 35) & (table.income < 45_000) & (table.trial == "v1")
    noisy = table.assign(label=label ^ (rng.random(count) < 0.03))
    for name in "region", "score":
        noisy[name] = noisy[name].mask(rng.random(count) < 0.01)
    tables = {
        "clean": table.assign(label=label),
        "noisy": noisy,
        "categories": categories.assign(label=(table.plan == "v0") & (table.device == "v1")),
    }
    for name, frame in tables.items():
        frame[:row_count].to_csv(directory / f"{name}.csv", index=False)
    table[row_count:].to_csv(directory / "new.csv", index=False)


def measure_process(arguments, directory):
    """Return the elapsed time and the peak memory of the main process, or its error."""
    with tempfile.TemporaryFile() as stderr:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=directory, stdout=subprocess.DEVNULL, stderr=stderr
        )
        (timer := threading.Timer(TIMEOUT_SECONDS, process.kill)).start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
        stderr.seek(0)
        error = f" failed: {stderr.read().decode().splitlines()[-1:]}" if status else ""
    return f"{time.perf_counter() - start_time:6.1f} s {usage.ru_maxrss // 1024:5} MB{error}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 100_000])
    parser.add_argument("--only", default="", help="run the jobs whose names contain this")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    jobs = {command: ["-m", "vsframe", *shlex.split(command)] for command in COMMANDS}
    jobs |= {f"{job[0]}.{job[2]}": ["-c", ESTIMATOR_SCRIPT.format(*job)] for job in ESTIMATORS}
    for row_count in options.rows:
        print(f"{row_count:,} rows, seed {options.seed}", flush=True)
        with tempfile.TemporaryDirectory() as directory:
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_tables, Path(directory), row_count, options.seed).result()
            for name in (name for name in jobs if options.only in name):
                print(f"  {name:72}{measure_process(jobs[name], directory)}", flush=True)


if __name__ == "__main__":
    main()
