"""A result's wording, written once: the terminal prints these parts, and a page marks them up."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import field, frozen

from vsframe.data.dataset import Example
from vsframe.errors import IS_COMMAND_LINE, BudgetSpent, Unanswerable
from vsframe.language.protocol import Language
from vsframe.render.html.blocks import Table, Text
from vsframe.render.hypotheses import format_hypothesis_table
from vsframe.render.terminal import format_number, format_table
from vsframe.reports.summary import Listing

BUDGET_HINT = "Allow more with --budget SECONDS."

_PART_TITLES = {
    "status": "The version space",
    "size": "The exact size",
    "emptied_at": "The row at which the space emptied",
    "S_count": "The number of members of S",
    "G_count": "The number of members of G",
    "members": "The list of members",
    "hypothesis_count": "The number of hypotheses",
    "ranking": "The ranking of the languages",
    "best": "The best hypothesis",
    "repairs": "The smallest set of rows to remove",
}


@frozen
class Hypotheses:
    """Named sets of hypotheses. A page shows `examples` in the same columns."""

    language: Language
    listings: Mapping[str, Listing | None] = field(factory=dict)
    examples: Sequence[Example] = ()


Item = Text | Table | Hypotheses


@frozen
class Part:
    """A paragraph of the terminal's output. Only a page shows the `heading` and the `details`."""

    items: Sequence[Item]
    heading: str | None = None
    details: Sequence[Item] = ()


def format_parts(parts: Iterable[Part]) -> str:
    """Return the terminal's text, with a blank line between `parts`."""
    paragraphs = ("\n".join(filter(None, map(_format_item, part.items))) for part in parts)
    return "\n\n".join(filter(None, paragraphs))


def _format_item(item: Item) -> str:
    if isinstance(item, Text):
        return item.text
    if isinstance(item, Table):
        return format_table(
            [item.header, *item.rows] if item.header else item.rows, right=item.right
        )
    listings = {title: listing for title, listing in item.listings.items() if listing}
    groups = [(title, listing.members) for title, listing in listings.items()]
    table = format_hypothesis_table(item.language, groups)
    return "\n\n".join(filter(None, [table, "\n".join(format_truncations(listings))]))


def format_truncations(listings: Mapping[str, Listing], *, has_hint: bool = True) -> list[str]:
    """Return a sentence for each of `listings` that is incomplete."""
    hint = " Use --limit to see more." if has_hint else ""
    return [
        f"{title}: showing {len(listing.members):,} of {format_total(listing)}.{hint}"
        for title, listing in listings.items()
        if not listing.is_complete
    ]


def format_total(listing: Listing) -> str:
    return "many" if listing.total is None else format_number(listing.total)


def format_budget_hint() -> str:
    """Return the sentence to append to the news of a timeout. In Python there is none."""
    return f" {BUDGET_HINT}" if IS_COMMAND_LINE.get() else ""


def format_omission(part: str, error: Unanswerable) -> str:
    """Say that `part`, a key of a report's `omitted` or a title, is missing because of `error`."""
    hint = format_budget_hint() if isinstance(error, BudgetSpent) else ""
    title = _PART_TITLES.get(part) or (part if part[0].isupper() else f"The {part}")
    return f"{title} is left out. {error}{hint}"


def make_omission_notes(omitted: Mapping[str, Unanswerable]) -> list[Text]:
    return [Text(format_omission(part, error), "note") for part, error in omitted.items()]
