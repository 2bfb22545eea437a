"""Adding a file through the service, and removing it."""

import io
import json
import socket
import zipfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from selfrag import Index
from selfrag.api import make_runner
from selfrag.errors import OutageError
from selfrag.service import Answerer
from selfrag.web.app import create_app
from selfrag.web.uploads import routes
from selfrag.web.uploads.folders import ServedFolders
from selfrag.web.workers import Workers
from tests.fakes import Scripted, WordEmbeddings
from tests.web.office import MAX_BYTES, TOKEN, Office

OTTER = b"The otter sleeps in a holt."
FORM = {"Content-Type": "multipart/form-data; boundary=b"}


def client_of(index, *folders, **search_kwargs):
    answerer = Answerer(make_runner(index.as_retriever(search_kwargs=search_kwargs), Scripted()))
    app = create_app(answerer, Workers(2, 2), None, [], True, ServedFolders(index, folders, 5000) if folders else None)
    return TestClient(app, base_url="http://localhost")


def form(name, content=OTTER):
    """By hand, since an HTTP client would tidy the name."""
    head = f'--b\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return head.encode() + content + b"\r\n--b--\r\n"


def add(client, name, content=OTTER, headers=None, **filter):
    params = {"filter": json.dumps(filter)}
    return client.post("/documents", content=form(name, content), headers=FORM | (headers or {}), params=params)


def sources(client, **filter):
    listed = client.get("/documents", params={"filter": json.dumps(filter)}).json()
    return [Path(each["source"]).name for each in listed["documents"] + listed["unread"]]


def on_disk(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "home" / "docs").mkdir(parents=True)
    (folder / "Café.md").write_text("The café opens at nine.")
    return folder


@pytest.fixture
def index(folder):
    index = Index("index", embeddings=WordEmbeddings())
    index.sync(folder, exclude=["draft*"])
    return index


@pytest.fixture
def client(index, folder):
    return client_of(index, folder)


def test_a_file_is_found_at_once_and_can_be_removed_after_a_restart(client, index, folder):
    reply = add(client, "Q3: otters?.md")
    assert (reply.status_code, reply.json()["source"]) == (201, str(folder / "Q3_ otters_.md"))
    assert (folder / "Q3_ otters_.md").read_bytes() == OTTER
    assert "holt" in client.get("/search?q=otter&k=1").text
    restarted = client_of(Index("index", embeddings=WordEmbeddings()), folder)
    listed = restarted.get("/documents").json()
    own, added = (each["id"] for each in listed["documents"])
    assert [each["id"] for each in listed["uploads"]["added"]] == [added] == [reply.json()["id"]]
    assert [restarted.delete(f"/documents/{each}").status_code for each in (own, added, added)] == [403, 204, 404]
    assert [path.name for path in folder.iterdir()] == sources(restarted) == ["Café.md"]


def test_a_bad_name_or_file_leaves_nothing_behind(client, folder):
    (folder / "link.md").symlink_to(folder.parent / "outside.md")
    (folder / "sub.md").mkdir()
    before = on_disk(folder.parent)
    refusals = {
        ("../up.md", "/tmp/up.md", "sub.md/in.md", "..\\\\up.md"): (422, "has a folder in it"),
        ("", " ", ".", ".."): (422, "no name"),
        (".gitignore", ".hidden.md", "~$lock.docx"): (422, "hidden or temporary"),
        ("NUL.txt", "com1.md", "aux .tar.md"): (422, "device"),
        ("a\0.md", "a\x1b[2J.md", "exe.\u202edm.md"): (422, "control character"),
        ("x" * 253 + ".md", "é" * 130 + ".md"): (422, "too long"),
        ("secrets.json",): (422, "keys or passwords"),
        ("conftest.py", "photo.png", "notes.md.exe"): (422, "cannot be read"),
        ("Café.md", "CAFÉ.MD", "Cafe\u0301.md", "Café.md. ", "link.md", "sub.md"): (409, "already a file"),
        ("torn.pdf", "torn.zip"): (422, "not added: damaged"),
        ("draft.md",): (422, "rules leave out"),
    }
    for names, (status, reason) in refusals.items():
        for name in names:
            reply = add(client, name)
            assert (reply.status_code, reason in reply.json()["error"]) == (status, True), (name, reply.text)
    assert "not added: empty" in add(client, "blank.md", b"").text
    assert (
        on_disk(folder.parent) == before and sources(client) == ["Café.md"] and not list(Path("index/added").iterdir())
    )


