import re
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from selfrag.index.chunking import chunk
from selfrag.models.embedders import LocalEmbedder
from selfrag.readers.markdown import read_markdown
from selfrag.readers.outline import Outline
from selfrag.units import units_of

EMBEDDER = LocalEmbedder()


def chunks_of(markdown):
    outline = Outline()
    read_markdown(markdown, outline)
    return chunk(outline.blocks(), EMBEDDER.count_tokens, EMBEDDER.window)


def units(chunk):
    return units_of({"text": chunk.text, "page": chunk.page, "units": chunk.units, "tables": chunk.tables})


def test_a_passage_carries_its_heading_path():
    first, second = chunks_of("# Server\n\n## Timeout\n\nThe default is five minutes.\n\n## Port\n\nIt is 80.")
    assert (first.section, first.embedded) == ("Server > Timeout", "Server > Timeout\nThe default is five minutes.")
    assert (second.section, second.text) == ("Server > Port", "It is 80.")


def test_every_piece_of_a_long_code_block_keeps_its_lead_in():
    code = "\n".join(f"step --number {n}" for n in range(120))
    pieces = [
        each.text
        for each in chunks_of(f"{'Some filler here. ' * 50}To install, run:\n\n```\n{code}\n```")
        if "step" in each.text
    ]
    assert len(pieces) > 1 and all("To install, run:\n\n```\nstep" in piece for piece in pieces)


def test_every_table_row_keeps_its_header():
    table = "| Code | Meaning |\n|---|---|\n" + "\n".join(f"| {n} | fault number {n} |" for n in range(100))
    chunks = chunks_of(table)
    rows = [unit.reading for each in chunks for unit in units(each) if unit.kind == "row"]
    assert len(chunks) > 1 and rows == [f"Code: {n}; Meaning: fault number {n}" for n in range(100)]


def test_an_unbroken_run_of_characters_is_cut_to_fit():
    text = "数据" * 400 + "a-1" * 400
    chunks = chunks_of(f"# Title\n\n{text}")
    assert all(EMBEDDER.count_tokens(each.embedded) <= EMBEDDER.window for each in chunks)
    assert all(each.text.replace("\n", "") in text for each in chunks)


@st.composite
def documents(draw):
    """Markdown in which every word is different, so that a lost one shows."""
    numbers = count()

    def words(most):
        return " ".join(f"w{next(numbers)}x" for _ in range(draw(st.integers(1, most))))

    def row(most):
        return f"| {words(3)} | {words(most)} |"

    makers = [
        lambda: f"{'#' * draw(st.integers(1, 4))} {words(draw(st.sampled_from([4, 90])))}",
        lambda: " ".join(f"W{words(draw(st.sampled_from([12, 150])))[1:]}." for _ in range(draw(st.integers(1, 8)))),
        lambda: "\n".join(f"- {words(20)}" for _ in range(3)),
        lambda: "```\n" + "\n".join(words(30) for _ in range(draw(st.integers(1, 12)))) + "\n```",
        lambda: "\n".join(
            [row(3), "|---|---|", *(row(draw(st.sampled_from([5, 120]))) for _ in range(draw(st.integers(0, 8))))]
        ),
    ]
    return "\n\n".join(draw(st.sampled_from(makers))() for _ in range(draw(st.integers(1, 8))))


@given(documents())
def test_chunking_loses_no_text_and_every_passage_fits(markdown):
    chunks = chunks_of(markdown)
    kept = " ".join(f"{each.section} {each.text}" for each in chunks)
    assert set(re.findall(r"\d+x", markdown)) <= set(re.findall(r"\d+x", kept))
    assert all(EMBEDDER.count_tokens(each.embedded) <= EMBEDDER.window for each in chunks)


@given(documents())
def test_every_quotable_unit_is_found_in_its_source(markdown):
    source = " ".join(re.findall(r"\w+", markdown))
    for each in chunks_of(markdown):
        for unit in units(each):
            # A row too wide for a passage is stored as "column: value", so each part is checked alone.
            for part in re.split("[:;]", unit.text):
                assert " ".join(re.findall(r"\w+", part)) in source


@given(documents())
def test_the_units_of_a_passage_cover_its_words_once(markdown):
    for each in chunks_of(markdown):
        assert "".join(re.findall(r"\w", " ".join(unit.text for unit in units(each)))) == re.sub(r"\W", "", each.text)


def test_each_part_of_a_list_has_its_lead_in_and_the_item_above():
    tools = "\n".join(f"  - tool number {n} from the shed" for n in range(60))
    last = units(chunks_of(f"It is far. Bring these:\n\n- tools\n{tools}")[-1])[-1]
    assert (last.text, last.depth) == ("tool number 59 from the shed", 1)
    assert [unit.text for unit in last.lead] == ["Bring these:", "tools"]


def test_a_wide_row_is_one_row_and_its_long_cell_is_quoted_by_the_sentence():
    notes = " ".join(f"Remark {n} is about the engine." for n in range(80))
    chunks = chunks_of(f"| Car | Notes | Price |\n|-|-|-|\n| Fiat | small | 900 |\n| Audi | {notes} | 4,000 |")
    found = [unit for each in chunks for unit in units(each)]
    audi = [unit for unit in found if unit.row == 2]
    assert len(audi) > 2 and all(unit.values == [None, None, 4000] and unit.cells[0] == "Audi" for unit in audi)
    assert [unit.reading for unit in audi if unit.cells[2]] == [
        "Car: Audi; Notes: Remark 79 is about the engine.; Price: 4,000"
    ]
    (remark,) = [unit for unit in found if unit.text == "Remark 2 is about the engine."]
    assert (remark.kind, remark.lead[0].cells[0]) == ("sentence", "Audi")
    assert chunks[-1].rows[0].row.cells == ["Audi", notes, "4,000"]


def test_a_row_of_many_columns_is_cut_between_its_fields():
    names, cells = [f"week {n} sales" for n in range(90)], [f"{n} 000" for n in range(1, 91)]
    chunks = chunks_of(f"|Shop|{'|'.join(names)}|\n{'|-' * 91}|\n|Oslo|{'|'.join(cells)}|")
    rows = [unit for each in chunks for unit in units(each) if unit.kind == "row"]
    assert len(rows) > 1 and all(unit.reading == unit.text.rstrip(";") for unit in rows)
    assert [cell for unit in rows for cell in unit.cells[1:] if cell] == cells
