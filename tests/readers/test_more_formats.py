"""Old and binary Office files, OpenDocument sheets and slides, RTF, mailboxes, captions, notebooks and XML."""

import json
import shutil
import sys
from email.message import EmailMessage
from pathlib import Path
from struct import pack

import pytest

from selfrag.errors import UnreadableFile
from selfrag.readers import libreoffice, read
from selfrag.readers.identity import identify
from selfrag.readers.mail import mbox
from tests.index.folders import opened, texts
from tests.readers.binary import compound_file, properties, record, row, wide, xlsb
from tests.readers.packages import zipped
from tests.readers.shown import blocks_of, texts_of, warnings_of

SAVED = Path(__file__).parents[1] / "data" / "libreoffice"
HIDDEN = "sheet {!r} is hidden; unhide it to have it read"


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def ods(rows):
    xml = f'<d xmlns="urn:a" xmlns:t="urn:b"><body><spreadsheet><table>{rows}</table></spreadsheet></body></d>'
    return zipped(Path("a.ods"), {"content.xml": xml})


@pytest.mark.parametrize("name", ["budget.xls", "budget.ods"])
def test_a_workbook_reads_as_its_xlsx(name):
    assert blocks_of(SAVED / name) == blocks_of(SAVED / "budget.xlsx")
    assert warnings_of(SAVED / name) == ["not read: 1 hidden row, 1 hidden column"]


@pytest.mark.parametrize("name", ["staff.xls", "staff.ods"])
def test_dates_merged_cells_and_a_hidden_sheet(name):
    first, second = texts_of(SAVED / name)
    assert first == "| Sales | Zoë | 2024-03-01 | 25.0% | TRUE |  | 37:30:00 |"
    assert second.startswith("| Sales | Bo | 2023-11-20 | 75.5% | FALSE | 14 |")
    assert warnings_of(SAVED / name) == [HIDDEN.format("Draft")]


def test_an_ods_repeats_cells_within_a_limit():
    cell = '<table-cell t:number-columns-repeated="{}"><p>{}</p></table-cell>'
    rows = f'<table-row>{cell.format(2, 7)}</table-row><table-row t:number-rows-repeated="999999999">{{}}</table-row>'
    assert texts_of(ods(rows.format(cell.format(999999, "")))) == ["| 7 | 7 |"]
    with pytest.raises(UnreadableFile, match="10,000,000 cells"):
        read(ods(rows.format(cell.format(999999, "x"))))


def stock(path):
    def text(words):
        return 6, 0, wide(words)

    rows = [
        row(0, *map(text, ["Item", "Share", "Due", "Weight", "Cost"])),
        row(
            1,
            (7, 0, bytes(4)),
            (5, 1, pack("<d", 0.25)),
            (2, 2, pack("<i", 45352 << 2 | 2)),
            (2, 3, pack("<i", -1250 << 2 | 3)),
            text("x"),
        ),
        row(2, text("Secret"), hidden=True),
        row(3, text("Axe"), (2, 1, pack("<d", 0.5)[4:]), (3, 0, b"\x07"), (4, 0, b"\x01")),
    ]
    runs = b"\x01" + wide("FlagsSigns") + pack("<I4H", 2, 0, 1, 5, 0)
    hidden_column = record(390) + record(60, pack("<4IH", 4, 4, 2000, 0, 1)) + record(391)
    return xlsb(path, rows, before=hidden_column, strings=[runs])


def test_an_xlsb():
    path = stock(Path("a.xlsb"))
    assert texts_of(path) == ["| Signs | 25% | 2024-03-01 | -12.5 kg |", "| Axe | 50% | #DIV/0! | TRUE |"]
    assert warnings_of(path) == [HIDDEN.format("Old"), "not read: 1 hidden row, 1 hidden column"]
    filtered = xlsb(path, [row(0, (6, 0, wide("Saw")), hidden=True)], after=record(161, pack("<4I", 0, 5, 0, 0)))
    assert "Saw" in texts_of(filtered)[0]
    with pytest.raises(UnreadableFile, match="1,048,576 rows"):
        read(xlsb(path, [row(2**31, (4, 0, b"\x01"))]))


