"""Concept learning with version spaces over pluggable hypothesis languages.

This file is the public surface. `vsframe.laws`, `vsframe.trees`, `vsframe.sklearn`,
`vsframe.plot` and `vsframe.comparing` (with `compare`, `compare_targets` and `learn_partitions`)
are imported when they are first used.
"""

from importlib import import_module
from typing import Any

from vsframe.active.queries import Query
from vsframe.active.teaching_set import teaching_set
from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.verdict import Estimate, Verdict
from vsframe.data.attributes import (
    AnythingBut,
    Attribute,
    Categorical,
    Date,
    DateTime,
    Integer,
    Numeric,
    Opaque,
    Real,
    Temporal,
    Text,
    Time,
)
from vsframe.data.dataset import Dataset, Example
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance, Schema
from vsframe.errors import (
    BadInput,
    BudgetSpent,
    EmptySpace,
    MissingDependency,
    PluginError,
    TooLarge,
    Unanswerable,
    Unlistable,
    UnprovenWarning,
    VsframeError,
    format_option,
)
from vsframe.explain.conflicts import Conflict
from vsframe.explain.proofs import Disagreement, Proof
from vsframe.explain.verifier import verify
from vsframe.io.read_instances import read_instances
from vsframe.io.read_table import read_table
from vsframe.io.schema_file import read_schema
from vsframe.language import notation
from vsframe.language.capabilities import Capabilities, get_capabilities
from vsframe.language.chains import Chain
from vsframe.language.description import describe_by_name
from vsframe.language.enumerated import EnumeratedLanguage
from vsframe.language.factor import ANY, EMPTY, Factor, listed_values
from vsframe.language.factor_product import create_factor
from vsframe.language.finite_factor import FiniteFactor
from vsframe.language.hooks import hookimpl
from vsframe.language.incomplete import fits_row
from vsframe.language.levels import LevelEncoding
from vsframe.language.product import ProductLanguage
from vsframe.language.protocol import HypothesisLanguage, Relation, describe, relation
from vsframe.language.union import UnionLanguage
from vsframe.reports.diagnosis import languages_that_fit
from vsframe.runtime import bitset, jit
from vsframe.runtime.display import MediaType, register_renderer
from vsframe.runtime.progress import track_task
from vsframe.runtime.sat import SatSolver
from vsframe.runtime.threads import get_thread_count, map_in_threads
from vsframe.runtime.timeout import budget, checkpoint, is_counting_steps
from vsframe.solvers.base import Solver
from vsframe.solvers.best_fit.alternatives import Alternatives
from vsframe.solvers.best_fit.search import FitSearch, Goal
from vsframe.solvers.bounded import BoundedErrorSolver
from vsframe.solvers.chains.solver import Chained
from vsframe.solvers.generic import Solution
from vsframe.space.api import find_best, find_s, learn, list_then_eliminate, load, trace
from vsframe.space.best_fit import BestFit, Margins, Suspect
from vsframe.space.session import teach
from vsframe.space.tolerant import TolerantSpace
from vsframe.space.version_space import VersionSpace

__all__ = [  # noqa: RUF022 (grouped by use)
    # Data
    "Schema", "Attribute", "Categorical", "Numeric", "Integer", "Real", "Opaque", "AnythingBut",
    "Dataset", "Example", "Instance", "Instances", "read_table", "read_instances", "read_schema",
    "Temporal", "Date", "DateTime", "Time", "Text",
    # Best fit
    "find_best", "BestFit", "Margins", "Suspect", "describe_by_name", "fits_row",
    # Learning
    "learn", "find_s", "list_then_eliminate", "trace", "load", "budget",
    "VersionSpace", "Boundary", "Verdict", "Estimate", "describe", "relation", "Relation",
    # Reasoning
    "teach", "teaching_set", "verify", "languages_that_fit",
    "Query", "Proof", "Disagreement", "Conflict", "TolerantSpace",
    # Writing a language
    "HypothesisLanguage", "hookimpl", "ProductLanguage", "Factor", "ANY", "EMPTY", "Chain",
    "EnumeratedLanguage", "Solution", "Chained", "listed_values", "notation", "checkpoint",
    "UnionLanguage", "FiniteFactor", "LevelEncoding", "create_factor", "FitSearch", "Goal",
    "Solver", "BoundedErrorSolver", "Alternatives", "Capabilities", "get_capabilities",
    "jit", "track_task", "map_in_threads", "get_thread_count", "is_counting_steps", "format_option",
    "SatSolver", "bitset",
    # Errors
    "UnprovenWarning",
    "VsframeError", "BadInput", "PluginError", "MissingDependency", "Unanswerable", "EmptySpace",
    "Unlistable", "TooLarge", "BudgetSpent",
]  # fmt: skip


def _render_result(result: object, media_type: MediaType) -> str:
    from vsframe.render.notebook import format_result  # the renderers are slow to import

    return format_result(result, media_type)


register_renderer(_render_result)


def __getattr__(name: str) -> Any:
    if name in ("laws", "trees", "sklearn", "comparing", "plot"):
        return import_module(f"vsframe.{name}")
    if name == "format_proof_steps":
        return import_module("vsframe.render.explanations").format_proof_steps
    if name in ("compare", "compare_targets", "learn_partitions"):
        return getattr(import_module("vsframe.comparing"), name)
    raise AttributeError(f"module 'vsframe' has no attribute {name!r}")
