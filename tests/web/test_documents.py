"""The list of documents, their originals, filters, and what front ends send."""

import json
import socket

import pytest

from selfrag import Index
from tests.servers import eventually, serving

PAGE = "<script>alert(1)</script><p>The zebra is fed at noon.</p>"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    for team, days in (("uk", 28), ("us", 15)):
        (home / "docs" / team).mkdir(parents=True)
        (home / "docs" / team / "leave.md").write_text(f"# Leave\n\nStaff get {days} days of leave.")
        Index(home / "index").sync(home / "docs" / team, metadata={"team": team})
    (home / "docs" / "zoo.html").write_text(PAGE)
    (home / "docs" / "empty.md").touch()
    return home


@pytest.fixture(scope="module")
def client(home):
    with serving(
        "--index", home / "index", "--docs", home / "docs", "--concurrency", 1, "--queue", 1, SELFRAG_TOKEN="t"
    ) as (client, _):
        client.headers["Authorization"] = "Bearer t"
        yield client


def test_a_filter_or_a_folder_narrows_and_the_cache_knows_it(client, home):
    for narrowing, days in (
        ({"filter": {"team": "uk"}}, 28),
        ({"filter": {"team": "us"}}, 15),
        ({"in": [str(home / "docs" / "uk")]}, 28),
    ):
        answer = client.post("/ask", json={"question": "How many days of leave do staff get?", **narrowing}).json()[
            "answer"
        ]
        assert answer == f"Staff get {days} days of leave. [1]"
    assert [each["metadata"] for each in client.post("/search", json={"query": "zebra", "in": ["us"]}).json()] == [
        {"team": "us"}
    ]
    assert (
        client.post("/ask", json={"question": "What documents do you have?"}).json()["answer"]
        == "I answer from 3 documents: Leave (docs/uk/leave.md); Leave (docs/us/leave.md); zoo."
    )


def test_only_the_very_file_is_served_and_never_as_a_page(client, home):
    listed = client.get("/documents").json()
    assert [each["reason"][:5] for each in listed["unread"]] == ["empty"] and listed["documents"][0]["read_at"]
    url = f"/documents/{listed['documents'][-1]['id']}/file"
    original = client.get(url)
    assert (original.text, original.headers["content-type"]) == (PAGE, "text/plain; charset=utf-8")
    assert [client.get(each, headers={"Authorization": ""}).status_code for each in (url, "/documents")] == [401, 401]
    (home / "docs" / "zoo.html").rename(home / "elsewhere.html")
    (home / "secret").write_text(PAGE.upper())
    (home / "docs" / "zoo.html").symlink_to(home / "secret")
    assert client.get(url).status_code == 404
    assert "leads out of the folder" in Index(home / "index").sync(home / "docs").skipped[0]["reason"]
    assert client.get(url).status_code == 404
    (home / "docs" / "zoo.html").unlink()
    (home / "docs" / "zoo.html").write_bytes("<p>The café is a €2 ride away.".encode("cp1252"))
    Index(home / "index").sync(home / "docs")
    assert client.get(url).text == "<p>The café is a €2 ride away."


def test_watch_keeps_the_index_current_and_originals_and_uploads_take_a_flag_behind_a_proxy(docs):
    with serving("--docs", docs, "--watch", "--allow-host", "docs.example.com") as (client, _):
        (docs / "zoo.txt").write_text("The zebra is fed at noon.")
        assert eventually(lambda: len(client.get("/documents").json()["documents"]) == 5)
        assert client.get(f"/documents/{client.get('/documents').json()['documents'][0]['id']}/file").status_code == 403
        assert client.post("/documents", files={"file": ("otter.md", "It sleeps.")}).status_code == 403


def test_the_api_docs_have_a_token_working_examples_and_the_real_error_shape(client):
    described = client.get("/openapi.json").json()
    assert described["components"]["securitySchemes"] and "HTTPValidationError" not in json.dumps(described)
    for path, name in {
        "/ask": "AskRequest",
        "/check": "CheckRequest",
        "/search": "SearchRequest",
        "/v1/chat/completions": "ChatRequest",
    }.items():
        assert client.post(path, json=described["components"]["schemas"][name]["examples"][0]).status_code == 200


@pytest.mark.parametrize(("wanted", "reply"), [("title", "How much leave?"), ("tags", []), ("follow_ups", [])])
def test_a_front_ends_chores_do_not_run_the_loop(client, wanted, reply):
    prompt = f'### Task:\nMake it.\n### Output:\nJSON: {{ "{wanted}": ... }}\n'
    prompt += f"<chat_history>\nUSER: How much leave?\n{'x' * 9000}\n</chat_history>"
    body = client.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": prompt}]}).json()
    assert (json.loads(body["choices"][0]["message"]["content"]), body["selfrag"]) == ({wanted: reply}, None)


@pytest.mark.parametrize(
    ("said", "is_a_chore"),
    [("Provide a concise title for the conversation.", True), ("What is the short title of the chat policy?", False)],
)
def test_a_question_about_a_title_is_no_chore(client, said, is_a_chore):
    messages = [{"role": "user", "content": "hello"}, {"role": "user", "content": said}]
    assert (client.post("/v1/chat/completions", json={"messages": messages}).json()["selfrag"] is None) is is_a_chore


def test_stalled_uploads_hold_a_place_and_are_timed_out(client):
    with (
        socket.create_connection(("127.0.0.1", client.base_url.port)) as one,
        socket.create_connection(one.getpeername()) as other,
    ):
        for each in (one, other):
            each.sendall(b"POST /ask HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer t\r\n")
            each.sendall(b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n")
            assert each.recv(100).startswith(b"HTTP/1.1 100")  # the server is reading it
        assert client.post("/search", json={"query": "x"}).status_code == 429
        assert [each.recv(12) for each in (one, other)] == [b"HTTP/1.1 408"] * 2
    assert client.post("/search", json={"query": "x"}).status_code == 200


def test_a_filter_is_obeyed_or_refused_on_every_route(client):
    question = "How many days of leave do staff get?"
    for team, days in (("uk", 28), ("us", 15)):
        body = {"messages": [{"role": "user", "content": question}], "filter": {"team": team}}
        reply = client.post("/v1/chat/completions", json=body).json()
        assert reply["selfrag"]["answer"] == f"Staff get {days} days of leave. [1]"
    assert [each["metadata"] for each in client.get('/search?q=leave&filter={"team":"uk"}').json()] == [{"team": "uk"}]
    assert [each["metadata"] for each in client.get("/documents?in=us").json()["documents"]] == [{"team": "us"}]
    assert client.post("/search", json={"query": "leave", "in": []}).json() == []
    bodies = {"/ask": {"question": question}, "/search": {"query": question}, "/v1/chat/completions": body}
    for path, body in bodies.items():
        replies = [client.post(path, json=body | {key: {"team": "uk"}}) for key in ("filters", "where", "context")]
        replies += [client.post(path, json=body, params={key: '{"team": "uk"}'}) for key in ("filter", "team")]
        assert all(each.status_code == 422 and "a filter goes in" in each.text for each in replies)
    for url in ("/search?q=leave&team=uk", "/documents?filter=uk", "/documents?filter={}&filter={}"):
        assert client.get(url).status_code == 422
