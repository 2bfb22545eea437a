"""LangChain documents, from any loader, as an outline."""

import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from selfrag.errors import InputError, UnreadableFile, one_line
from selfrag.readers.outline import Outline
from selfrag.readers.plain import read_text
from selfrag.records import document_place

if TYPE_CHECKING:
    from langchain_core.documents import Document


def outline_of(documents: Iterable["Document"]) -> Outline:
    outline = Outline()
    for document in documents:
        where = document_place(document.metadata)
        outline.close(0)
        outline.page = where["page"]
        outline.heading(0, where["section"] or "")
        read_text(document.page_content, outline)
    return outline


def community_reader(name: str) -> Callable[[Path], Outline]:
    with warnings.catch_warnings(action="ignore"):  # the package announces its sunset on import
        try:
            from langchain_community import document_loaders
        except ImportError:
            raise InputError("--loader needs langchain-community; install selfrag's `community` extra.") from None
        if name not in document_loaders.__all__:
            raise InputError(f"langchain-community has no loader {name!r}; name one for files, such as TextLoader.")
        loader = getattr(document_loaders, name)

    def read(path: Path) -> Outline:
        try:
            return outline_of(loader(str(path)).lazy_load())
        except ImportError as error:
            raise InputError(f"{name} needs another package: {one_line(error)}") from None
        except Exception as error:
            raise UnreadableFile(f"{name} failed ({one_line(error, 120)}); try another loader") from None

    return read
