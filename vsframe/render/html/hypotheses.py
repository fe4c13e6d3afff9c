"""Examples and hypotheses in one table, under the names of the attributes."""

from collections.abc import Collection, Iterator

from vsframe.language.capabilities import get_capabilities
from vsframe.language.description import MAX_POSITIONAL_ATTRIBUTES, describe_instance_readably
from vsframe.language.notation import describe_instance, quote
from vsframe.render.document import Hypotheses, format_truncations
from vsframe.render.html.blocks import Block, Table, make_note
from vsframe.render.hypotheses import format_hypothesis


def build_hypothesis_blocks(
    item: Hypotheses, max_count: int, changed_attributes: Collection[int] = ()
) -> Iterator[Block]:
    """Yield the examples of `item`, and the first `max_count` hypotheses of each of its sets.

    The columns of `changed_attributes`, which are indices in the schema, are highlighted.
    """
    language, schema = item.language, item.language.schema
    listings = {name: each.take_first(max_count) for name, each in item.listings.items() if each}
    hypotheses = [
        ("" if index else name, h)
        for name, listing in listings.items()
        for index, h in enumerate(listing.members)
    ]
    examples = [(f"Row\xa0{e.row}\xa0({'+' if e.label else '−'})", e.x) for e in item.examples]
    cells, is_narrow = get_capabilities(language).cells, len(schema) <= MAX_POSITIONAL_ATTRIBUTES
    if is_narrow and (cells or not hypotheses):
        rows = [[title, *("?" if v is None else quote(v) for v in x)] for title, x in examples]
        rows += [[title, *cells(h)] for title, h in hypotheses if cells]
        changed = [index + 1 for index in changed_attributes]
        table = Table(["", *schema.names], rows, changed=changed, can_stack=True)
    else:
        rows = [[title, describe_instance_readably(schema, x)] for title, x in examples]
        rows += [[title, format_hypothesis(language, h)] for title, h in hypotheses]
        table = Table(["", describe_instance(schema.names)] if examples and is_narrow else [], rows)
    if rows:
        yield table
    yield from map(make_note, format_truncations(listings, has_hint=False))
