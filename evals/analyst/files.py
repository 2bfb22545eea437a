"""Save a document as Markdown, Word or plain text, by its file's extension."""

import textwrap
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import docx

COMPANY = "Harrowmere Foods Limited"


@dataclass
class Section:
    heading: str
    paragraphs: list[str]


def spelt(day: date) -> str:
    """A date as a contract gives it: 1 March 2024."""
    return f"{day.day} {day:%B %Y}"


def save(path: Path, title: str, opening: list[str], sections: list[Section]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".docx":
        document = docx.Document()
        document.add_heading(title, 1)
        for paragraph in opening:
            document.add_paragraph(paragraph)
        for section in sections:
            document.add_heading(section.heading, 2)
            for paragraph in section.paragraphs:
                document.add_paragraph(paragraph)
        document.save(str(path))
        return

    is_markdown = path.suffix == ".md"
    blocks = [f"# {title}" if is_markdown else title.upper(), *opening]
    for section in sections:
        blocks.append(f"## {section.heading}" if is_markdown else section.heading.upper())
        blocks += section.paragraphs
    if not is_markdown:
        blocks = [textwrap.fill(block, 78) for block in blocks]
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
