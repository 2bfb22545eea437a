"""`read`: a file or a section, in order."""

from selfrag.errors import FailedReading
from selfrag.plan import ReadReading
from selfrag.reading.outcome import Outcome, as_many_as_fit
from selfrag.records import MOST_READ, short_source
from selfrag.roles import Library
from selfrag.text.clean import count


def read(reading: ReadReading, library: Library, room: int | None) -> Outcome:
    section = reading.get("section")
    excerpt = library.read(reading["source"], section, MOST_READ)
    if excerpt is None:
        raise FailedReading("no one file has that name, or it has no such section")
    passages = as_many_as_fit(excerpt.passages, room)
    file = short_source(passages[0])
    whole = f"a section of {file}" if section else file
    if len(passages) == excerpt.total:
        return Outcome(passages, f"All of {whole} was read: {count(excerpt.total, 'passage')}.")
    gap = f"Only the first {len(passages)} of {excerpt.total} passages of {whole} were read."
    return Outcome(passages, gap, [gap])
