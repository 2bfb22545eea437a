"""The page, in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import HANDBOOK
from tests.servers import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("page")
    (home / "zoo.txt").write_text(f"The zebra is fed at noon {MARKUP} every day. It is calm.")
    with serving("--index", home / "index", "--docs", HANDBOOK, "--docs", home / "zoo.txt", SELFRAG_TOKEN="s3cret") as (
        client,
        _,
    ):
        yield str(client.base_url)


@pytest.fixture
def page(browser, address):
    page, requested, errors = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark"), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    ask(page, "Hello", ".warning")
    page.keyboard.type("s3cret")
    page.get_by_role("button", name="New conversation").click()
    yield page
    assert errors == [] and all(url.startswith((address, "data:")) for url in requested)
    page.close()


def ask(page, question, awaited=".answer"):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")
    turn = page.locator("article").last
    expect(turn.locator(awaited).first).to_be_visible(timeout=60_000)
    return turn


def test_a_conversation_shows_its_evidence_by_keyboard(page):
    ask(page, "How much notice must employees give?")
    turn = ask(page, "and for contractors?")
    expect(turn.locator(".steps .done")).to_have_count(6)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(turn.locator("mark")).to_have_text("Contractors must give two weeks of notice.")
    expect(turn.locator("figure")).to_contain_text(
        "[1] handbook/working-here.txt, Working here > NoticeEmployees must give"
    )


def test_a_refusal_shows_searches_findings_and_why_on_a_dark_phone(page):
    turn = ask(page, "What is the default lock_timeout?")
    for text in ("does not mention lock_timeout", "Searched for", "screen_lock_timeout (related, but not the answer)"):
        expect(turn).to_contain_text(text)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 24, 29)"


def test_markup_stays_text(page):
    turn = ask(page, "When is the zebra fed?")
    turn.locator(".claim").first.click()
    expect(turn.locator("mark")).to_contain_text(MARKUP)
    expect(ask(page, MARKUP).locator("h2")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0 and page.title() == "selfrag"


def test_the_api_docs_load_offline(page, address):
    page.goto(f"{address}/docs")
    expect(page.get_by_text("/v1/chat/completions").first).to_be_visible(timeout=30_000)
