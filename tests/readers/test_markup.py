"""Web pages, documentation and transcripts."""

import pytest

from tests.readers.packages import zipped
from tests.readers.shown import blocks_of, texts_of, warnings_of


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def sectioned(path):
    return [(" > ".join(block.section), block.text) for block in blocks_of(path)]


PANELS = {
    "roles": "<div role=tablist><button role=tab id=a>Solo</button><button role=tab id=b>Team</button></div>"
    "<div role=tabpanel aria-labelledby=a>$9</div><div role=tabpanel aria-labelledby=b hidden>$34</div>",
    "links": "<style>.tab-pane {display: none} .tab-content > .active {display: block}</style>"
    "<nav><a data-toggle=tab href=#a>Solo</a><a data-toggle=tab href=#b>Team</a></nav><div class=tab-content>"
    "<div id=a class='tab-pane active'>$9</div><div id=b class=tab-pane>$34</div></div>",
    "handlers": "<button onclick=\"show(event, 'a')\">Solo</button><button onclick=\"show(event, 'b')\">Team</button>"
    "<div id=a>$9</div><div id=b style='display: none'>$34</div>",
    "accordion": "<style>.panel {display: none}</style><button class=accordion>Solo</button><div class=panel>$9</div>"
    "<button class=accordion>Team</button><div class=panel>$34</div>",
    "details": "<details><summary>Solo</summary>$9</details><details><summary>Team</summary>$34</details>",
}


@pytest.mark.parametrize("kind", PANELS)
def test_a_tab_or_accordion_is_read_under_its_title(file, kind):
    path = file("a.html", f"<h1>Plans</h1>{PANELS[kind]}<p>Cancel any time.")
    assert sectioned(path) == [("Plans > Solo", "$9"), ("Plans > Team", "$34"), ("Plans", "Cancel any time.")]


def test_what_nothing_opens_stays_hidden_and_is_counted_with_pictures(file):
    sheet = "<style>.old {display: none} .wide {display: none} @media (min-width: 9em) {.wide {display: block}}</style>"
    drawings = "<img src=map.png><img src=dot.png width=16><svg><text>12</text></svg><svg><path/></svg>"
    path = file(
        "a.html", f"{sheet}<p>It is $7.<p hidden>It is $5.<p class=old>It is $4.<p class=wide>Call us.{drawings}"
    )
    assert (texts_of(path), warnings_of(path)) == (
        ["It is $7.", "Call us."],
        ["not read: 2 hidden passages, 2 pictures"],
    )


@pytest.mark.parametrize(
    "css",
    [
        "#offer > b:first-child { text-decoration: line-through }",
        "/* a } */ @media screen { p [data-old] { text-decoration-line: line-through } }",
        "p b { text-decoration: line-through } p b.new, a:hover { text-decoration: none }",
        "b[data-old] { text-decoration: red line-through } @media print { b { text-decoration: line-through } }",
    ],
)
def test_a_strike_from_a_style_sheet(file, css):
    path = file("a.html", f"<style>{css}</style><p id=offer>Now <b data-old>$9</b> <b class=new>$7</b>.")
    assert texts_of(path) == ["Now $7."]


def test_a_books_style_sheet_and_notes(tmp_path):
    items = '<item id="a" href="text/a.xhtml"/><item id="s" href="s.css" media-type="text/css"/><itemref idref="a"/>'
    chapter = '<link href="../s.css"/><p>It is <i class="x">9</i> 7.<a epub:type="noteref" href="#n">1</a></p>'
    parts = {"META-INF/container.xml": '<c><rootfile full-path="p.opf"/></c>', "p.opf": f"<package>{items}</package>"}
    parts |= {"s.css": ".x {text-decoration: line-through}", "text/a.xhtml": f'{chapter}<aside id="n">In May.</aside>'}
    assert texts_of(zipped(tmp_path / "a.epub", parts)) == ["It is 7 [In May]."]


PAGES = {
    "note": (
        "<p>It is $7.<sup><a href=#n>1</a></sup><ol><li id=n>Members only. <a href=#r>↩</a></ol>",
        ["It is $7 [Members only]."],
    ),
    "symbols": ("<p>5 <font face=Symbol>m</font>g <span style='font-family:Symbol'>£</span> 9", ["5 µg ≤ 9"]),
    "numerals": ("<ol type=i start=4><li>Go</ol><ol reversed><li>Set<li>Go</ol>", ["iv) Go", "2. Set", "1. Go"]),
    "nested table": (
        "<table><tr><th>Item<th>Prices<tr><td>Tea<td><table><tr><th>Size<th>Price<tr><td>S<td>4</table></table>",
        ["| Tea | Size: S, Price: 4. |"],
    ),
    "footer": (
        "<main>Hello.</main><footer><p>© 2001-2024<p>Call 020 7946 0000</footer>",
        ["Hello.", "Call 020 7946 0000"],
    ),
}