def test_a_workbooks_printed_header_and_drawings():
    assert texts_of(SAVED / "letterhead.xlsx") == ["| Saw | 10 |", "Rates exclude fuel.", "Hire Ltd, phone 555 0100"]
    assert blocks_of(SAVED / "letterhead.ods") == blocks_of(SAVED / "letterhead.xlsx")
    assert texts_of(SAVED / "letterhead.xls") == ["| Saw | 10 |", "Hire Ltd, phone 555 0100"]
    assert warnings_of(SAVED / "letterhead.xls") == ["not read: 1 picture, 1 shape with text"]
    margins = record(479, bytes(2) + wide("&CHire Ltd") + wide("&LVAT 123&RPage &P") + b"\xff" * 16)
    assert texts_of(xlsb(Path("a.xlsb"), [row(0, (6, 0, wide("Saw")))], after=margins))[1:] == ["Hire Ltd", "VAT 123"]


def test_an_odps_footer_is_read_once():
    slides = '<footer-decl t:name="f">Hire Ltd</footer-decl>' + '<page t:use-footer-name="f"/>' * 2
    xml = f'<d xmlns="urn:a" xmlns:t="urn:b"><body><presentation>{slides}</presentation></body></d>'
    assert texts_of(zipped(Path("a.odp"), {"content.xml": xml})) == ["Hire Ltd"]


def test_an_odp():
    path = SAVED / "hours.odp"
    assert [(block.page, block.section[0], block.text) for block in blocks_of(path)] == [
        *((1, "Opening hours", text) for text in ["- Weekdays", "  - From 9 to 17", "Mention the holidays."]),
        *((3, "Prices", text) for text in ["| Adult | £9 |", "| Child | £4 |", "Groups pay half."]),
    ]
    assert warnings_of(path) == ["not read: 1 hidden slide"]
    assert texts_of(SAVED / "travel.odp") == texts_of(SAVED / "travel.pptx")


def test_an_rtf_reads_as_its_odt():
    blocks = blocks_of(SAVED / "terms.rtf")
    assert blocks[:8] == blocks_of(SAVED / "terms.odt")[:8]
    assert [block.text for block in blocks[8:]] == [
        *("Comment by Clerk: Check this.", "| Kitchen | Day Price Monday 4 Sunday 6 |", "Village Hall, phone 555 0100")
    ]
    assert warnings_of(SAVED / "terms.rtf") == ["not read: 1 hidden passage, 1 picture"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\'80450 {\f1\'d6\'e5\'ed\'e0} {\f2\'a3} 5\~{\f2 m}g", ["€450 Цена ≤ 5 µg"]),
        (r"\u8364?1 \uc2\u26085\'93\'fa \uc0\u-10179\u-8704 \{x\}", ["€1 日 😀{x}"]),
        (r"Pay {\deleted 5}{\strike 6}\v 7\v0 8 in 10{\super 3}.\par Next", ["Pay 8 in 10^3.", "Next"]),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Here}}{\pict\bin2 }}}{\*\unknown no}', ["Here"]),
        (
            r"\trowd\cellx9\cellx19\intbl Team\cell Fee\cell\row\trowd\clvmgf\cellx9\cellx19 Red\cell 1\cell\row"
            r"\trowd\clvmrg\cellx9\cellx19\cell 2\cell\row\pard After",
            ["| Red | 1 |", "| Red | 2 |", "After"],
        ),
    ],
)
def test_rtf_as_word_and_wordpad_write_it(body, expected):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset2{\*\panose 05}Symbol;}}"
    assert texts_of(saved("a.rtf", rf"{{\rtf1\ansi\deff0{fonts}{body}}}")) == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.xls", "<table><tr><th>Tool<th>Rate<tr><td>Saw<td>10</table>", "| Saw | 10 |"),
        ("a.xls", "Tool\tRate\nSaw\t10\n".encode("utf-16"), "| Saw | 10 |"),
        ("a.xls", (SAVED / "budget.xlsx").read_bytes(), "| Roof | 2.4M | 310 kg |"),
        ("a.doc", r"{\rtf1 Pay first.}", "Pay first."),
    ],
    ids=["html", "tabs", "xlsx", "rtf"],
)
def test_an_export_under_an_office_name(name, content, expected):
    assert texts_of(saved(name, content))[0] == expected


