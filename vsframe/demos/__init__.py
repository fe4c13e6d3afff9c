"""The classic results, computed on each run.

A demo is a module. Its docstring explains the result, the rest is a script that uses only the
public interface, and its `run(seed)` yields findings.
"""

import ast
import inspect
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from attrs import frozen

from vsframe.errors import BadInput, did_you_mean, some_of
from vsframe.runtime.progress import track_task

DEMO_NAMES = ("no-bias", "overfitting", "halving", "greedy", "noise", "explosion")

Finding = tuple[str, list[dict[str, Any]]]
"""A title, and the rows of a table."""

Findings = Iterator[Finding]


@frozen
class Demo:
    """A demo's texts. `script` is its module's source, without the docstring."""

    name: str
    title: str
    explanation: str
    script: str

    @classmethod
    def named(cls, name: str) -> "Demo":
        """Return the demo called `name`, one of `DEMO_NAMES`."""
        if name not in DEMO_NAMES:
            raise BadInput(
                f"There is no demo {name!r}.{did_you_mean(name, DEMO_NAMES)}"
                f" Try {some_of(DEMO_NAMES)}."
            )
        source = inspect.getsource(_import_demo_module(name))
        tree = ast.parse(source)
        title, _, explanation = (ast.get_docstring(tree) or "").partition("\n\n")
        script = "\n".join(source.splitlines()[tree.body[0].end_lineno :])
        return cls(name, title, explanation, script.strip())

    def run(self, seed: int = 0) -> list[Finding]:
        """Run the script with this random `seed`, and return its tables."""
        with track_task(f"Running {self.name}"):
            return list(_import_demo_module(self.name).run(seed))


def _import_demo_module(name: str) -> Any:
    return import_module(f"vsframe.demos.{name.replace('-', '_')}")
