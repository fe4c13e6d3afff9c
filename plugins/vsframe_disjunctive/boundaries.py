"""S and G with incomplete rows: the minimal sets of witnesses for the open rows of one label."""

import math
from collections.abc import Iterator
from itertools import chain, islice, product

import vsframe
from vsframe import Instance, TooLarge
from vsframe_disjunctive.evidence import Evidence, OpenRow
from vsframe_disjunctive.rows import OverlapIndex

MAX_BOUNDARY_SIZE = 10_000
_MAX_BOUNDARY_INSTANCES = 10_000_000


def list_minimal_sets(evidence: Evidence, label: bool) -> list[list[Instance]]:
    """Return the minimal sets of instances with `label` that satisfy the consistent `evidence`."""
    fixed = list(evidence.complete[label])
    max_set_size = len(fixed) + len(evidence.open_rows)
    limit = max(1, min(MAX_BOUNDARY_SIZE, _MAX_BOUNDARY_INSTANCES // (max_set_size or 1)))
    # An opposite row matters only if witnesses for this label could take all its completions.
    rows = [
        row
        for row in evidence.open_rows
        if row.label == label or evidence.count_surplus_completions(row) <= 0
    ]
    choices, remaining = [], limit
    for group in sorted(evidence.group_rows(rows), key=len):
        choices.append(list(islice(_iter_witness_sets(evidence, group, label), remaining + 1)))
        if len(choices[-1]) > remaining or any(row.free_count == math.inf for row in group):
            raise TooLarge(
                f"{'S' if label else 'G'} has over {limit:,} members, since it has one for each way"
                " to complete the incomplete rows."
            )
        remaining //= len(choices[-1])
    return [[*fixed, *chain.from_iterable(chosen)] for chosen in product(*choices)]


def _iter_witness_sets(
    evidence: Evidence, rows: list[OpenRow], label: bool
) -> Iterator[tuple[Instance, ...]]:
    """Yield the minimal hitting sets of the `rows` with `label` that fill no opposite row.

    The search branches on the witness of the first row that has none, and rejects that row's
    earlier completions. A set stays minimal while each witness is the only one of some row.
    """
    index = OverlapIndex(evidence.domain, [row.x for row in rows])
    required = sum(1 << i for i, row in enumerate(rows) if row.label == label)
    opposite_rows = [(1 << i, row.free_count) for i, row in enumerate(rows) if row.label != label]
    chosen: dict[Instance, int] = {}  # each witness, with the rows of which it is a completion
    tried: list[set[Instance]] = []
    branches: list[Iterator[Instance]] = []
    while True:
        vsframe.checkpoint()
        hit = hit_twice = 0
        for mask in chosen.values():
            hit, hit_twice = hit | mask, hit_twice | (hit & mask)
        if all(mask & required & ~hit_twice for mask in chosen.values()) and all(
            sum(1 for mask in chosen.values() if mask & bit) < free_count
            for bit, free_count in opposite_rows
            if hit & bit
        ):
            if unhit := required & ~hit:
                branches.append(
                    evidence.iter_free_completions(rows[(unhit & -unhit).bit_length() - 1])
                )
                tried.append(set())
            else:
                yield tuple(chosen)
        while branches:
            if len(chosen) == len(branches):
                chosen.popitem()
            witness = next((y for y in branches[-1] if not any(y in ys for ys in tried)), None)
            if witness is not None:
                tried[-1].add(witness)
                chosen[witness] = index.find_overlapping(witness)
                break
            branches.pop()
            tried.pop()
        else:
            return