@pytest.mark.skipif(not libreoffice.program(), reason="needs LibreOffice")
def test_a_doc_is_read_once_libreoffice_is_installed(monkeypatch):
    index, path = opened(), shutil.copy(SAVED / "terms.doc", "terms.doc")
    with monkeypatch.context() as without:
        without.setattr(libreoffice, "program", lambda: None)
        assert "install LibreOffice" in index.sync(path).skipped[0]["reason"]
    assert index.sync(path).skipped[0]["reason"] == "not read: 1 hidden passage"
    assert "The fee is £18 an hour [Half that for members]." in " ".join(texts(index))


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(("script", "cause"), [("sleep 100", "seconds in LibreOffice"), ("exit 0", "did not open it")])
def test_libreoffice_that_hangs_or_fails(script, cause, monkeypatch):
    program = saved("soffice", f"#!/bin/sh\n{script}\n").resolve()
    program.chmod(0o700)
    monkeypatch.setattr(libreoffice, "program", lambda: str(program))
    monkeypatch.setattr(libreoffice, "MAX_SECONDS", 0.05 if "sleep" in script else 60)
    with pytest.raises(UnreadableFile, match=cause):
        read(Path(shutil.copy(SAVED / "terms.doc", "a.ppt")))


def test_an_outlook_message():
    fields = {0x37: "Rent", 0x0C1A: "Lee, Ann", 0x0C1F: "ann@example.org", 0x39: 1717416000.0, 0x1000: "It is €450."}
    tree = properties(fields | {0x340D: 0x40000}, head=32) | {
        "__recip_version1.0_#00000000": properties({0x0C15: 1, 0x3001: "Bo", 0x39FE: "bo@example.org"}, head=8),
        "__attach_version1.0_#00000000": properties({0x3707: "keys.txt", 0x3701: b"Two keys."}, head=8),
        "__attach_version1.0_#00000001": properties({0x3705: 5}, head=8),
    }
    path = saved("a.msg", compound_file(tree))
    assert [(block.section, block.text) for block in blocks_of(path)] == [
        (
            ("Rent",),
            'From: "Lee, Ann" <ann@example.org>; To: Bo <bo@example.org>; Date: Mon, 03 Jun 2024 12:00:00 +0000',
        ),
        (("Rent",), "It is €450."),
        (("Rent", "keys.txt"), "Two keys."),
    ]
    assert warnings_of(path) == ["not read: 1 attached Outlook item"]


def test_a_mailbox(monkeypatch):
    message = "From a@example.org Mon Jun  3 12:00:00 2024\nSubject: {}\nDate: 3 Jun 2024 12:00 +0000\n{}\n{}\n\n"
    parts = [("Rent", "", ">From June it is 450."), ("Win", "X-Gmail-Labels: Spam\n", "Prize"), ("Keys", "", "Two.")]
    path = saved("inbox.mbox", "".join(message.format(*each) for each in parts))
    assert [(block.section, block.text) for block in blocks_of(path)][1::2] == [
        *((("Rent",), "From June it is 450."), (("Keys",), "Two."))
    ]
    assert warnings_of(path) == ["not read: 1 deleted or junk message"]
    assert identify(read(path), "inbox.mbox") == ("inbox", None, None)
    monkeypatch.setattr(mbox, "MAX_MESSAGES", 2)
    with pytest.raises(UnreadableFile, match="limit of 2 messages"):
        read(path)


def test_an_attached_archive_is_read_without_its_secrets():
    message = EmailMessage()
    message["Subject"] = "Files"
    files = {"hr/leave.md": "Ten days.", ".env": "KEY=1", "credentials.json": '{"key": 1}', "a.bin": "x"}
    message.add_attachment(zipped(Path("a.zip"), files).read_bytes(), "application", "zip", filename="a.zip")
    path = saved("a.eml", message.as_bytes())
    assert (("Files", "a.zip", "hr/leave.md"), "Ten days.") in [(each.section, each.text) for each in blocks_of(path)]
    assert "1" not in "".join(texts_of(path)) and warnings_of(path)[0].startswith("a.bin in the archive: unsupported")


