"""The laws as pytest tests."""

import warnings

from attrs import frozen

from vsframe.errors import some_of
from vsframe.laws.law import Law
from vsframe.laws.report import Status, find_warning
from vsframe.laws.runner import LawRunner


@frozen(repr=False)
class LawTest:
    """One law, on each language or schema that the decorator was given."""

    law: Law
    runs: list[LawRunner]

    def check(self) -> None:
        """Fail with the counterexample, or skip if the law was not exercised."""
        import pytest

        results = []
        for runner in self.runs:
            results.append(result := runner.run_law(self.law))
            if failure := result.failure:
                __tracebackhide__ = True
                name, schema = type(runner.language.wrapped).__name__, runner.language.schema
                context = f"This is {name} on the attributes {some_of(schema.names)}."
                raise AssertionError(f"{failure}\n  {context}") from failure.error
        if warning := find_warning(results):
            warnings.warn(f"{self.law.name} was never exercised. {warning}", stacklevel=2)
        if not any(result.status is Status.PASSED for result in results):
            pytest.skip(f"{results[0].status.value}: {results[0].reason}")

    def __repr__(self) -> str:
        return repr(self.law)
