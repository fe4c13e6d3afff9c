"""The ways to learn. Each takes a dataset, a language, and that language's options.

A language is an installed name, an expression, "FILE.py:Class", or a callable that takes the
schema.
"""

from collections.abc import Iterator
from os import PathLike
from typing import Any

from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.find_s import FindS, run_find_s
from vsframe.algorithms.list_then_eliminate import run_list_then_eliminate
from vsframe.algorithms.trace import Step, Trace, iter_trace_steps
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Schema
from vsframe.errors import PluginError, TooLarge, format_option
from vsframe.language.spec import LanguageChoice, inherit_options, resolve_language
from vsframe.runtime.timeout import DEFAULT_TIMEOUT_SECONDS, use_timeout
from vsframe.solvers.dispatch import select_solver
from vsframe.solvers.limits import MAX_LISTED
from vsframe.space.best_fit import BestFit, search_best
from vsframe.space.error_bound import Penalty, create_error_bound, validate_penalty
from vsframe.space.problem import create_problem
from vsframe.space.tolerant import TolerantSpace
from vsframe.space.version_space import VersionSpace

DEFAULT_LANGUAGE = "conjunctive"
"""The plugin that is used when none is named."""


def learn(
    data: Dataset | Schema,
    language: LanguageChoice = DEFAULT_LANGUAGE,
    *,
    tolerate: int = 0,
    slack: float | None = None,
    penalty: Penalty = 0,
    timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    **options: Any,
) -> VersionSpace:
    """Return the version space of `data` in `language`, which is built with `options`.

    A schema alone gives the space of no examples. Two arguments give a `TolerantSpace` instead:
    `tolerate=K` keeps every hypothesis with an objective of at most K, and `slack` keeps those
    within that much of the least objective (a float is a share of the rows). `penalty` and
    `timeout` are as in `find_best`.
    """
    error_bound, penalty = create_error_bound(tolerate, slack), validate_penalty(penalty)
    with use_timeout(timeout):
        problem = create_problem(data, resolve_language(language, options))
    space_class = TolerantSpace if error_bound else VersionSpace
    space = space_class(problem.spec, problem.data, error_bound, penalty, timeout)
    object.__setattr__(space, "_problem", problem)  # so that the language is built once
    return space


def find_best(
    data: Dataset,
    language: LanguageChoice = DEFAULT_LANGUAGE,
    *,
    penalty: Penalty = 0,
    timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    **options: Any,
) -> BestFit:
    """Return the hypothesis with the least objective on `data`, in `language` with `options`.

    The objective is the weighted errors plus `penalty` times the complexity, and `penalty="auto"`
    chooses one from the rows. After `timeout` seconds the result is the best so far, with a lower
    bound; `None` is no limit. Ties go to the simplest hypothesis.
    """
    with use_timeout(timeout):
        problem = create_problem(data, resolve_language(language, options))
        return search_best(problem, validate_penalty(penalty))


def find_s(data: Dataset, language: LanguageChoice = DEFAULT_LANGUAGE, **options: Any) -> FindS:
    """Run Find-S on `data` in `language`, which is built with `options`."""
    problem = create_problem(data, resolve_language(language, options))
    return run_find_s(problem.language, problem.evidence)


def list_then_eliminate(
    data: Dataset, language: LanguageChoice = DEFAULT_LANGUAGE, **options: Any
) -> Boundary[Any]:
    """List every hypothesis of `language` with `options`, and return those that fit `data`."""
    problem = create_problem(data, resolve_language(language, options))
    unconstrained = select_solver(problem.language, problem.data.take([]))
    if unconstrained.log2_size > 64 or unconstrained.size > MAX_LISTED:
        raise TooLarge(
            f"List-Then-Eliminate starts from every hypothesis, and there are over {MAX_LISTED:,}."
            " Candidate Elimination finds the same space without listing it."
        )
    return run_list_then_eliminate(problem.language, unconstrained.members(), problem.evidence)


def trace(data: Dataset, language: LanguageChoice = DEFAULT_LANGUAGE, **options: Any) -> Trace:
    """Return S and G after each row of `data`, in `language` built with `options`, with reasons."""
    space = learn(data, resolve_language(language, options))
    start, *steps = iter_space_trace(space)
    return Trace(space.language, start, tuple(steps))


def iter_space_trace(space: VersionSpace) -> Iterator[Step]:
    """Yield the steps of the trace of `space`, each as soon as it is known."""
    language, data = space.language, space.solution.data
    return iter_trace_steps(
        language, data, lambda n: select_solver(language, data.take(slice(n))).size
    )


def load(
    path: str | PathLike[str], language: LanguageChoice | None = None, **options: Any
) -> VersionSpace:
    """Return the space saved at `path`. Its language must be installed, or be given as `language`.

    `options` override the saved ones: the language's, and `tolerate`, `slack`, `penalty` and
    `timeout` as in `learn`.
    """
    from vsframe.space.serialization import load_space

    saved = load_space(path)
    settings = dict(saved.settings)
    if "tolerate" in options or "slack" in options:  # either replaces the saved bound
        settings |= {"tolerate": 0, "slack": None}
    settings |= {
        k: options.pop(k) for k in ("tolerate", "slack", "penalty", "timeout") if k in options
    }
    if language is None:
        try:
            language = resolve_language(saved.language, saved.options | options, loads_files=False)
        except PluginError:
            raise PluginError(
                f"{path} was learned with the language {saved.language!r}, which is not installed."
                f" Install it, or give {format_option('language', 'FILE.py:Class')}."
            ) from None
    else:  # the saved options belong to the saved language, wherever its file now is
        language = inherit_options(
            resolve_language(language, options), saved.language, saved.options
        )
    return learn(saved.data, language, **settings)
