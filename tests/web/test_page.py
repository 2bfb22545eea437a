"""The page on the real service, in real Chromium, by keyboard alone, at a desktop's width and a phone's."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from reportlab.pdfgen.canvas import Canvas

from tests.conftest import HANDBOOK, ROOT
from tests.servers import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FIREFOX = os.environ.get("SELFRAG_TEST_FIREFOX")
pytestmark = pytest.mark.skipif(not (CHROMIUM or FIREFOX), reason="needs Chromium on the PATH")
MARKUP = '<img src=x onerror="document.title=1">'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    docs = shutil.copytree(HANDBOOK, tmp_path_factory.mktemp("page") / "handbook")
    (docs / f"{MARKUP}.txt").write_text(f"The zebra is fed at noon {MARKUP} every day. It is calm.")
    (docs / "blank.md").touch()
    for country, fee in (("uk", 4), ("us", 6)):
        (docs / country / "hr").mkdir(parents=True)
        (docs / country / "hr" / "gym.md").write_text(f"# Gym\n\nThe gym costs {fee} coins a visit.")
    canvas = Canvas(str(docs / "boiler.pdf"))
    for text in ("Read this manual first.", "The boiler is serviced every October."):
        canvas.drawString(72, 600, text)
        canvas.showPage()
    canvas.save()
    with serving("--index", docs.with_name("index"), "--docs", docs, SELFRAG_TOKEN="s3crét") as (client, _):
        yield str(client.base_url)


@pytest.fixture(params=[1100, 360])
def page(browser, address, request):
    permissions = [] if FIREFOX else ["clipboard-read", "clipboard-write"]
    context = browser.new_context(viewport={"width": request.param, "height": 640}, permissions=permissions)
    page, requested, errors = context.new_page(), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    for said, typed in (("needs its access token", "guess"), ("token is wrong", "“s3crét”")):
        expect(page.get_by_role("alert")).to_contain_text(said)
        page.keyboard.type(f"{typed}\n")
    expect(page.locator("#holdings")).to_have_text("Ask about 8 documents. 1 file could not be read in full.")
    yield page
    assert errors == [] and all(url.startswith((address, "data:", "blob:")) for url in requested)
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth") <= request.param
    context.close()


def press(page, target):
    """Reach it with the Tab key."""
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("each => each === document.activeElement"):
            return page.keyboard.press("Enter")
        is_ahead = target.evaluate("each => document.activeElement.compareDocumentPosition(each) & 4")
        page.keyboard.press("Tab" if is_ahead else "Shift+Tab")
    raise AssertionError("the keyboard does not reach it")


def named(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def ask(page, question, awaited=".answer"):
    count = page.locator("article").count()
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")
    expect((turn := page.locator("article").nth(count)).locator(awaited).first).to_be_visible()
    return turn


def test_a_conversation_outlives_a_reload_and_can_be_left_and_deleted(page):
    ask(page, "How much notice must contractors give?")
    page.reload()
    expect(page.locator(".answer")).to_have_count(1)
    expect(ask(page, "Do they get paid leave?").locator(".answer")).to_contain_text("Contractors get no paid")
    press(page, named(page, "New conversation"))
    expect(page.locator("article")).to_have_count(0)
    page.go_back()
    expect(page.locator("article")).to_have_count(2)
    press(page, page.get_by_text("Conversations", exact=True))
    press(page, named(page, "Delete How much notice must contractors give?"))
    assert page.locator("article").count() == page.evaluate("localStorage.length") == 0


def test_evidence_is_drawn_in_sight_and_copied_clean(page):
    turn = ask(page, "What is the hotel limit in Europe?")
    press(page, turn.locator(".claim").last)
    expect(turn.locator("th")).to_have_text(["Destination", "Hotel a night", "Meals a day"])
    assert turn.locator("mark").first.bounding_box()["y"] + 20 < page.locator("footer").bounding_box()["y"]
    if os.environ.get("SCREENSHOT") and page.viewport_size["width"] > 1000:
        page.screenshot(path=ROOT / "docs" / "page.png")
    press(page, turn.get_by_text("What was done"))
    expect(turn.get_by_text("Every sentence has its quote")).to_be_visible()
    turn = ask(page, "How do I connect to the VPN?")
    assert turn.locator(".claim").last.text_content() == "vpn connect --profile office"
    press(page, named(page, "Copy"))
    expect(named(page, "Copied")).to_be_visible()
    assert "[1] handbook/it.html" in page.evaluate("navigator.clipboard.readText()")


def test_the_documents_are_listed_and_a_question_is_limited_to_a_folder(page):
    expect(page.locator("#starters button").first).to_be_visible()
    press(page, page.get_by_text("Documents", exact=True))
    for text in ("blank.md: empty", f"{MARKUP}.txt · read "):
        expect(page.locator("#listing")).to_contain_text(text)
    press(page, named(page, "Ask only handbook/us"))
    expect(ask(page, "When is the zebra fed?")).to_contain_text("Only handbook/us was searched")
    press(page, (turn := ask(page, "What does the gym cost?")).locator(".claim"))
    expect(turn.locator("figure")).to_have_text("[1] handbook/us/hr/gym.md, GymThe gym costs 6 coins a visit.")


def test_a_citation_opens_its_original_and_markup_stays_text(page):
    press(page, (turn := ask(page, "When is the boiler serviced?")).locator(".claim").first)
    expect(turn.get_by_role("link")).to_have_attribute("href", re.compile(r"documents/\w+/file#page=2"))
    press(page, (turn := ask(page, "When is the zebra fed?")).locator(".claim").first)
    expect(turn.locator("mark")).to_contain_text(MARKUP)
    with page.context.expect_page() as opened:
        press(page, turn.get_by_role("link"))
    expect(opened.value.locator("body")).to_contain_text(MARKUP)


def test_a_refusal_gives_a_next_step_and_findings_that_open(page):
    turn = ask(page, "What is the hotel limit for Narnia?")
    expect(turn.locator(".answer")).to_contain_text("add a document")
    press(page, turn.locator(".finding summary", has_text="Hotel a night: "))
    expect(turn.locator("th").first).to_be_visible()


def test_a_failure_is_explained_and_keeps_the_question(page):
    ways = {
        "cannot be reached": lambda route: route.abort(),
        "(502)": lambda route: route.fulfill(status=502, body="<h1>"),
    }
    for said, way in ways.items():
        page.route("**/ask", way, times=1)
        expect(ask(page, "When are salaries paid?", ".warning")).to_contain_text(said)
        expect(page.get_by_label("Question")).to_have_value("When are salaries paid?")
    page.route("**/ask", lambda _: None)
    press(page, named(page, "Retry"))
    press(page, named(page, "Stop"))
    expect(page.get_by_text("Stopped.")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    press(page, named(page, "Retry"))
    expect(page.locator(".answer")).to_contain_text("25th")


def test_ten_thousand_documents_are_shown_a_page_at_a_time(page):
    documents = [{"id": str(n), "source": f"/d/{n // 50}/{n}.md", "title": f"Note {n}"} for n in range(10_000)]
    page.route("**/documents", lambda route: route.fulfill(json={"documents": documents, "unread": [], "starters": []}))
    press(page, page.get_by_text("Documents", exact=True))
    expect(page.locator("#listing li")).to_have_count(100)
    page.get_by_label("Find a document").fill("note 9876")
    expect(page.locator("#listing li")).to_have_count(1)


def test_two_tabs_share_a_conversation(page):
    ask(page, "When are salaries paid?")
    (other := page.context.new_page()).goto(page.url)
    expect(other.get_by_role("alert")).to_contain_text("token")
    other.keyboard.type("s3crét\n")
    expect(other.locator("#holdings")).to_contain_text("8 documents")
    ask(other, "When is the zebra fed?")
    expect(page.locator("article")).to_have_count(2)


def test_a_list_is_drawn_with_its_levels(page):
    text = "Bring:\n\n- Tools\n\n  1. Saw\n\n- Lunch"
    drawn = "async text => (await import('./static/passage.js')).passageView(text).map(it => it.outerHTML).join('')"
    assert (
        page.evaluate(drawn, text)
        == '<p>Bring:</p><ul><li>Tools<ol><li value="1">Saw</li></ol></li><li>Lunch</li></ul>'
    )


def test_the_api_docs_load_offline(browser, address):
    (page := browser.new_page()).goto(f"{address}/docs")
    expect(page.get_by_role("button", name="Authorize", exact=True)).to_be_visible()
