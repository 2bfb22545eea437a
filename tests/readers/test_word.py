import docx
import pytest

from selfrag.errors import UnreadableFile
from tests.readers.packages import as_strict, word_file, zipped
from tests.readers.shown import blocks_of, texts_of, warnings_of


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def item(content, depth=0, list_id=1, mark=""):
    return paragraph(content, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{mark}')


def level(depth, kind, template, more="", start=1):
    settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>{more}<w:lvlText w:val="{template}"/>'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def scheme(levels, number=1):
    definition = f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
    return f'<w:abstractNum w:abstractNumId="{number}">{levels}</w:abstractNum>{definition}'


def table(*rows):
    def cell(content):
        return f"<w:tc>{content if content.startswith('<') else paragraph(content)}</w:tc>"

    return "<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>"


def style(name, content):
    return f'<w:style w:styleId="{name}"><w:name w:val="{name}"/>{content}</w:style>'


SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
DELETED_END = "<w:rPr><w:del/></w:rPr>"
DECIMAL = scheme(level(0, "decimal", "%1.") + level(1, "lowerLetter", "(%2)"))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("m"), "5 µm"),
        ('<w:r><w:sym w:font="Symbol" w:char="00B3"/></w:r>' + run(" 8"), "≥ 8"),
        (run("£", SYMBOL) + run(" 9 ") + run("\uf057", SYMBOL), "≤ 9 Ω"),
        (run("D", '<w:rStyle w:val="Greek"/>') + run("T"), "ΔT"),
        (run("þ", '<w:rFonts w:ascii="Wingdings"/>') + run(" Paid"), "[x] Paid"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>' + run(" Paid"), "[x] Paid"),
        (run("£4", '<w:rFonts w:ascii="Segoe UI Symbol"/>'), "£4"),
    ],
)
def test_symbol_fonts(tmp_path, content, text):
    styles = style("Greek", f"<w:rPr>{SYMBOL}</w:rPr>")
    assert texts_of(word_file(tmp_path, paragraph(content), styles=styles)) == [text]


@pytest.mark.parametrize(
    ("kind", "start", "mark"),
    [
        ("decimalZero", 7, "07"),
        ("upperRoman", 449, "CDXLIX"),
        ("lowerLetter", 28, "bb"),
        ("ordinal", 22, "22nd"),
        ("cardinalText", 21, "Twenty-one"),
        ("ordinalText", 12, "Twelfth"),
    ],
)
def test_number_formats(tmp_path, kind, start, mark):
    path = word_file(tmp_path, item("Rent"), numbering=scheme(level(0, kind, "Part %1", start=start)))
    assert texts_of(path) == [f"Part {mark} Rent"]


def marks(path):
    return [text.split()[0] for text in texts_of(path)]


def test_legal_numbering_is_all_in_digits(tmp_path):
    levels = level(0, "upperRoman", "%1") + level(1, "decimalZero", "%1.%2", "<w:isLgl/>")
    path = word_file(tmp_path, item("A") + item("B") + item("C", 1), numbering=scheme(levels))
    assert marks(path) == ["I", "II", "2.01"]


def test_a_level_may_count_on_and_a_skipped_one_has_its_first_number(tmp_path):
    levels = level(0, "decimal", "%1.", start=4) + level(1, "decimal", "%1.%2", '<w:lvlRestart w:val="0"/>')
    path = word_file(tmp_path, item("A", 1) + item("B") + item("C", 1), numbering=scheme(levels))
    assert marks(path) == ["4.1", "5.", "5.2"]


def test_a_list_restarts_where_it_overrides_its_scheme(tmp_path):
    override = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    second = f'<w:num w:numId="2"><w:abstractNumId w:val="1"/>{override}</w:num>'
    body = item("A") + item("B") + item("C", list_id=2) + item("D", list_id=2)
    assert marks(word_file(tmp_path, body, numbering=DECIMAL + second)) == ["1.", "2.", "1.", "2."]


def test_a_numbering_style_and_a_level_tied_to_a_paragraph_style(tmp_path):
    levels = level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2", '<w:pStyle w:val="Sub"/>')
    numbering = scheme(levels) + scheme('<w:numStyleLink w:val="Steps"/>', number=2)
    in_list = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    body = item("A", list_id=2) + paragraph("B", '<w:pStyle w:val="Sub"/>')
    path = word_file(tmp_path, body, numbering=numbering, styles=style("Steps", in_list) + style("Sub", in_list))
    assert marks(path) == ["1.", "1.1"]


