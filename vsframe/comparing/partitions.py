"""Learning a table that comes in parts: each part's space by itself, and then `&`."""

from collections.abc import Hashable, Iterable
from functools import reduce
from operator import and_
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from vsframe.comparing.language_learners import CandidateElimination
from vsframe.comparing.learner_spec import build_language_learner
from vsframe.data.column import group_equal_rows
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import SourceMetadata
from vsframe.errors import BadInput
from vsframe.io.read_instances import read_table_with_schema
from vsframe.io.read_table import read_table
from vsframe.language.spec import LanguageChoice
from vsframe.runtime.parallel import open_parallel
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.space.api import DEFAULT_LANGUAGE
from vsframe.space.version_space import VersionSpace


def learn_partitions(
    partitions: Iterable[Any],
    language: LanguageChoice = DEFAULT_LANGUAGE,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> VersionSpace:
    """Return the version space of all `partitions`: paths, frames, Datasets, or a Dask data frame.

    `language` carries its options, as in "k-dnf:k=3". One partition is read in this process, with
    the `reading` options of `read_table`, and the workers read the others with its schema. A worker
    returns only its distinct examples, which keep their row numbers. `jobs` and `scheduler` are as
    for `compare`; if the workers fail, this raises `WorkerFailure`.
    """
    learner = build_language_learner(language)
    if options := [name for name in ("tolerate", "slack") if name in learner.space_options]:
        raise BadInput(f"A space with {options[0]} cannot be learned in parts. Use vsframe.learn.")
    parts = _list_partitions(partitions)
    first_index, data = _read_first_readable(parts, reading)
    parts[first_index] = _deduplicate_rows(data)
    calls = [(part, learner, data.schema, data.origin, data.positive) for part in parts]
    examples: dict[int, Dataset] = {}
    with track_task("Learning the partitions"), open_parallel(jobs, scheduler) as parallel_map:
        for index, part_examples in parallel_map(_read_distinct_examples, calls):
            examples[index] = part_examples
            checkpoint(len(examples) / len(parts))
    spaces = [learner.learn_space(examples[index]) for index in range(len(parts))]
    while len(spaces) > 1:  # in pairs, so that no example is copied more than log n times
        spaces = [reduce(and_, spaces[n : n + 2]) for n in range(0, len(spaces), 2)]
    return spaces[0]


def _read_first_readable(parts: list[Any], reading: dict[str, Any]) -> tuple[int, Dataset]:
    """A part without rows, or without a positive, can be read only with another part's schema."""
    errors = []
    for index, part in enumerate(parts):
        if isinstance(part, Dataset):
            return index, part
        try:
            return index, read_table(_materialize_partition(part), **reading)
        except BadInput as error:
            errors.append(error)
    raise errors[0]


def _list_partitions(partitions: Any) -> list[Any]:
    if hasattr(partitions, "npartitions"):
        return [_DaskPartition(part) for part in partitions.partitions]
    if isinstance(partitions, str | PathLike | Dataset) or hasattr(partitions, "shape"):
        raise BadInput(
            f"partitions must be a list or a Dask data frame; got {type(partitions).__name__}."
            " For one table, use learn."
        )
    parts = [Path(p).absolute() if isinstance(p, str | PathLike) else p for p in partitions]
    if not parts:
        raise BadInput("partitions is empty. Give at least one.")
    return parts


class _DaskPartition:
    """One partition of a Dask data frame, computed in the process that reads it."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame


def _materialize_partition(part: Any) -> Any:
    return part.frame.compute(scheduler="synchronous") if isinstance(part, _DaskPartition) else part


def _read_distinct_examples(
    part: Any,
    learner: CandidateElimination,
    schema: Schema,
    origin: SourceMetadata,
    positive: Hashable,
) -> Dataset:
    if not isinstance(part, Dataset):
        part = read_table_with_schema(_materialize_partition(part), schema, origin, positive)
    return learner.learn_space(_deduplicate_rows(part)).data


def _deduplicate_rows(data: Dataset) -> Dataset:
    """Keep the first row of each example, and the last row, whose number `&` continues from."""
    codes = [column.codes + 1 for column in data.instances.columns]
    _, group = group_equal_rows([*codes, data.is_positive()], len(data))
    first_rows = np.unique(group, return_index=True)[1]
    return data.take(np.union1d(first_rows, np.arange(len(data))[-1:]))
