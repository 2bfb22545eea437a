"""The page in real Chromium, at a phone's width unless a test says otherwise. Most steps are by keyboard alone."""

import os
import re
import shutil

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright

from tests.conftest import HANDBOOK, ROOT
from tests.servers import serving
from tests.web.office import MARKUP, MAX_BYTES, SUM, TOKEN, UNSURE, Office

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FIREFOX = os.environ.get("SELFRAG_TEST_FIREFOX")
pytestmark = pytest.mark.skipif(not (CHROMIUM or FIREFOX), reason="needs Chromium on the PATH")
expect.set_options(timeout=60_000)

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1100, "height": 700}
PAYDAY, ZEBRA, OTTER = "When are salaries paid?", "When is the zebra fed?", "Where does the otter sleep?"
SMALL_TARGETS = """() => [...document.querySelectorAll("button, summary, input:not([type=checkbox]), a.target")]
    .filter(each => each.checkVisibility() && Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map(each => each.outerHTML)"""
FILL_THE_STORAGE = """() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
        try { localStorage.setItem(size, "x".repeat(size)); } catch {}
    }
}"""
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("page"))
    office.start()
    yield office
    office.stop()


@pytest.fixture
def page(browser, office):
    permissions = [] if FIREFOX else ["clipboard-read", "clipboard-write"]
    context = browser.new_context(viewport=PHONE, permissions=permissions)
    context.set_default_timeout(60_000)
    page, requested, errors = context.new_page(), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    page.clock.install()
    page.goto(office.address)
    unlock(page)
    yield page
    office.reset()
    assert errors == [] and all(url.startswith((office.address, "data:", "blob:")) for url in requested)
    assert page.locator("img").count() == 0 and page.evaluate(SMALL_TARGETS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    context.close()


def unlock(page, typed=TOKEN):
    page.get_by_label("Access token").fill(typed)
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_be_focused()


def press(page, target):
    """Reach it with the Tab key."""
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("each => each === document.activeElement"):
            return page.keyboard.press("Enter")
        is_ahead = target.evaluate("each => document.activeElement.compareDocumentPosition(each) & 4")
        page.keyboard.press("Tab" if is_ahead else "Shift+Tab")
    raise AssertionError("the keyboard does not reach it")


def named(scope, name):
    return scope.get_by_role("button", name=name, exact=True).last


def send(page, question):
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")


def ask(page, question):
    count = page.locator("#turns article").count()
    send(page, question)
    expect(turn := page.locator("#turns article").nth(count)).to_be_visible()
    return turn


def let_time_pass_until(page, target):
    """The page's own timers are run early, for as long as it takes."""
    for _ in range(600):
        if target.is_visible():
            return
        page.clock.fast_forward(10_000)
        page.wait_for_timeout(100)
    expect(target).to_be_visible()


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def test_a_conversation_with_a_chat_model_outlives_a_reload(page, office):
    turn = ask(page, PAYDAY)
    expect(turn.locator(".answer")).to_have_text("Salaries are paid on the 25th.")
    expect(turn.locator(".source summary")).to_have_text("[1] handbook/working-here.txt, Working here > Pay")
    page.locator("#question").fill("And how")
    page.reload()
    expect(page.locator("#question")).to_have_value("And how")
    turn = ask(page, "And how often is it reviewed?")
    expect(turn.locator(".answer")).to_have_text("Pay is reviewed in April.")
    assert PAYDAY in office.model.prompts("route")[-1]
    press(page, turn.get_by_text("What was done"))
    expect(turn.get_by_text("Every sentence has its quote")).to_be_visible()
    expect(named(page, "New conversation")).to_be_in_viewport()
    press(page, named(page, "New conversation"))
    expect(page.locator("article")).to_have_count(0)
    page.go_back()
    expect(page.locator("article")).to_have_count(2)


def test_a_table_is_drawn_checked_row_by_row_and_taken_away(page):
    turn = ask(page, "List the hotel limits.")
    expect(turn.locator(".answer tr")).to_have_text(["DestinationHotel a night", "Domestic€120", "Europe€160"])
    press(page, turn.locator(".marks").last)
    expect(turn.locator("mark")).to_have_text(["Europe", "€160", "€55"])
    assert turn.locator("mark").first.bounding_box()["y"] + 20 < page.locator("footer").bounding_box()["y"]
    saved = downloaded(page, named(turn.locator(".answer"), "Download as CSV"))
    assert saved.read_text("utf-8-sig") == "Destination,Hotel a night\nDomestic,€120\nEurope,€160\n"
    press(page, named(turn, "Copy with sources"))
    expect(named(turn, "Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "| Europe | €160 [2] |" in copied and '[2] handbook/expenses.md, Expenses > Travel limits: "| Eu' in copied

    turn = ask(page, "Which sign is the pipe?")
    expect(turn.locator(".answer code")).to_have_text("a | b")
    page.evaluate("() => { window.hidden = navigator.clipboard; delete Navigator.prototype.clipboard; }")  # plain HTTP
    named(turn, "Copy with sources").click()
    assert "The pipe is `a | b`. [1]" in page.evaluate("window.hidden.readText()")
    turn.locator(".source summary").click()
    expect(turn.locator("td")).to_have_text(["a | b", "pipe", "=1+1", "sum"])
    assert "'=1+1,sum" in downloaded(page, named(turn, "Download as CSV")).read_text()


def test_code_and_links_are_drawn_and_selecting_opens_nothing(page):
    expect(ask(page, "How do I connect to the VPN?").locator("pre")).to_have_text("vpn connect --profile office")
    turn = ask(page, "Where do I report a broken build?")
    links = turn.locator(".answer a").evaluate_all("links => links.map(each => each.href)")
    assert links == ["https://example.org/new_(build)", "mailto:help@example.org"]
    words = turn.locator(".claim").first
    words.dblclick(position={"x": 15, "y": 8})
    page.clock.fast_forward(1000)
    assert page.evaluate("getSelection().toString()").strip() == "Report" and turn.locator("figure").count() == 0
    page.evaluate("getSelection().removeAllRanges()")
    words.click()
    expect(turn.locator("figure a").first).to_have_attribute("href", links[0])


def test_text_is_drawn_with_its_lists_and_no_mark_stands_alone(page):
    draw = "async text => (await import('./static/text/blocks.js')).blocksView(text).map(it => it.outerHTML).join('')"
    for text, drawn in {
        "Bring:\n\n- Tools\n\n  1. Saw\n\n- Lunch": (
            '<p>Bring:</p><ul><li>Tools<ol><li value="1">Saw</li></ol></li><li>Lunch</li></ul>'
        ),
        "Run: ```sh\na | `b`\n```": "<p>Run:</p><pre><code>a | `b`</code></pre>",
        "**So** 2**3**4 <b> [x](data:y)": "<p><strong>So</strong> 2**3**4 &lt;b&gt; [x](data:y)</p>",
    }.items():
        assert page.evaluate(draw, text) == drawn
    lone_marks = """async () => {
        const { answerView } = await import("./static/answers/claims.js");
        const lone = [];
        for (const start of ["", "one two ", "https://example.org/"]) for (let length = 1; length < 80; length++) {
            const text = start + "n".repeat(length);
            const view = answerView({ answer: `${text} [1][2]`, claims: [{ text, citations: [1, 2] }] }, () => {});
            document.querySelector("main").append(view);
            const marks = view.querySelector(".marks").getBoundingClientRect();
            if (marks.left < view.getBoundingClientRect().left + 1) lone.push(text);
            view.remove();
        }
        return lone;
    }"""
    assert page.evaluate(lone_marks) == []


def test_doubt_shows_its_passages_and_a_computed_result_its_query(page):
    turn = ask(page, UNSURE)
    expect(turn.locator(".doubt .verdict")).to_have_text("Not sure")
    expect(turn.locator(".finding").first).to_contain_text("handbook/it.html, IT and security > VPN")
    expect(turn.locator(".finding pre").first).to_have_text("vpn connect --profile office")
    turn = ask(page, "What was the North invoiced?")
    expect(turn.locator("pre")).to_have_text(SUM)
    expect(turn.locator("td")).to_have_text(["North", "42", "South", "7"])
    expect(turn.locator("> .warning")).to_contain_text('1 cell of Amount ("TBC")')
    expect(turn.locator("> .note")).to_contain_text("all 4 rows of handbook/invoices.csv")
    assert turn.locator(".doubt").count() == 0


def test_an_original_opens_or_says_why_not_and_markup_stays_text(page, office):
    turn = ask(page, "When is the boiler serviced?")
    press(page, turn.get_by_text("handbook/boiler.pdf, page 2"))
    expect(turn.get_by_role("link")).to_have_attribute("href", re.compile(r"documents/\w+/file#page=2"))
    press(page, (turn := ask(page, ZEBRA)).locator(".marks"))
    expect(turn.locator("mark")).to_contain_text(MARKUP)
    for button in ("left", "middle"):
        with page.context.expect_page() as opened:
            turn.get_by_role("link").click(button=button)
        expect(opened.value.locator("body")).to_contain_text(MARKUP)
    opened.value.goto(f"{office.address}/{turn.get_by_role('link').get_attribute('href')}")  # as a copied link would
    expect(opened.value.locator("main")).to_contain_text("It needs the access token")


def test_a_dropped_file_is_asked_about_and_its_answer_and_limit_follow_it(page, office):
    press(page, named(ask(page, OTTER), "Add a document"))
    expect(named(page, "Add documents")).to_be_visible()
    office.server_may_reply.clear()
    for file in {"otter.md": "The otter sleeps in a holt.", "LEAVE.md": "x", "big.txt": "x" * (MAX_BYTES + 1)}.items():
        page.evaluate(DROP, list(file))
    page.evaluate(DROP, ["torn.pdf", "%PDF-1.4"])
    expect(page.get_by_role("progressbar", name="otter.md")).to_be_visible()
    office.server_may_reply.set()
    said = ["Added otter.md", "already a file named LEAVE.md", "keep it to 1 MB", "not added: damaged; open it"]
    expect(page.locator("#uploads li")).to_contain_text(said)
    press(page, named(page, "Ask only this"))
    turn = ask(page, OTTER)
    expect(turn.locator(".answer")).to_have_text("The otter sleeps in a holt.")
    page.wait_for_function("() => JSON.parse(Object.values(localStorage)[0]).turns[1].editions")

    press(page, named(page, "Documents"))
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)
    press(page, named(page, "Remove handbook/otter.md"))
    expect(page.locator("#listing")).not_to_contain_text("otter")
    assert not (office.docs / "otter.md").exists()
    expect(turn.locator(".changes")).to_contain_text("handbook/otter.md is no longer among the documents.")
    expect(page.locator("#limit")).to_contain_text("no longer among the documents: handbook/otter.md")

    (office.docs / "otter.md").write_text("The otter sleeps on a raft.")
    office.index.sync(office.docs)
    let_time_pass_until(page, page.locator("#listing").get_by_text("otter.md"))  # the list is still open
    expect(turn.locator(".changes")).to_contain_text("handbook/otter.md has changed since this answer.")
    (office.docs / "otter.md").unlink()
    page.locator("#listing a", has_text="otter.md").click()
    expect(page.get_by_role("alert").filter(has_text="The file is gone")).to_be_visible()
    office.index.sync(office.docs)


def test_a_limit_outlives_a_reload_and_holds_for_suggestions(page, office):
    assert office.model.calls == []  # nothing is paid for until it is asked for
    press(page, named(page, "Documents"))
    expect(page.get_by_text("blank.md")).to_be_hidden()
    press(page, page.get_by_text("2 files could not be read in full"))
    expect(page.locator("#unread li")).to_contain_text(["blank.md: empty", "logo.png: a picture; whoever runs"])
    assert page.evaluate(SMALL_TARGETS) == []
    named(page, "Ask only handbook/us").click()
    page.reload()
    expect(page.locator("#limit")).to_contain_text("Asking only handbook/us")
    named(page, "Suggest questions").click()
    expect(page.locator("#suggestions")).to_have_text('SuggestionsTell me about "Gym".')
    named(page, 'Tell me about "Gym".').click()
    expect(page.locator(".source")).to_have_text("[1] handbook/us/hr/gym.md, Gym")
    expect(ask(page, ZEBRA)).to_contain_text("Only handbook/us was searched")


def test_a_long_list_comes_in_pages_and_says_how_documents_get_in(page):
    documents = [{"id": str(n), "source": f"/d/{n // 50}/{n}.md", "title": f"Note {n}"} for n in range(10_000)]
    listing = {"documents": documents, "unread": [], "uploads": None}
    page.route("**/documents", lambda route: route.fulfill(json=listing))
    named(page, "Documents").click()
    expect(page.locator("#listing li")).to_have_count(100)
    expect(page.get_by_text("selfrag ingest FOLDER")).to_be_visible()
    page.get_by_label("Find a document").fill("note 9876")
    expect(page.locator("#listing li")).to_have_count(1)


def test_a_grid_is_run_stopped_resumed_opened_and_downloaded(page, office):
    page.set_viewport_size(DESKTOP)
    press(page, named(page, "Grid"))
    page.keyboard.type(f"What does the gym cost?\n{ZEBRA}")
    press(page, page.locator("#grid-chosen"))
    press(page, named(page, "None"))
    page.get_by_label("Find documents to choose").fill("gym")
    press(page, named(page, "All"))
    office.model_may_reply.clear()
    named(page, "Run").dblclick()
    press(page, named(page, "Stop"))
    expect(page.locator("#grid-status")).to_have_text("0 of 2 documents done.")
    office.model_may_reply.set()
    press(page, named(page, "Go on"))
    expect(page.locator("#grid-status")).to_have_text("2 of 2 documents done.")
    page.reload()
    named(page, "Grid").click()
    cells = ["It costs 4 coins.", "not found", "It costs 6 coins.", "not found"]
    expect(page.locator("#grid td")).to_have_text(cells)
    press(page, named(page, "It costs 6 coins."))
    expect(page.locator("#cell mark")).to_have_text("The gym costs 6 coins a visit.")
    page.keyboard.press("Escape")
    with downloaded(page, named(page, "Download for Excel")).open("rb") as file:
        assert load_workbook(file).active["E2"].value == "The gym costs 4 coins a visit."
    assert "It costs 6 coins.,The gym costs 6" in downloaded(page, named(page, "Download as CSV")).read_text()


def test_a_double_click_deletes_one_conversation_and_that_can_be_undone(page):
    ask(page, PAYDAY)
    named(page, "New conversation").click()
    expect(page.locator("article")).to_have_count(0)
    ask(page, ZEBRA)
    named(page, "Conversations").click()
    expect(page.locator("#saved [aria-current]")).to_have_text(re.compile(rf"{ZEBRA}.*20\d\d.*open now"))
    named(page, f"Delete {ZEBRA}").dblclick()
    expect(named(page, f"Undo deleting {ZEBRA}")).to_be_focused()
    assert page.locator("article").count() == 0 and page.evaluate("localStorage.length") == 1
    page.keyboard.press("Enter")
    expect(named(page, f"Delete {ZEBRA}")).to_be_focused()
    assert page.locator("article").count() == 1 and page.evaluate("localStorage.length") == 2


def test_a_question_under_way_outlives_a_double_click_a_reload_and_a_new_conversation(page, office):
    office.model_may_reply.clear()
    page.locator("#question").fill(PAYDAY)
    named(page, "Ask").dblclick()
    expect(page.locator("#progress")).to_have_text("Reading the question…")
    named(page, "Stop").dblclick()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    named(page, "Retry").dblclick()
    expect(page.locator("#progress")).to_be_visible()
    page.reload()
    expect(page.locator("article")).to_contain_text(f"{PAYDAY}This question has no answer yet.")
    press(page, named(page, "Retry"))
    press(page, named(page, "New conversation"))
    expect(page.locator("article")).to_have_count(0)
    office.model_may_reply.set()
    page.wait_for_function("() => JSON.parse(Object.values(localStorage)[0]).turns.length")
    page.go_back()
    expect(page.locator("article")).to_contain_text(["paid on the 25th"])


def test_a_question_that_failed_is_explained_and_kept(page, office):
    office.is_model_down = True
    send(page, PAYDAY)
    expect(page.locator("article .warning")).to_contain_text("A model or the search is out")
    page.route("**/ask", lambda route: route.fulfill(status=502, body="<h1>"), times=1)
    send(page, PAYDAY)
    expect(page.locator("article .warning")).to_contain_text("(502)")
    named(page, "New conversation").click()
    page.reload()
    named(page, "Conversations").click()
    page.get_by_role("link", name=PAYDAY).click()
    office.is_model_down = False
    named(page, "Retry").click()
    expect(page.locator(".answer")).to_contain_text("25th")


def test_one_notice_lasts_while_the_server_is_down_or_frozen(page, office):
    office.stop()
    try:
        send(page, PAYDAY)
        named(page, "Retry").click()
        send(page, ZEBRA)
        expect(page.get_by_role("button", name="Retry")).to_have_count(2)
        expect(page.get_by_text("cannot be reached")).to_have_count(1)
    finally:
        office.start()
    let_time_pass_until(page, page.locator("footer:has(#connection[hidden])"))
    assert page.get_by_text("cannot be reached").count() == 0

    office.server_may_reply.clear()
    named(page, "Retry").click()
    let_time_pass_until(page, page.get_by_text("The server is not responding"))
    let_time_pass_until(page, page.get_by_text("This is taking a while"))
    office.server_may_reply.set()
    expect(page.locator(".answer")).to_contain_text("noon")
    expect(page.locator("#connection")).to_be_hidden()


def test_lock_hides_saved_answers_in_every_tab_and_the_right_token_clears_its_notices(page):
    (other := page.context.new_page()).goto(page.url)
    unlock(other, f"“{TOKEN}”")
    ask(other, PAYDAY)
    expect(page.locator(".answer")).to_contain_text("25th")
    press(page, named(page, "Lock"))
    for tab in (page, other):
        expect(tab.get_by_role("alert")).to_contain_text("Locked")
        assert "alaries" not in tab.content() and "handbook" not in tab.content()
    page.reload()
    expect(page.get_by_role("alert")).to_have_text("This server needs its access token.")
    page.keyboard.type("guess\n")
    expect(page.get_by_role("alert")).to_contain_text("token is wrong")
    assert "alaries" not in page.content()
    unlock(page)

    page.evaluate("sessionStorage.token = 'since replaced'")
    send(page, ZEBRA)
    expect(page.get_by_role("alert")).to_contain_text("token is wrong")
    unlock(page)
    expect(page.locator("article h2")).to_have_text([PAYDAY, ZEBRA])
    assert "token" not in page.locator("body").inner_text()


def test_an_answer_is_shown_though_the_browser_has_no_room_for_it(page):
    page.evaluate(FILL_THE_STORAGE)
    expect(ask(page, PAYDAY)).to_contain_text("25th")
    expect(page.get_by_role("alert")).to_contain_text("no room")


def test_a_conversation_that_an_earlier_version_stored_opens(page):
    ask(page, PAYDAY)
    page.evaluate(
        """() => {
        const [{ editions, ...result }] = JSON.parse(Object.values(localStorage)[0]).turns;
        localStorage.setItem("selfrag:lq0x0000", JSON.stringify({ turns: [result, result], limit: null }));
        location.hash = "lq0x0000";
    }"""
    )
    expect(page.locator(".answer")).to_have_count(2)
    named(page, "Conversations").click()
    expect(page.locator("#saved [aria-current]")).to_contain_text("2023")


def test_a_newcomer_with_no_key_starts_from_an_empty_folder(browser, tmp_path):
    (tmp_path / "handbook").mkdir()
    with serving("--docs", tmp_path / "handbook") as (client, _), browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        page.route("**/suggestions", lambda route: route.fulfill(json=[]))  # each would cost a question
        page.goto(str(client.base_url))
        expect(page.locator("#holdings")).to_have_text("There are no documents yet.")
        with page.expect_file_chooser() as chooser:
            named(page, "Add documents").click()
        chooser.value.set_files([HANDBOOK / "expenses.md", HANDBOOK / "leave.md"])
        expect(page.locator("#uploads li")).to_contain_text(["Added expenses.md", "Added leave.md"])
        turn = ask(page, "How many days of annual leave do employees get?")
        expect(turn.locator(".answer")).to_contain_text("25 days")
        expect(turn.locator(".source")).to_contain_text("handbook/leave.md, Leave > Annual leave")
        if os.environ.get("SCREENSHOT"):
            ask(page, "What is the hotel limit in Europe?").locator(".marks").last.click()
            page.set_viewport_size({"width": 900, "height": page.locator("body").evaluate("it => it.scrollHeight")})
            page.screenshot(path=ROOT / "docs" / "page.png")

        named(page, "Documents").click()
        (tmp_path / "handbook" / "leave.md").unlink()
        with context.expect_page() as opened:
            page.get_by_role("link", name="leave.md").click()
        expect(opened.value.locator("main")).to_contain_text("The file is gone")


def test_the_api_docs_load_offline(browser, office):
    (page := browser.new_page()).goto(f"{office.address}/docs")
    expect(page.get_by_role("button", name="Authorize", exact=True)).to_be_visible()
    page.close()
