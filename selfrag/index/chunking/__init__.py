"""Pack a document's blocks into passages that fit the embedder's window and make sense alone."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from selfrag.index.chunking.packer import Packer, Tally
from selfrag.index.chunking.pieces import Draft, Heading
from selfrag.readers.blocks import Block
from selfrag.records import Chunk
from selfrag.text.pieces import Size, split_to_fit

MAX_TOKENS = 254
MAX_SECTION_CHARACTERS = 400
# All that is left of some pages: "Page 3 of 12", "- 4 -", "Table of contents".
_PAGE_FURNITURE = re.compile(r"(?i)\W*(?:(?:page|slide) )?(?:\d{1,4}(?: of \d+)?|table of contents)?\W*")
_WORD = re.compile(r"\w")


def chunk(blocks: Sequence[Block], size: Size, window: int) -> list[Chunk]:
    window = min(window, MAX_TOKENS)
    size = lru_cache(maxsize=1024)(size)
    tally = Tally(Counter(block.whole for block in blocks if block.is_counted))
    drafts: list[Draft] = []
    for (headings, page, metadata), group in groupby(blocks, key=lambda each: (each.section, each.page, each.metadata)):
        # A paragraph styled as a heading: its section keeps the start, and the text all of it.
        overlong = [Block("prose", each, headings, page) for each in headings if len(each) > MAX_SECTION_CHARACTERS]
        held = [*overlong, *group]
        if drafts and drafts[-1].metadata == metadata and _add_bare_headings(drafts[-1], held, size, window):
            continue
        label = _label(headings, size, window // 4)
        for pieces, part in Packer(size, window - size(label), tally).pack(held):
            draft = Draft(pieces, part, label, _section(headings), page, metadata)
            if part or _has_content(draft):
                drafts.append(draft)
    return [draft.chunk() for draft in _without_repeats(drafts)]


def _section(headings: Sequence[str]) -> str:
    return " > ".join(heading[:MAX_SECTION_CHARACTERS] for heading in headings)


def _label(headings: Sequence[str], size: Size, limit: int) -> str:
    """As much of the heading path as fits, from its most specific end."""
    while len(headings) > 1 and size(" > ".join(headings)) > limit:
        headings = headings[1:]
    return next(iter(split_to_fit(" > ".join(headings), size, limit)), "")


def _add_bare_headings(last: Draft, blocks: Sequence[Block], size: Size, window: int) -> bool:
    """Add short headings with nothing under them to the passage before, and say whether they were such and fitted.

    Alone, "See also" would be found often and say nothing.
    """
    if not all(block.kind == "heading" and len(block.text.split()) < 3 for block in blocks):
        return False
    above, page = blocks[0].section, blocks[0].page
    said = last.section.split(" > ")
    paths = [above[: depth + 1] for depth, name in enumerate(above) if name not in said]
    paths += [(*above, block.text) for block in blocks]
    headings = [Heading(f"# {path[-1]}", page, _section(path)) for path in paths]
    if size("\n\n".join([last.embedded, *(heading.text for heading in headings)])) > window:
        return False
    last.pieces += headings
    return True


def _has_content(draft: Draft) -> bool:
    """A bare number is content where there are no pages, as under the heading "Port"."""
    text = draft.text
    if draft.page:
        return not _PAGE_FURNITURE.fullmatch(text)
    return bool(_WORD.search(text))


def _without_repeats(drafts: Sequence[Draft]) -> list[Draft]:
    first: dict[str, Draft] = {}
    for draft in drafts:
        first.setdefault(repr((draft.text, draft.section, draft.page, draft.part, draft.metadata)), draft)
    return list(first.values())
