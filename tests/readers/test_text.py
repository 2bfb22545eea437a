import unicodedata

import pytest

from selfrag.errors import UnreadableFile
from selfrag.readers import read
from selfrag.readers.delimited import read_csv_rows
from selfrag.text.decode import decode
from tests.readers.shown import blocks_of


@pytest.fixture
def blocks(tmp_path):
    def read_as(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return blocks_of(tmp_path / name)

    return read_as


def texts(blocks):
    return [block.text for block in blocks]


def placed(blocks):
    return [(*block.section, block.text) for block in blocks]


PROSE = "Café\n====\n\nJosé gets 25 days in Zürich.\n\n- Lunch costs €12.\n"
SAMPLES = {
    **dict.fromkeys(["a.md", "a.txt", "a.rst"], PROSE),
    "a.html": "<h1>Café</h1>\n<p>José gets 25 days.</p>\n",
    "a.csv": "name,days\nJosé,25 days\n",
    "a.json": '{"José":\n"25 days"}',
    "a.jsonl": '{"José": "25 days"}\n{"a": 1}\n',
}
SAVED = {
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-8-sig")},
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "zero-width": lambda text: "\u200b" + text.replace("days", "da\u200bys"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_how_a_file_was_saved_changes_nothing(blocks, name, saved):
    clean = blocks(name, SAMPLES[name])
    assert "José" in clean[0].text
    assert blocks(f"-[odd] é {name.upper()}", SAVED[saved](SAMPLES[name])) == clean


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp1252", text) for text in ("Price £5", "São João não é", "Blåbærsyltetøy på brød", "It’s 25°C ± 2")),
        ("cp1250", "Zażółć gęślą jaźń. Pracownicy mają dwadzieścia pięć dni urlopu, które można przenieść."),
        ("cp1251", "Привет, как дела? Это проверка кодировки."),
        ("cp932", "これは日本語のテキストです。休暇は二十五日です。"),
        ("utf-16-le", "员工每年有二十五天带薪假期。\n"),
        ("utf-16-be", "Привет мир"),
        ("utf-8", "one stray\n\0byte in a line of text"),
    ],
)
def test_decode(encoding, text):
    assert decode(text.encode(encoding)) == text


def test_text_joins_wrapped_lines_but_not_items(blocks):
    text = """Leave
=====
Requests for leave go to the office of
Maria Lopez, who answers by day number
8. She is away in August.

Rules
-----
Remember:
- Bring your badge to the office on
  every day of the week.
- Be kind
"""
    assert placed(blocks("README", text)) == [
        (
            "Leave",
            "Requests for leave go to the office of Maria Lopez, who answers by day number 8. She is away in August.",
        ),
        ("Leave", "Rules", "Remember:"),
        ("Leave", "Rules", "- Bring your badge to the office on every day of the week."),
        ("Leave", "Rules", "- Be kind"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["2024-01-05 10:00 the server was started by ann", "2024-01-05 10:05 the server was stopped by bob"],
        ["owner: the platform team on the second floor", "backup: every night at two, kept for a month"],
        ["The badge office is on the second floor.", "The canteen closes at three on Fridays."],
        [f"Locker {number} belongs to the team in room {number}0" for number in range(1, 6)],
        [f"locker {number} belongs to the team in room {number}0" for number in range(1, 6)],
        ["milk", "eggs", "flour"],
    ],
)
def test_text_keeps_records_apart(blocks, lines):
    assert texts(blocks("a.txt", "\n".join(lines))) == lines


def test_markdown_structure(blocks):
    found = blocks(
        "a.md", '---\ntitle: "Guide"\nowner: Ann\n---\n## Run\n```sh\n# note\nls\n```\n|a|b|\n|-|-|\n|1|x|y|\n'
    )
    assert [(block.kind, block.section, block.header, block.text) for block in found] == [
        ("prose", ("Guide",), "", "owner: Ann"),
        ("code", ("Guide", "Run"), "", "# note\nls"),
        ("row", ("Guide", "Run"), "| a | b |", "| 1 | x\\|y |"),
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Send <your-key> FROM <table> in a <script> tag.", "Send <your-key> FROM <table> in a <script> tag."),
        ("<your-key>\ngoes here", "<your-key> goes here"),
        ("Press <kbd>Esc</kbd><br>twice<!-- no -->.", "Press Esc twice."),
        (
            "[Site](https://a.example/x), [near](b.md), <https://b.example>",
            "Site (https://a.example/x), near, https://b.example",
        ),
        ("![A red valve](v.png)", "A red valve"),
        ("It is 2*3*4 in __init__.py, *not* **more**.", "It is 2*3*4 in __init__.py, not more."),
        ("    This is only an indented\n    sentence of prose.", "This is only an indented sentence of prose."),
        ("---\nNot front matter.\n\n---", "Not front matter."),
    ],
)
def test_markdown_loses_no_words(blocks, source, text):
    assert [(block.kind, block.text) for block in blocks("a.md", source)] == [("prose", text)]