@pytest.mark.parametrize(
    "gone",
    [
        item("<w:del><w:r><w:delText>Old</w:delText></w:r></w:del>", mark=DELETED_END),
        item(f"<w:moveFrom>{run('Old')}</w:moveFrom>", mark="<w:rPr><w:moveFrom/></w:rPr>"),
        item(run("Old", "<w:vanish/>"), mark="<w:rPr><w:vanish/></w:rPr>"),
    ],
    ids=["deleted", "moved", "hidden"],
)
def test_a_clause_that_is_gone_takes_no_number(tmp_path, gone):
    assert texts_of(word_file(tmp_path, item("A") + gone + item("B"), numbering=DECIMAL)) == ["1. A", "2. B"]


def test_a_paragraph_whose_end_is_deleted_runs_on_and_a_struck_one_keeps_its_number(tmp_path):
    body = item("Pay ", mark=DELETED_END) + item("rent.") + item(run("Old", "<w:strike/>")) + item("Leave.")
    assert texts_of(word_file(tmp_path, body, numbering=DECIMAL)) == ["1. Pay rent.", "3. Leave."]


def test_hidden_text_is_left_out_and_counted(tmp_path):
    styles = style("Secret", "<w:rPr><w:vanish/></w:rPr>") + style("Aside", '<w:basedOn w:val="Secret"/>')
    body = paragraph(run("It is ") + run("12 ", '<w:rStyle w:val="Aside"/>') + run("18."))
    body += paragraph(run("Draft. ") + run("Shown.", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Secret"/>')
    path = word_file(tmp_path, body, styles=styles)
    assert (texts_of(path), warnings_of(path)) == (["It is 18.", "Shown."], ["not read: 2 hidden passages"])


def test_a_placeholder_is_no_value_and_a_choice_is(tmp_path):
    def control(properties, text):
        return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"

    entries = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
    body = paragraph(run("Start: ") + control("<w:showingPlcHdr/>", "Click to enter a date."))
    body += paragraph(run("Name: ") + control("", "Ann"))
    body += paragraph(
        run("Team: ") + f"<w:r><w:fldChar><w:ffData><w:ddList>{entries}</w:ddList></w:ffData></w:fldChar></w:r>"
    )
    assert texts_of(word_file(tmp_path, body)) == ["Start:", "Name: Ann", "Team: Blue"]


def test_printed_headers_and_footers_are_read_once_without_page_numbers(tmp_path):
    document = docx.Document()
    document.add_heading("Roof", 1)
    document.add_paragraph("It leaks.")
    section = document.sections[0]
    section.header.paragraphs[0].text = "Phone: 555 0100"
    section.first_page_header.paragraphs[0].text = "Turned off"
    footer = section.footer.paragraphs[0]
    footer.text = "VAT 123 | Page "
    field = f'<w:fldSimple {docx.oxml.ns.nsdecls("w")} w:instr=" PAGE ">{run("7")}</w:fldSimple>'
    footer._p.append(docx.oxml.parse_xml(field))
    document.add_section().header.is_linked_to_previous = False
    document.sections[1].header.paragraphs[0].text = "Phone: 555 0100"
    document.save(tmp_path / "a.docx")
    expected = [(("Roof",), "It leaks."), ((), "Phone: 555 0100"), ((), "VAT 123")]
    assert [(block.section, block.text) for block in blocks_of(tmp_path / "a.docx")] == expected
    assert [(block.section, block.text) for block in blocks_of(as_strict(tmp_path / "a.docx"))] == expected


def test_a_note_stays_within_the_sentence_that_it_follows(tmp_path):
    body = paragraph(run("Profit was 3m.") + '<w:r><w:footnoteReference w:id="2"/></w:r>' + run(" Sales rose."))
    path = word_file(tmp_path, body, footnotes=f'<w:footnote w:id="2">{paragraph("Includes a sale.")}</w:footnote>')
    assert texts_of(path) == ["Profit was 3m [Includes a sale]. Sales rose."]


def test_a_comment_says_that_it_is_one(tmp_path):
    body = paragraph(run("The fee is 50.") + '<w:r><w:commentReference w:id="0"/></w:r>') + paragraph("Pay soon.")
    path = word_file(
        tmp_path, body, comments=f'<w:comment w:id="0" w:author="Ann">{paragraph("Make it 40.")}</w:comment>'
    )
    assert texts_of(path) == ["The fee is 50.", "Pay soon.", "Comment on “The fee is 50” by Ann: Make it 40."]


def test_a_text_box_is_read_once_in_a_paragraph_and_in_a_cell(tmp_path):
    box = f"<w:txbxContent>{paragraph('Fragile')}</w:txbxContent>"
    forms = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    holder = paragraph(f"<w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>")
    path = word_file(tmp_path, holder + table(["Item", "Care"], ["Vase", holder]))
    assert texts_of(path) == ["Fragile", "| Vase | Fragile |"]


def test_a_table_takes_the_scale_of_the_page_header(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme plc - amounts in millions"
    for row, cells in zip(document.add_table(2, 2).rows, [("Item", "Amount"), ("Revenue", "$410")], strict=True):
        row.cells[0].text, row.cells[1].text = cells
    document.save(tmp_path / "a.docx")
    assert blocks_of(tmp_path / "a.docx")[0].lead == "amounts in millions"

    document.add_section().header.is_linked_to_previous = False
    document.save(tmp_path / "a.docx")
    assert not blocks_of(tmp_path / "a.docx")[0].lead


def test_a_nested_table_keeps_its_headers(tmp_path):
    inner = table(["Size", "Price"], ["S", "4"], ["L", "6"]) + "<w:p/>"
    path = word_file(tmp_path, table(["Item", "Prices"], ["Tea", inner]))
    assert texts_of(path) == ["| Tea | Size: S, Price: 4. Size: L, Price: 6. |"]


@pytest.mark.parametrize(
    "body",
    [
        table(["1.", "Pay.", "Pay."], ["2.", "Do not:", ""], ["", "(a)", "smoke;"], ["", "(b)", "sing."]),
        table(["1.", "Pay."], ["2.", "Do not:"], ["(a)", "smoke;"], ["(b)", "sing."]),
        table(["1.", "Pay."], ["2.", "Do not:"], ["", "(a) smoke;"], ["", "(b) sing."]),
        table([item(""), "Pay."], [item(""), "Do not:"], [item("", 1), "smoke;"], [item("", 1), "sing."]),
        "".join(map(paragraph, ["1. Pay.", "2. Do not:", "(a) smoke;", "(b) sing."])),
    ],
    ids=["three columns", "two columns", "marks with the text", "automatic marks", "typed"],
)
def test_a_clause_keeps_its_lead_in(tmp_path, body):
    last = blocks_of(word_file(tmp_path, body, numbering=DECIMAL))[-1]
    assert (last.lead, last.text) == ("2. Do not:", "  (b) sing.")


def test_a_table_of_numbered_data_stays_a_table(tmp_path):
    path = word_file(tmp_path, table(["Version", "Change"], ["1.1", "Faster"], ["1.2", "Smaller"]))
    assert texts_of(path) == ["| 1.1 | Faster |", "| 1.2 | Smaller |"]


def points(*values):
    return "".join(f'<c:pt idx="{at}"><c:v>{value}</c:v></c:pt>' for at, value in enumerate(values) if value)


def test_a_chart_is_a_table_of_its_values_as_shown(tmp_path):
    months = f"<c:cat><c:numLit><c:formatCode>mmm-yy</c:formatCode>{points(45352, 45383, 45413)}</c:numLit></c:cat>"
    shares = f"<c:val><c:numLit><c:formatCode>0%</c:formatCode>{points(0.25, None, 0.4)}</c:numLit></c:val>"
    title = "<c:title><a:p><a:r><a:t>Late trains</a:t></a:r></a:p></c:title>"
    series = f"<c:ser><c:tx><c:v>North</c:v></c:tx>{months}{shares}</c:ser>"
    chart = f"<c:chart>{title}<c:barChart>{series}</c:barChart></c:chart>"
    path = word_file(tmp_path, paragraph('<w:r><w:drawing><c:chart r:id="chart"/></w:drawing></w:r>'), chart=chart)
    rows = [(block.lead, block.header, block.text) for block in blocks_of(path)[1:]]
    assert rows == [("Late trains", "|  | North |", text) for text in ("| 2024-03 | 25% |", "| 2024-05 | 40% |")]


def test_smartart_is_a_nested_list_in_its_own_order(tmp_path):
    nodes = "".join(f'<dgm:pt modelId="{name}"><a:p><a:r><a:t>{name}</a:t></a:r></a:p></dgm:pt>' for name in "CBA")
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>'
        for parent, child, order in [("0", "C", 1), ("0", "A", 0), ("A", "B", 0)]
    )
    data = f'<dgm:ptLst>{nodes}<dgm:pt modelId="0" type="doc"/></dgm:ptLst><dgm:cxnLst>{links}</dgm:cxnLst>'
    path = word_file(tmp_path, paragraph('<w:r><w:drawing><dgm:relIds r:dm="data"/></w:drawing></w:r>'), data=data)
    assert texts_of(path) == ["- A", "  - B", "- C"]


def test_pictures_are_counted_but_not_icons(tmp_path):
    def picture(size):
        place = f'<pic:spPr><a:xfrm><a:ext cx="{size}" cy="{size}"/></a:xfrm></pic:spPr>'
        return f"<w:r><w:drawing><pic:pic>{place}</pic:pic></w:drawing></w:r>"

    path = word_file(tmp_path, paragraph(run("See:") + picture(3_000_000) + picture(200_000)))
    assert warnings_of(path) == ["not read: 1 picture"]


def test_a_file_with_no_main_part_says_so(tmp_path):
    with pytest.raises(UnreadableFile, match=r"it has no word/document\.xml"):
        texts_of(zipped(tmp_path / "a.docx", {"word/styles.xml": "<a/>"}))
