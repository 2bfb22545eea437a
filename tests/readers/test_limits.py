import io
import os
import random
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pytest

from selfrag.errors import UnreadableFile
from selfrag.readers import read

NOISE = random.Random(0).randbytes(4000)
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (1_000_000_000,) * 2)
from selfrag.errors import UnreadableFile
from selfrag.readers import read
try:
    print(read(Path(sys.argv[1])).blocks()[0].text)
except UnreadableFile as error:
    print(error)
"""


def run(code, *arguments):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, env=environment)
    assert done.stderr == ""
    return done.stdout.strip()


def archive(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name, content in parts.items():
            target.writestr(name, content)
    return data.getvalue()


def pdf(content):
    stream = zlib.compress(content, 1)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(stream), stream),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n"


def wide_sheet():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in range(1, 700):
        book.active.cell(row, 16_384, "x")
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.TXT", "a.Md", "README", "license", "LICENSE-MIT"])
def test_names_that_are_read_as_text(tmp_path, name):
    (tmp_path / name).write_text("Some text.")
    assert [block.text for block in read(tmp_path / name).blocks()] == ["Some text."]


BAD_FILES = [
    ("a.txt", b"", "empty"),
    ("a.md", b" \n\n", "no text"),
    ("a.html", b"<script>x()</script>", "no text"),
    ("a.json", b"{}", "no text"),
    ("a.txt", NOISE, "binary"),
    ("a.csv", archive({"a": "b"}), "binary"),
    ("a.png", NOISE, "a picture"),
    ("Makefile", b"all:", "name it with --include"),
    ("a.eml", b"Only words.", "not an email"),
    *((name, archive({"a": "b"}), "damaged") for name in ("a.epub", "a.odt")),
    ("a.pages", NOISE, r"unsupported type; save it as \.docx"),
    ("a.pdf", b"%PDF-1.4\n" + NOISE, "damaged"),
    ("a.pdf", pdf(NOISE).replace(b"stream\nx", b"stream\n!"), "page 1 is damaged"),
    ("a.docx", NOISE, "damaged"),
    *((name, archive({"a": "b"}), "damaged") for name in ("a.docx", "a.pptx", "a.xlsx")),
    ("a.xlsx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "encrypted; "),
    ("a.pptx", COMPOUND, "old Office format"),
    ("a.json", b"[" * 100_000, "nested too deeply"),
    ("a.html", b"<div>" * 5000 + b"text", "nested too deeply"),
    ("a.md", b">" * 500 + b" text", "nested too deeply"),
]


@pytest.mark.parametrize(
    ("name", "content", "cause"), BAD_FILES, ids=[f"{name} {cause}" for name, _, cause in BAD_FILES]
)
def test_a_bad_file_gives_its_cause_and_fix(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableFile, match=cause) as caught:
        read(tmp_path / name)
    message = str(caught.value)
    assert "; " in message and "\n" not in message and str(tmp_path) not in message


@pytest.mark.parametrize(("error", "cause"), [(PermissionError, "permission denied"), (MemoryError, "memory")])
def test_errors_of_the_system(tmp_path, monkeypatch, error, cause):
    def fail(path):
        raise error

    (tmp_path / "a.txt").write_text("text")
    monkeypatch.setattr(Path, "read_bytes", fail)
    with pytest.raises(UnreadableFile, match=cause):
        read(tmp_path / "a.txt")


def test_a_missing_file_and_a_pipe(tmp_path):
    with pytest.raises(UnreadableFile, match="no such file"):
        read(tmp_path / "a.txt")
    os.mkfifo(tmp_path / "a.txt")
    with pytest.raises(UnreadableFile, match="not a regular file"):
        read(tmp_path / "a.txt")


BOMBS = {
    "big.md": (lambda: b"x" * 10_000_001, "10 MB"),
    "unpacks.docx": (lambda: archive({"word/document.xml": b" " * 50_000_001}), "50 MB of unpacked XML"),
    "unpacks.pdf": (lambda: pdf(b" " * 50_000_001), "50 MB unpacked"),
    "crowded.pdf": (lambda: pdf(b"BT /F 9 Tf " + b"(xxxxxxxxxx) Tj " * 21_000), "200,000 characters"),
    "wide.xlsx": (wide_sheet, "10,000,000 cells"),
    "spans.html": (lambda: b"<table><tr><td>y<td colspan=100>" + b"x" * 2_000_000, "100,000,000 characters"),
    "ragged.csv": (lambda: b"sep=,\n" + b"a," * 50_000 + b"\ny" * 50_000, "10,000,000 cells"),
    "line.rst": (lambda: b"x" * 100_001, "100,000 characters in a line"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize("name", BOMBS)
def test_limits_hold_under_a_memory_cap(tmp_path, name):
    make, limit = BOMBS[name]
    (tmp_path / name).write_bytes(make())
    assert run(CAPPED, tmp_path / name).startswith(f"over the limit of {limit}")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_library_logging_stays_off_the_terminal(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(b"/Bad g /Bad w BT /F 9 Tf 72 700 Td (Hello) Tj ET"))
    assert run(CAPPED, tmp_path / "a.pdf") == "Hello"


def test_importing_loads_no_parser():
    loaded = run("import sys, selfrag.readers; print(*sys.modules)").split()
    assert not {"pyromark", "docutils", "lxml", "openpyxl", "pptx", "pypdfium2", "rapidocr"} & set(loaded)
