"""Headers and footers. A letterhead has the phone number and the VAT number, so each line is read, but only once."""

import re
from collections.abc import Iterable

from selfrag.readers.outline import Outline
from selfrag.text.clean import squeeze

# "Page 3 of 12", and what is left of it without its numbers; or "- 3 -" alone
_PAGE_NUMBER = re.compile(r"(?i)\bpage\b *(?:\d+ *(?:(?:of|/) *\d*)?|(?:of|/) *\d* *$|$)|^\W*\d{0,4} *(?:of|/)?\W*$")
_SEPARATORS = " -–—|·•,"


def add_furniture(lines: Iterable[str], outline: Outline) -> None:
    """Add the lines after the last section, each once and with no page number."""
    texts = [text for text in dict.fromkeys(map(without_page_number, lines)) if text]
    if texts:
        outline.close(1)
    for text in texts:
        outline.prose(text)


def without_page_number(line: str) -> str:
    return _PAGE_NUMBER.sub("", squeeze(line)).strip(_SEPARATORS)
