"""What a page is made of. Every string in a block is text, and the template escapes it."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

from attrs import frozen

from vsframe.errors import MissingDependency, Unanswerable
from vsframe.render.figures.picture import Picture


@frozen
class Heading:
    text: str


@frozen
class Text:
    """A paragraph. A note is an aside, such as what was left out; `fixed` keeps its columns."""

    text: str
    kind: Literal["plain", "lead", "note", "fixed"] = "plain"


@frozen
class Table:
    """The first cell of a row is its title. `right` lists the columns that align to the right.

    The `changed` columns are highlighted. With `can_stack`, a table that is wider than the screen
    wraps each row, and names each cell's column.
    """

    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    right: Collection[int] = ()
    changed: Collection[int] = ()
    can_stack: bool = False


@frozen
class Reason:
    """An `action` on a `subject`, such as a hypothesis that was removed, and its cause."""

    action: str
    subject: str
    explanation: str


@frozen
class Figure:
    picture: Picture


@frozen
class Section:
    """Blocks under a title. Outside a `Stepper` they are collapsed until the title is clicked."""

    title: str
    blocks: Sequence["Block"]


@frozen
class Stepper:
    """Sections that are shown one at a time."""

    sections: Sequence[Section]


Block = Heading | Text | Table | Reason | Figure | Section | Stepper


def make_note(text: str) -> Text:
    return Text(text, "note")


def make_figure(draw: Callable[..., Picture], *args: object) -> Block:
    """Return `draw(*args)`, or a note on why it failed: a notebook works without Graphviz."""
    try:
        return Figure(draw(*args))
    except (MissingDependency, Unanswerable) as error:
        return make_note(f"A picture is left out. {error}")