def test_an_examples_title_leads_in_to_its_code_and_ends_no_section(blocks):
    page = """<h2>Retries <a class="permalink">¶</a></h2>
    <div class="example"><h3>Example:</h3><pre>Retries 3</pre></div><p>Zero turns it off.</p>"""
    assert placed(blocks("a.html", page)) == [
        ("Retries", text) for text in ("Example:", "Retries 3", "Zero turns it off.")
    ]


def test_html_drops_navigation_and_keeps_structure(blocks):
    page = """<title>Site</title><nav>Home</nav><main><h1>Settings<a class="headerlink">¶</a></h1><script>x()</script>
    <div class="note"><h3>Note</h3><p>Restart first.</p></div>
    <dl><dt>timeout</dt><dt>wait</dt><dd>At most 2<sup>31</sup>.</dd></dl><p hidden>No.</p>
    <ol start="3"><li>Stop<li>Go</ol>One<br><br>Two
    <h2><button>Why?</button></h2><div role="region" hidden>Because.</div></main><footer>Legal</footer>"""
    assert placed(blocks("a.html", page)) == [
        ("Settings", "Note: Restart first."),
        ("Settings", "timeout, wait", "At most 2^31."),
        *(("Settings", text) for text in ("3. Stop", "4. Go", "One", "Two")),
        ("Settings", "Why?", "Because."),
    ]


def test_html_rows_stand_alone(blocks):
    page = "<table><tr><th>Team<th>Name<tr><td rowspan=2>Red<td>Ann<tr><td><table><tr><td>Bob</table></table>"
    assert [(block.header, block.text) for block in blocks("a.html", page)] == [
        ("| Team | Name |", "| Red | Ann |"),
        ("| Team | Name |", "| Red | Bob |"),
    ]


def test_html_with_unclosed_font_tags(blocks):
    assert texts(blocks("a.html", "<font size=2>x<br>" * 3000)) == [" ".join("x" * 3000)]


def test_html_declared_charset_and_text_after_the_end(blocks):
    page = '<html><meta charset="koi8-r"><body><p>Да</p></body></html><p>Нет</p>'
    assert texts(blocks("a.html", page.encode("koi8-r"))) == ["Да", "Нет"]


