"""Run the benchmarks: python -m tests.benchmarks [JOB ...] [--only NAME ...]"""

import argparse
import random

from tests.benchmarks import best_fit, optimal_trees, spaces, trees
from tests.benchmarks.measure import format_row

JOBS = spaces.JOBS | best_fit.JOBS | optimal_trees.JOBS
JOB_NAMES = [*JOBS, "trees"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOB_NAMES))
parser.add_argument(
    "--only",
    nargs="+",
    metavar="NAME",
    help="run the rows whose names start with one of these, such as SDTH or 'TH(500)'; not trees",
)
parser.add_argument("--list", action="store_true", help="print the rows' names without running")
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
parser.add_argument("--rows", type=int, default=200_000, help="for trees; default: %(default)s")
arguments = parser.parse_args()
if unknown_jobs := set(arguments.jobs) - set(JOB_NAMES):
    parser.error(f"no such job: {', '.join(unknown_jobs)}")
jobs = [job for name, job in JOBS.items() if name in (arguments.jobs or JOB_NAMES)]
prefixes = tuple(arguments.only or [""])
if arguments.only:
    row_names = [name for job in jobs for name, _, _ in job(arguments.seed)]
    if unmatched := [p for p in prefixes if not any(name.startswith(p) for name in row_names)]:
        parser.error(f"no row's name starts with {unmatched[0]!r}; --list prints the names")

print(f"Seed {arguments.seed}")
for job in jobs:
    rows = (row for row in job(arguments.seed) if row[0].startswith(prefixes))
    for index, (name, target_ratio, measure_row) in enumerate(rows):
        if index == 0:
            print(job.__doc__, flush=True)
        line = f"  {name}" if arguments.list else format_row(name, target_ratio, measure_row())
        print(line, flush=True)
if not arguments.list and "trees" in (arguments.jobs or ([] if arguments.only else JOB_NAMES)):
    trees.main(arguments.seed, arguments.rows)
