"""`read`: a file or a section, in order."""

from selfrag.records import Passage, short_source
from selfrag.roles import Inquiry, Library, ReadReading
from selfrag.waiting import off_the_loop


async def read(reading: ReadReading, inquiry: Inquiry, library: Library | None) -> list[Passage]:
    """Nothing if the retriever is no index, or if the names fit no file or several. A cut is noted for the user."""
    if library is None:
        return []
    section = reading.get("section")
    excerpt = await off_the_loop(library.read, reading["source"], section)
    if excerpt is None:
        return []
    taken = len(excerpt.passages)
    if taken < excerpt.total:
        file = short_source(excerpt.passages[0])
        whole = f"a section of {file}" if section else file
        inquiry.notes.append(f"Only the first {taken} of {excerpt.total} passages of {whole} were read.")
    return excerpt.passages
