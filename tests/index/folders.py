"""Small folders and indexes, in the test's own working folder."""

from pathlib import Path

from selfrag import Index
from tests.fakes import WordEmbeddings


def opened(**options):
    return Index("index", embeddings=WordEmbeddings(), **options)


def write(name, text=None):
    """A file whose text is its name."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(name if text is None else text)
    return Path(name)


def texts(index, within=None, **wanted):
    return sorted(each["text"] for each in index.search("any", 100, search_kwargs={"filter": wanted, "in": within}))
