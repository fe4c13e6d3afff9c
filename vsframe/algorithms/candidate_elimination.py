"""Candidate Elimination, to be read beside Table 2.5 of Mitchell's *Machine Learning* (1997).

What a positive example does to S, a negative one does to G with the order reversed. So that
half of the table is written once, in `update_boundary`, for either direction.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import Any

from attrs import frozen

from vsframe.data.schema import Instance
from vsframe.language.incomplete import fits_row, get_operator
from vsframe.language.protocol import Language
from vsframe.runtime.timeout import checkpoint

Hypotheses = Sequence[Any]


@frozen
class BoundaryDirection:
    """S or G, with the operator and the order that move it."""

    name: str
    trigger_label: bool  # the label of the examples that move it
    get_initial: Callable[[], Iterable[Any]]
    apply_operator: Callable[[Any, Instance], Iterable[Any]]
    is_at_or_beyond: Callable[[Any, Any], bool]  # is the first at least as far along as the second?


def get_specific_direction(language: Language) -> BoundaryDirection:
    """S starts at the bottom, and positive examples make it more general."""
    above = language.more_general_or_equal
    return BoundaryDirection("S", True, language.most_specific, get_operator(language, True), above)


def get_general_direction(language: Language) -> BoundaryDirection:
    """G starts at the top, and negative examples make it more specific."""
    above = language.more_general_or_equal
    return BoundaryDirection(
        "G", False, language.most_general, get_operator(language, False), lambda a, b: above(b, a)
    )


class Event(Enum):
    INCONSISTENT = auto()  # removed: it gets the example wrong
    ADDED = auto()
    OUT_OF_BOUNDS = auto()  # rejected: it has passed the other boundary
    REDUNDANT = auto()  # rejected: it is beyond another member of its own boundary


EventCallback = Callable[[BoundaryDirection, Event, Any, Any], None]
"""Receives the direction, the event, the hypothesis, and its parent or what makes it redundant."""


def ignore_event(direction: BoundaryDirection, event: Event, h: Any, other: Any) -> None:
    pass


def eliminate_candidates(
    language: Language,
    S: Hypotheses,
    G: Hypotheses,
    x: Instance,
    label: bool,
    on_event: EventCallback = ignore_event,
) -> tuple[Hypotheses, Hypotheses]:
    """S and G after one more training example."""
    up, down = get_specific_direction(language), get_general_direction(language)
    if label:
        # Remove from G any hypothesis inconsistent with the example.
        G = filter_consistent(language, down, G, x, label, on_event)
        # Generalize S to cover it, as far as G allows.
        S = update_boundary(language, up, S, x, G, on_event)
    else:
        # Remove from S any hypothesis inconsistent with the example.
        S = filter_consistent(language, up, S, x, label, on_event)
        # Specialize G to exclude it, as far as S allows.
        G = update_boundary(language, down, G, x, S, on_event)
    return S, G


def filter_consistent(
    language: Language,
    direction: BoundaryDirection,
    boundary: Hypotheses,
    x: Instance,
    label: bool,
    on_event: EventCallback = ignore_event,
) -> Hypotheses:
    """The members of the boundary that get the example right."""
    kept = []
    for h in boundary:
        if fits_row(language, h, x, label):
            kept.append(h)
        else:
            on_event(direction, Event.INCONSISTENT, h, None)
    return kept


def update_boundary(
    language: Language,
    direction: BoundaryDirection,
    boundary: Hypotheses,
    x: Instance,
    other: Hypotheses | None,
    on_event: EventCallback = ignore_event,
) -> Hypotheses:
    """Move a boundary past an example. The comments are for S; `other` is then G, if known."""
    # For each hypothesis s in S that is not consistent with the example, remove s from S.
    kept = filter_consistent(language, direction, boundary, x, direction.trigger_label, on_event)
    if len(kept) == len(boundary):
        return boundary
    kept_set = set(kept)
    parents = {}
    for s in (s for s in boundary if s not in kept_set):
        checkpoint()
        # Add all minimal generalizations h of s that are consistent with the example ...
        for h in direction.apply_operator(s, x):
            # ... such that some member of G is more general than h.
            if other is None or any(direction.is_at_or_beyond(g, h) for g in other):
                parents[h] = s
            else:
                on_event(direction, Event.OUT_OF_BOUNDS, h, s)
    # Remove from S any hypothesis that is more general than another hypothesis in S.
    # Only a new one can be, since S was an antichain.
    added, others = [], [*kept, *parents]
    for h, s in parents.items():
        checkpoint()
        for member in others:
            if member is not h and direction.is_at_or_beyond(h, member):
                on_event(direction, Event.REDUNDANT, h, member)
                break
        else:
            on_event(direction, Event.ADDED, h, s)
            added.append(h)
    return [*kept, *added]
