"""Office files, put together from XML as the specification has it."""

import zipfile

NAMESPACES = " ".join(
    f'xmlns:{prefix}="http://schemas.openxmlformats.org/{name}"'
    for prefix, name in {
        "w": "wordprocessingml/2006/main",
        "r": "officeDocument/2006/relationships",
        "m": "officeDocument/2006/math",
        "a": "drawingml/2006/main",
        "c": "drawingml/2006/chart",
        "dgm": "drawingml/2006/diagram",
        "pic": "drawingml/2006/picture",
        "p": "presentationml/2006/main",
        "mc": "markup-compatibility/2006",
    }.items()
)


def zipped(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def rewritten(path, change):
    """`change` takes the name and the bytes of each part, and gives its new bytes."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: change(name, archive.read(name)) for name in archive.namelist()}
    return zipped(path, parts)


def as_strict(path):
    def strict(_, xml):
        for area in (b"officeDocument", b"spreadsheetml", b"presentationml", b"wordprocessingml", b"drawingml"):
            xml = xml.replace(
                b"http://schemas.openxmlformats.org/%s/2006/" % area, b"http://purl.oclc.org/ooxml/%s/" % area
            )
        return xml

    return rewritten(path, strict)


def word_file(folder, body, **parts):
    """Each further part is linked from the document, with its name as the link's id and kind."""
    links = "".join(f'<Relationship Id="{name}" Type="x/{name}" Target="{name}.xml"/>' for name in parts)
    files = {f"word/{name}.xml": f"<w:part {NAMESPACES}>{xml}</w:part>" for name, xml in parts.items()}
    files["word/document.xml"] = f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
    files["word/_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
    return zipped(folder / "a.docx", files)