def captions(kind, *cues):
    mark = "," if kind == "srt" else "."
    times = [f"00:00:{second:02}{mark}000" for second in range(len(cues) + 1)]
    body = "".join(f"{n + 1}\r\n{times[n]} --> {times[n + 1]}\r\n{cue}\r\n\r\n" for n, cue in enumerate(cues))
    return texts_of(saved(f"a.{kind}", "\ufeff" + ("WEBVTT\n\nNOTE unseen\n\n" if kind == "vtt" else "") + body))


def test_captions_are_joined_under_their_speaker():
    said = ["Ann Lee (00:00): I will send it on Friday. Ann Lee: R&D pays.", "Bo (00:02): Good."]
    assert (
        captions("vtt", "<v Ann Lee>I will send it</v>", "<v Ann Lee>on Friday. R&amp;D pays.", "<v.a Bo>Good.") == said
    )
    assert captions("srt", "Ann Lee: I will <i>send</i>\r\nit", r"{\an8}on Friday. R&D pays.", "Bo: Good.") == said
    assert captions("vtt", "keep it<00:00:00.500><c> under</c>", "keep it under\n5 degrees") == [
        "[00:00] keep it under 5 degrees"
    ]


def test_a_notebook():
    table = {"text/plain": "x", "text/html": ["<table><tr><th>Tool<th>Rate", "<tr><td>Saw<td>10</table>"]}
    outputs = [
        {"text": ["\x1b[1mdone\x1b[0m\n"]},
        {"data": table},
        {"data": {"image/png": "AA", "text/plain": "<Figure>"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Rates\n", "Per **day**."]},
        {"cell_type": "code", "source": "show(rates)", "outputs": outputs},
    ]
    path = saved("a.ipynb", json.dumps({"cells": cells}))
    assert texts_of(path) == ["Per day.", "show(rates)", "done", "| Saw | 10 |"]
    assert {block.section for block in blocks_of(path)} == {("Rates",)}
    assert warnings_of(path) == ["not read: 1 picture"]


def test_xml_of_records_and_of_prose():
    items = '<item id="1"><name>Såg</name><price unit="kr">10</price></item><item id="2"><name>Axe</name></item>'
    data = saved(
        "a.xml", f'<?xml version="1.0" encoding="iso-8859-1"?><stock xmlns="urn:a">{items}</stock>'.encode("latin-1")
    )
    assert texts_of(data) == ["id: 1; name: Såg; price.unit: kr; price.value: 10", "id: 2; name: Axe"]
    section = "<section><title>Fees</title><para>Pay &us; <b>now</b>.</para><due>May</due></section>"
    book = saved("b.xml", f'<!DOCTYPE book [<!ENTITY us "the club">]><book>{section}<para>End.</para></book>')
    assert [(block.section, block.text) for block in blocks_of(book)] == [
        *((("Fees",), "Pay the club now."), (("Fees",), "due: May"), ((), "End."))
    ]


def test_xml_reads_no_other_file():
    other = saved("other.txt", "Private.").resolve()
    with pytest.raises(UnreadableFile, match="not valid XML"):
        read(saved("a.xml", f'<!DOCTYPE a [<!ENTITY x SYSTEM "{other.as_uri()}">]><a>&x;</a>'))


@pytest.mark.parametrize("extension", "xls xlsb ods odp rtf msg mbox ipynb vtt srt xml zip".split())  # noqa: SIM905
def test_a_damaged_or_oversized_file_gives_its_cause_and_fix(extension):
    path = saved(f"a.{extension}", b"\xd0\xcf\x11\xe0 and then only words")
    with pytest.raises(UnreadableFile, match="; "):
        read(path)
    with path.open("r+b") as file:
        file.truncate(1001 * 10**6 if extension == "mbox" else 501 * 10**6)  # a hole, which takes no room
    with pytest.raises(UnreadableFile, match=r"over the limit of \d+ MB"):
        read(path)
    path.unlink()
