"""LangChain documents, from any loader, as an outline."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfrag.errors import InputError, UnreadableFile, one_line
from selfrag.metadata import ID_KEY, document_place, own_keys
from selfrag.readers.limits import BoundedOutline
from selfrag.readers.outline import Outline
from selfrag.readers.plain import read_text

if TYPE_CHECKING:
    from langchain_core.documents import Document

Reader = Callable[[Path], "str | Iterable[Document]"]  # a file as Markdown, or as LangChain documents


def outline_of(documents: Iterable["Document"]) -> Outline:
    outline = Outline()
    for document in documents:
        where = document_place(document.metadata)
        outline.close(0)
        outline.page = where["page"]
        outline.heading(0, where["section"] or "")
        outline.metadata = own_keys(document.metadata)
        if document.id:
            outline.metadata[ID_KEY] = document.id
        for name in ("title", "date", "version"):  # the first document that states one counts
            if not outline.stated.get(name):
                outline.stated[name] = str(document.metadata.get(name) or "")
        read_text(document.page_content, outline)
    return outline


def plugged_in(given: Mapping[str, Reader]) -> dict[str, Callable[[Path], Outline]]:
    """The user's readers by extension: those given, over those that installed packages offer."""
    installed = {each.name: partial(_call_installed, each) for each in entry_points(group="selfrag.readers")}
    return {
        f".{name.lower().lstrip('.')}": partial(_read_with, reader)
        for name, reader in (installed | dict(given)).items()
    }


def _call_installed(entry: EntryPoint, path: Path) -> Any:
    return entry.load()(path)


def _read_with(reader: Reader, path: Path) -> Outline:
    from selfrag.readers.markdown import read_markdown

    try:
        content = reader(path)
        if not isinstance(content, str):
            return outline_of(content)
        outline = BoundedOutline()
        read_markdown(content, outline)
    except Exception as error:
        raise UnreadableFile(f"its reader failed ({one_line(error, 120)}); mend the file or the reader") from error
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
            raise UnreadableFile(f"{name} failed ({one_line(error, 120)}); try another loader") from error

    return read