@pytest.mark.parametrize("kind", PAGES)
def test_pages(file, kind):
    html, texts = PAGES[kind]
    assert texts_of(file("a.html", html)) == texts


DOCUMENTATION = {
    "labels and roles": (
        "(keep)=\nSee {ref}`the rule <r-1>` and {py:func}`~a.b.run`.\n\n% a comment\n\nWrite `` {ref}`x` ``.",
        ["See the rule and run.", "Write {ref}`x`."],
    ),
    "note": ("```{warning}\n:class: big\nStop it first.\n```", ["Warning: Stop it first."]),
    "nested colons": ("::::{note}\nOne.\n\n:::{tip}\nTwo.\n:::\n::::\n\nThree.", ["Note: One.", "Tip: Two.", "Three."]),
    "title": (":::tip[Faster]\nUse a cable.\n:::", ["Faster: Use a cable."]),
    "code": ("```{code-block} python\n:linenos:\nx = {a}`b`\n```\n\n```{toctree}\nsetup\n```", ["x = {a}`b`"]),
    "shown as code": ("````\n(label)=\n```{note}\nHi\n```\n````", ["(label)=\n```{note}\nHi\n```"]),
    "list table": ("```{list-table}\n:header-rows: 1\n\n* - Plan\n  - Days\n* - Pro\n  - 30\n```", ["| Pro | 30 |"]),
    "version": ("```{versionadded} 2.1\nThe flag.\n```", ["Added in version 2.1: The flag."]),
    "indented": ('!!! danger "Hot"\n    Do not touch.\n\nWait.', ["Hot: Do not touch.", "Wait."]),
    "alert": ("> [!NOTE]\n> It is slow.", ["Note: It is slow."]),
    "footnote": ("It is 7.[^a]\n\n[^a]: 5 days a week.", ["It is 7 [5 days a week]."]),
    "percent": ("% of staff is rising.", ["% of staff is rising."]),
}


@pytest.mark.parametrize("kind", DOCUMENTATION)
def test_documentation_markup(file, kind):
    markdown, texts = DOCUMENTATION[kind]
    assert texts_of(file("a.md", markdown)) == texts


def test_documentation_tabs_and_heading_ids(file):
    tabs = "::::{tab-set}\n:::{tab-item} Linux\nUse apt.\n:::\n:::{tab-item} Mac\nUse brew.\n:::\n::::"
    expected = [("Setup > Linux", "Use apt."), ("Setup > Mac", "Use brew.")]
    assert sectioned(file("a.md", f"# Setup {{#setup}}\n\n{tabs}")) == expected


@pytest.mark.parametrize(
    ("name", "label", "first"),
    [
        ("a.txt", "{}  0:03\n", "Ann Lee (0:03)"),
        ("a.txt", "{} (00:03):\n", "Ann Lee (00:03)"),
        ("a.txt", "[00:00:03] {}: ", "Ann Lee (00:00:03)"),
        ("a.txt", "[{}] 10:00:03\n", "Ann Lee (10:00:03)"),
        ("a.txt", "{}: ", "Ann Lee"),
        ("a.md", "**{}:** ", "Ann Lee"),
    ],
)
def test_every_sentence_of_a_turn_names_its_speaker(file, name, label, first):
    turns = [("Ann Lee", "Are we late?"), ("Bo", "Yes."), ("Ann Lee", "Right. I will call.\n\nThen we wait.")]
    texts = texts_of(file(name, "\n\n".join(label.format(speaker) + words for speaker, words in turns)))
    assert texts[2:] == [f"{first}: Right. Ann Lee: I will call.", "Ann Lee: Then we wait."]


@pytest.mark.parametrize(
    "lines",
    [
        ["Q: Can I park?", "A: Yes. We have room.", "Q: Can I stay?", "A: No."],
        ["Owner: Ann", "Status: It is open. Call first.", "Owner: Bo", "Status: It is shut."],
        ["10:00:01 INFO: Started. All well.", "10:00:02 ERROR: Failed.", "10:00:03 INFO: Stopped."],
    ],
)
def test_other_labels_are_no_speakers(file, lines):
    assert texts_of(file("a.txt", "\n\n".join(lines))) == lines
