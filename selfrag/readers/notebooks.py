"""Jupyter notebooks: their Markdown, their code, and what the code printed."""

import json
import re
from typing import Any

from selfrag.errors import UnreadableFile
from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.limits import MB, too_large
from selfrag.readers.markdown import read_markdown
from selfrag.readers.outline import Outline

_MAX_MARKDOWN_MB = 10
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")  # of a terminal


def read_notebook(text: str, outline: Outline) -> None:
    notebook = json.loads(text)
    if not isinstance(notebook, dict) or "cells" not in notebook:
        raise UnreadableFile("not a notebook of format 4; open it in Jupyter and save it again")
    cells = notebook["cells"]
    if sum(len(_joined(cell.get("source"))) for cell in cells if cell["cell_type"] != "code") > _MAX_MARKDOWN_MB * MB:
        raise too_large(f"{_MAX_MARKDOWN_MB} MB of Markdown")
    outline.stated["title"] = str(notebook.get("metadata", {}).get("title") or "")
    for cell in cells:
        source = _joined(cell.get("source"))
        if cell["cell_type"] == "code":
            outline.code(source)
            for output in cell.get("outputs", []):
                _add_output(output, outline)
        else:
            read_markdown(source, outline)


def _add_output(output: dict[str, Any], outline: Outline) -> None:
    """A result comes in several forms. The plain one of a picture only names it: "<Figure size 640x480>"."""
    forms = output.get("data", {})
    html = _joined(forms.get("text/html"))
    root = parse_html(html) if "<table" in html or "text/plain" not in forms else None
    if output.get("output_type") == "error":
        outline.code(f"{output.get('ename')}: {output.get('evalue')}")
    elif root is not None:
        read_tree(root, outline)
    elif any(kind.startswith("image/") for kind in forms):
        outline.leave_out("picture")
    elif "text/markdown" in forms:
        read_markdown(_joined(forms["text/markdown"]), outline)
    else:
        outline.code(_COLOUR_CODE.sub("", _joined(output.get("text") or forms.get("text/plain"))))


def _joined(text: str | list[str] | None) -> str:
    """A notebook keeps text whole, or as a list of its lines."""
    return "".join(text or "")