def test_rst_keeps_sphinx_text_and_opens_no_file(blocks, tmp_path, capfd):
    (tmp_path / "secret.txt").write_text("swordfish")
    source = f"""API
===

.. py:function:: connect(host)
   :noindex:

   Calls :func:`~net.open`, see :ref:`the guide <guide>` and missing_.

   :param host: Its name.

   .. versionadded:: 2.1

.. note::

   Be *careful*.

.. include:: {tmp_path}/secret.txt

.. raw:: html

   <b>raw</b>

.. code-block:: python
   :caption: Example

   x = 1

.. list-table::
   :header-rows: 1

   * - Key
     - Default
   * - port
     - 80
"""
    found = blocks("a.rst", source)
    assert placed(found) == [
        ("API", "connect(host)", "Calls net.open, see the guide and missing."),
        ("API", "connect(host)", "param host: Its name."),
        ("API", "connect(host)", "New in version 2.1"),
        ("API", "Note: Be careful."),
        ("API", "x = 1"),
        ("API", "| port | 80 |"),
    ]
    assert found[-1].header == "| Key | Default |"
    assert "swordfish" not in str(blocks("b.rst", f"Hi\n\n.. csv-table::\n   :file: {tmp_path}/secret.txt\n"))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "text",
    [
        'name,price\nTea,"1,50"\nJam,"2,25"\n',
        "name;price\nTea;1,50\nJam;2,25",
        "sep=;\nname;price\nTea;1,50\nJam;2,25\n",
        "name\tprice\nTea\t1,50\nJam\t2,25\n",
        "Prices, spring\n\nname;price\n;\nTea;1,50\n\nJam;2,25\n;\n",
        ";Prices;;\n;name;price;\n;Tea;1,50;\n;Jam;2,25;\n",
    ],
)
def test_csv_dialects(text):
    assert read_csv_rows(text) == (["name", "price"], [["Tea", "1,50"], ["Jam", "2,25"]])


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("Tea,1\nJam,2", [], [["Tea", "1"], ["Jam", "2"]]),
        ("item,2023,2024\nTea,1", ["item", "2023", "2024"], [["Tea", "1", ""]]),
        ('a,b\n"open,1\nnext,2', ["a", "b"], [['"open', "1"], ["next", "2"]]),
        ('a,b\n"two\nlines",1', ["a", "b"], [["two\nlines", "1"]]),
        ("question\nWho, if anyone?\nWhy?\nWhen?", ["question"], [["Who, if anyone?"], ["Why?"], ["When?"]]),
        ("Site,Q1,,Q2,\n,in,out,in,out\nA,1,2,3,4", ["Site", "Q1 in", "Q1 out", "Q2 in", "Q2 out"], [list("A1234")]),
        ("", [], []),
    ],
)
def test_csv_shapes(text, header, rows):
    assert read_csv_rows(text) == (header, rows)


def test_stacked_tables_keep_their_own_titles_and_headers(blocks):
    found = blocks("a.csv", "Prices\nitem,price\nTea,1\n\nStock\nshop,left\nNorth,7\n")
    assert [(block.header, block.text) for block in found] == [
        ("", "Prices"),
        ("| item | price |", "| Tea | 1 |"),
        ("", "Stock"),
        ("| shop | left |", "| North | 7 |"),
    ]


def test_json_records_carry_their_key_path(blocks):
    source = """{"url": "http://a.example", // edited by hand
    "db": {"port": 5432, "tls": true,},
    "org": {"staff": [{"name": "Ann", "pay": {"rate": 1.50}, "tags": ["a", "b"]}]}}"""
    assert placed(blocks("a.json", source)) == [
        ("url: http://a.example",),
        ("db.port: 5432; db.tls: true",),
        ("org.staff", "name: Ann; pay.rate: 1.50; tags: a, b"),
    ]


def test_a_long_record_repeats_its_name(blocks):
    assert texts(blocks("a.json", f'[{{"name": "Ann", "bio": "{"x" * 2000}", "age": 31}}]'))[1] == "name: Ann; age: 31"


def test_bad_json_names_its_line(blocks, tmp_path):
    with pytest.raises(UnreadableFile, match="line 2, column 6"):
        blocks("a.json", '{\n"a": oops}')
    assert texts(blocks("a.jsonl", '{"a": 1}\n{oops\n{"a": 2}')) == ["a: 1", "a: 2"]
    assert read(tmp_path / "a.jsonl").warnings == ["not valid JSON at line 2; correct it"]
