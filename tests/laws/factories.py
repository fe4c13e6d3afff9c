"""Shortcuts for running laws in tests."""

from vsframe import laws
from vsframe.laws.runner import LawRunner

LAWS_BY_NAME = {law.name: law for law in laws.LAWS}


def build_runner(language, seed=0):
    """Use the minimum effort that `vsframe check` gives a schema."""
    return LawRunner(language, seed, schema_count=len(laws.SCHEMAS))


def run_law(language, name):
    return build_runner(language).run_law(LAWS_BY_NAME[name])


def find_first_failure(language, seed=0):
    runner = build_runner(language, seed)
    results = (runner.run_law(law, shrink=False) for law in laws.LAWS)
    return next((result.failure for result in results if result.failure), None)
