"""Keep an index in step with a wiki, through a langchain-community loader. Pages that were deleted there go too.

    pip install '.[community]'
    python examples/wiki_sync.py path/to/vault

This reads an Obsidian vault. Any loader that gives each page a lasting `source` will do in its place, such as
`ConfluenceLoader(url=..., space_key=...)`.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path

from langchain_community.document_loaders import ObsidianLoader

from selfrag import Index, InputError


def sync(index, pages, ledger):
    """`ledger` is a file that lists the sources of the last run, so that the rest of the index is left alone."""
    pages = list(pages)  # if the wiki fails halfway, nothing has changed yet
    if not pages:
        raise SystemExit("The wiki gave no pages, so nothing was changed; check that it can be reached.")
    earlier = set(json.loads(ledger.read_text())) if ledger.exists() else set()
    current = {page.metadata["source"] for page in pages}
    ledger.write_text(json.dumps(sorted(earlier | current)))  # first, so that a run that is killed loses track of none
    report = index.add_documents(pages, replace="source")  # only text that is new is embedded
    for source in earlier - current:
        with suppress(InputError):  # it has gone already
            index.remove(filter={"source": source})
    ledger.write_text(json.dumps(sorted(current)))
    print(f"{len(current)} pages, {report.embedded} passages embedded, {len(earlier - current)} pages deleted")


def notes(vault):
    for note in ObsidianLoader(str(vault), collect_metadata=True).lazy_load():
        note.metadata = {"source": note.metadata["path"]}  # its own `source` is the bare name, which two may share
        yield note


if __name__ == "__main__":
    sync(Index(), notes(Path(sys.argv[1]).resolve()), Path("wiki-pages.json"))