def test_a_bad_request_saves_nothing(client, index, folder):
    in_chunks = iter([form("big.txt", b"x " * 10_000)])
    replies = {
        403: [
            add(client, "a.md", headers={"Origin": "http://other.example"}),
            add(client, "a.md", headers={"Origin": "http://localhost:3000"}),
            add(client, "a.md", headers={"Sec-Fetch-Site": "cross-site"}),
            client.delete("/documents/any", headers={"Origin": "null"}),
            add(client_of(index), "a.md"),
        ],
        413: [add(client, "big.txt", b"x" * 5001), client.post("/documents", content=in_chunks, headers=FORM)],
        422: [
            client.post("/documents", json={"file": "a.md"}),
            client.post("/documents", files={"other": ("a.md", OTTER)}),
            client.post("/documents", files={"file": ("a.md", OTTER)}, data={"filter": "{}"}),
            client.post("/documents?team=red", files={"file": ("a.md", OTTER)}),
            client.post("/documents", content=form("cut.md")[:-9], headers=FORM),
        ],
        400: [client.post("/documents", files=[("file", ("a.md", OTTER)), ("file", ("b.md", OTTER))])],
    }
    for status, refused in replies.items():
        assert [each.status_code for each in refused] == [status] * len(refused)
    assert [path.name for path in folder.iterdir()] == ["Café.md"]
    assert add(client, "full.txt", b"x " * 2500).status_code == 201


def test_an_outage_leaves_nothing_behind(client, folder, monkeypatch):
    def fail(*_):
        raise OutageError("down")

    monkeypatch.setattr(WordEmbeddings, "embed_documents", fail)
    assert add(client, "otter.md").status_code == 503
    assert [path.name for path in folder.iterdir()] == sources(client) == ["Café.md"]


def test_a_deleted_namesake_does_not_pass_for_a_damaged_file(client, index, folder):
    (folder / "menu.json").write_text('{"dish": "soup"}')
    index.sync(folder)
    (folder / "menu.json").unlink()
    assert add(client, "menu.json", b"\0\1\2").status_code == 422 and sources(client) == ["Café.md"]


def test_a_file_that_someone_has_edited_or_replaced_is_not_removed(client, folder):
    edited, replaced = (add(client, name).json()["id"] for name in ("edited.md", "replaced.md"))
    (folder / "edited.md").write_bytes(OTTER + b" It snores.")
    (folder / "replaced.md").rename(folder.parent / "moved.md")
    (folder / "replaced.md").symlink_to(folder.parent / "moved.md")
    before = on_disk(folder.parent)
    assert [client.delete(f"/documents/{each}").status_code for each in (edited, replaced)] == [403, 403]
    assert on_disk(folder.parent) == before


def test_an_archive_is_added_and_removed_whole(client, folder):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("a.md", "../b.md", "c.png"):
            archive.writestr(name, OTTER)
    added = add(client, "zoo.zip", packed.getvalue()).json()
    assert added["documents"] == 2 and added["warnings"][0].startswith("c.png: a picture")
    assert client.delete(f"/documents/{added['id']}").status_code == 204 and sources(client) == ["Café.md"]


def test_a_file_goes_only_to_its_own_tenants_folder(tmp_path):
    index = Index("index", embeddings=WordEmbeddings(), tenant_key="customer")
    for customer in ("public", "acme"):
        (tmp_path / customer).mkdir()
        index.sync(tmp_path / customer, metadata={"customer": customer})
    client = client_of(index, tmp_path / "public", tmp_path / "acme")
    assert client.get("/healthz").status_code == 200 and sources(client, customer="acme") == []
    assert [
        add(client, "a.md", **wanted).status_code
        for wanted in ({}, {"customer": ["acme", "public"]}, {"customer": "bolt"}, {"customer": "acme", "team": "red"})
    ] == [422, 422, 403, 403]
    assert add(client, "torn.pdf", customer="acme").status_code == 422
    for _ in range(2):  # the folder is still acme's when its last file has gone
        added = add(client, "otter.md", customer="acme").json()
        assert (sources(client, customer="acme"), sources(client, customer="public")) == (["otter.md"], [])
        filters = ["{}", '{"customer": "public"}', '{"customer": "acme"}']
        statuses = [client.delete(f"/documents/{added['id']}", params={"filter": each}).status_code for each in filters]
        assert statuses == [422, 404, 204]
    assert not on_disk(tmp_path / "public") and not on_disk(tmp_path / "acme")


def test_a_server_whose_filter_would_hide_a_new_file_takes_none(index, folder):
    for search_kwargs in ({"filter": {"team": "red"}}, {"in": [str(folder / "Café.md")]}):
        client = client_of(index, folder, **search_kwargs)
        assert client.get("/documents").json()["uploads"] is None and add(client, "a.md").status_code == 403


def test_an_upload_is_refused_before_its_body_and_a_stalled_one_is_timed_out(tmp_path, monkeypatch):
    monkeypatch.setattr(routes, "STALL_SECONDS", 0.05)
    (office := Office(tmp_path)).start()
    try:
        for token, length, status in (("guess", 99, b"401"), (TOKEN, 2 * MAX_BYTES, b"413"), (TOKEN, 99, b"408")):
            with socket.create_connection(("127.0.0.1", office.port), timeout=60) as connection:
                headers = f"Authorization: Bearer {token}\r\nContent-Length: {length}\r\nContent-Type: "
                start = f"POST /documents HTTP/1.1\r\nHost: localhost\r\n{headers}{FORM['Content-Type']}\r\n\r\n"
                connection.sendall(start.encode())
                assert connection.recv(12).endswith(status)
    finally:
        office.stop()
