"""One reader a format. Each is imported when its format is first met, since their libraries are slow to load."""

import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from selfrag.errors import UnreadableFile, one_line
from selfrag.readers.limits import MB, BoundedOutline, too_large
from selfrag.readers.outline import Outline
from selfrag.text.decode import decode


@dataclass(frozen=True)
class _Format:
    module: str
    function: str
    max_mb: int
    is_text: bool = True  # its function takes the decoded text, not the path


_TEXT = _Format("plain", "read_text", 50)
_FORMATS = {
    **dict.fromkeys([".txt", ".text"], _TEXT),
    **dict.fromkeys([".md", ".markdown", ".mdx"], _Format("markdown", "read_markdown", 10)),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _Format("html", "read_html", 50)),
    **dict.fromkeys([".csv", ".tsv"], _Format("delimited", "read_csv", 50)),
    **dict.fromkeys([".jsonl", ".ndjson"], _Format("records", "read_json_lines", 50)),
    **dict.fromkeys([".xlsx", ".xlsm"], _Format("xlsx", "read_xlsx", 500, is_text=False)),
    ".json": _Format("records", "read_json", 50),
    ".rst": _Format("rst", "read_rst", 5),
    ".pdf": _Format("pdf", "read_pdf", 500, is_text=False),
    ".docx": _Format("word", "read_docx", 500, is_text=False),
    ".pptx": _Format("slides", "read_pptx", 500, is_text=False),
    ".odt": _Format("odt", "read_odt", 500, is_text=False),
    ".epub": _Format("epub", "read_epub", 500, is_text=False),
    ".eml": _Format("mail", "read_email", 100, is_text=False),
    ".mbox": _Format("mail.mbox", "read_mbox", 1000, is_text=False),
    ".msg": _Format("mail.outlook", "read_msg", 100, is_text=False),
    ".xls": _Format("workbooks.xls", "read_xls", 100, is_text=False),
    ".xlsb": _Format("workbooks.xlsb", "read_xlsb", 500, is_text=False),
    ".ods": _Format("workbooks.ods", "read_ods", 500, is_text=False),
    ".odp": _Format("odp", "read_odp", 500, is_text=False),
    ".doc": _Format("libreoffice", "read_doc", 100, is_text=False),
    ".ppt": _Format("libreoffice", "read_ppt", 100, is_text=False),
    ".rtf": _Format("rtf", "read_rtf", 100, is_text=False),
    ".xml": _Format("xml_files", "read_xml", 50, is_text=False),
    ".zip": _Format("attached_archives", "read_zip", 100, is_text=False),  # one on the disk is listed as a folder
    ".ipynb": _Format("notebooks", "read_notebook", 50),
    ".srt": _Format("subtitles", "read_srt", 10),
    ".vtt": _Format("subtitles", "read_vtt", 10),
}
_SOURCE = _Format("plain", "read_source", 5)
_PICTURE = _Format("scans", "read_picture", 500, is_text=False)
_PICTURES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_TEXT_NAMES = {
    *("authors", "changelog", "changes", "contributing", "copying", "copyright", "faq", "history", "install"),
    *("licence", "license", "news", "notes", "notice", "readme", "todo"),
}
_SAVE_AS = {".numbers": ".xlsx", ".pages": ".docx"}


def read(path: Path, outline: Outline | None = None, *, is_named: bool = False) -> Outline:
    """Read one file. Whatever is wrong with it raises `UnreadableFile`; parts left unread are in `warnings`.

    An attachment is read into its email's `outline`. Pictures, source code and configuration are read only if
    `is_named`: if the user asked for their kind.
    """
    is_attachment = outline is not None
    outline = outline or BoundedOutline()
    with explained_failures(path):
        _read(path, outline, _format(path, is_named))
        is_empty = not is_attachment and not outline.blocks()
    if is_empty:
        raise UnreadableFile(next(iter(outline.warnings), "no text in it; add some, or run OCR if it holds pictures"))
    return outline


def read_as(extension: str, path: Path, outline: Outline) -> None:
    """For a reader that finds its file to be of another format, or converts it to one."""
    _read(path, outline, _FORMATS[extension])


def is_named_as_text(name: str) -> bool:
    """As README and LICENSE-MIT are."""
    return not Path(name).suffix and name.lower().partition("-")[0] in _TEXT_NAMES


def has_format(extension: str) -> bool:
    return extension in _FORMATS


@contextmanager
def explained_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableFile:
        raise
    except PermissionError as error:
        raise UnreadableFile("permission denied; allow reading it, or close the program that has it open") from error
    except FileNotFoundError as error:
        raise UnreadableFile("no such file; check the name") from error
    except RecursionError as error:
        raise UnreadableFile("nested too deeply; save it with a flatter structure") from error
    except MemoryError as error:
        raise UnreadableFile("too large for the memory available; split it into smaller files") from error
    except ImportError as error:
        raise UnreadableFile(f"its reader needs {error.name}, which did not load; reinstall selfrag") from error
    except Exception as error:  # parsers raise every kind of error on a damaged file
        cause = error.strerror if isinstance(error, OSError) else None
        detail = cause or one_line(error).replace(str(path), "the file")[:100]
        raise UnreadableFile(f"damaged ({detail}); open it and save it again") from error


def _format(path: Path, is_named: bool) -> _Format:
    suffix = path.suffix.lower()
    if is_named_as_text(path.name):
        return _TEXT
    if suffix in _FORMATS:
        return _FORMATS[suffix]
    if suffix in _SAVE_AS:
        raise UnreadableFile(f"unsupported type; save it as {_SAVE_AS[suffix]}")
    if is_named:
        return _PICTURE if suffix in _PICTURES else _SOURCE
    if suffix in _PICTURES:
        raise UnreadableFile("a picture; if it is a scan, name it with --include and install selfrag's `ocr` extra")
    raise UnreadableFile("unsupported type; save it as PDF or plain text, or if it is code, name it with --include")


def _read(path: Path, outline: Outline, kind: _Format) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise UnreadableFile("not a regular file; save its text to one")
    if not status.st_size:
        raise UnreadableFile("empty; add some text or remove it")
    if status.st_size > kind.max_mb * MB:
        raise too_large(f"{kind.max_mb} MB")
    # Unlike catch_warnings, a filter is safe when several threads read.
    warnings.filterwarnings("ignore", module=r"(docutils|openpyxl|pptx)\b")
    reader = getattr(import_module(f"{__name__}.{kind.module}"), kind.function)
    reader(decode(path.read_bytes()) if kind.is_text else path, outline)
