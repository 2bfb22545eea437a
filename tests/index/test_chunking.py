import re
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from selfrag.index.chunking import chunk
from selfrag.models.embedders import LocalEmbedder
from selfrag.readers.markdown import read_markdown
from selfrag.readers.outline import Outline
from selfrag.text.units import units

EMBEDDER = LocalEmbedder()


def chunks_of(markdown):
    outline = Outline()
    read_markdown(markdown, outline)
    return chunk(outline.blocks(), EMBEDDER.count_tokens, EMBEDDER.window)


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
    rows = [unit.reading for each in chunks for unit in units(each.text) if unit.kind == "row"]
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
        for unit in units(each.text):
            # A row too wide for a passage is stored as "column: value", so each part is checked alone.
            for part in re.split("[:;]", each.text[unit.start : unit.end]):
                assert " ".join(re.findall(r"\w+", part)) in source
