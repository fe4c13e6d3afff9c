"""Document parts as the blocks of a page."""

from collections.abc import Iterable, Iterator

from vsframe.render.document import Hypotheses, Part
from vsframe.render.html.blocks import Block, Heading
from vsframe.render.html.hypotheses import build_hypothesis_blocks

_MAX_LISTED = 100


def build_document_blocks(parts: Iterable[Part]) -> Iterator[Block]:
    for part in parts:
        if part.heading:
            yield Heading(part.heading)
        for item in (*part.items, *part.details):
            if isinstance(item, Hypotheses):
                yield from build_hypothesis_blocks(item, _MAX_LISTED)
            else:
                yield item
