"""A language together with its examples, which a version space and a best fit both start from."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances, Row
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.language.capabilities import get_capabilities
from vsframe.language.incomplete import check_completion_counts
from vsframe.language.protocol import Language
from vsframe.language.spec import LanguageSpec
from vsframe.runtime.timeout import checkpoint
from vsframe.space import schema_extension

Rows = Iterable[Row] | Instances | Dataset
"""Instances: rows, or a data frame, whose columns are matched by name."""


@frozen(eq=False)
class Problem:
    spec: LanguageSpec
    data: Dataset

    @cached_property
    def evidence_mask(self) -> Array:
        """The rows that count: those with a weight and, under `missing="drop"`, every value."""
        data = self.data
        mask = np.ones(len(data), bool) if data.weights is None else data.weights > 0
        return mask & data.instances.is_complete() if data.origin.missing == "drop" else mask

    @cached_property
    def evidence(self) -> Dataset:
        return self.data if self.evidence_mask.all() else self.data.take(self.evidence_mask)

    @cached_property
    def unbound_language(self) -> Language:
        return self.spec.build(self.data.schema)

    @cached_property
    def language(self) -> Language:
        language = self.unbound_language
        for viewed, column in zip(language.schema, self.data.instances.columns, strict=True):
            schema_extension.check_usable(viewed, column)
        if bind_examples := get_capabilities(language).bind_examples:
            language = bind_examples(self.evidence)
        check_completion_counts(language, self.evidence)
        return language

    def encode_instances(self, xs: Rows) -> Instances:
        """Return `xs` in the order of the attributes, reading a table as `data` was read."""
        if isinstance(xs, Dataset) or (not isinstance(xs, Instances) and hasattr(xs, "shape")):
            from vsframe.io.read_instances import read_instances

            return read_instances(xs, self.data.schema, self.data.origin)
        return Instances.of(xs, self.data.schema)

    def widen_data(self, data: Dataset) -> Dataset:
        """Check `data`, whose schema is this one's or wider, and update its placeholders."""
        schema_extension.check_order_kept(self.unbound_language, data.schema)
        for viewed, column in zip(
            self.unbound_language.schema, data.instances.columns, strict=True
        ):
            if schema_extension.is_number_line(viewed):
                schema_extension.check_usable(viewed, column)
        return evolve(
            data, instances=schema_extension.replace_placeholders(data.schema, data.instances)
        )

    def group_by_schema(
        self, instances: Instances, is_anchored: bool
    ) -> Iterator[tuple[Array, Dataset | None, Instances]]:
        """Yield row indices, the examples over the wider schema if they need one, and the rows."""
        groups = schema_extension.group_by_schema(
            self.language, self.evidence, instances, is_anchored
        )
        for rows, wider, part in groups:
            checkpoint()
            yield (
                rows,
                None if wider is None else self.widen_data(evolve(self.data, schema=wider)),
                part,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Send only the examples to another process, and nothing computed from them."""
        return type(self), (self.spec, self.data)


def create_problem(data: Dataset | Schema, spec: LanguageSpec) -> Problem:
    """Return the problem of `data` in the language of `spec`, or raise if it is invalid."""
    if isinstance(data, Schema):
        data = Dataset.from_rows([], [], data)
    if not isinstance(data, Dataset):
        raise BadInput(
            f"data must be a Dataset or a Schema, got {type(data).__name__}. Make one with"
            " read_table or Dataset.from_rows."
        )
    data.is_positive()  # raises if no label is the concept
    problem = Problem(spec, data)
    if (restored := data.restore_text(problem.unbound_language.schema)) is not data:
        problem = Problem(spec, restored)
    _ = problem.language
    return problem
