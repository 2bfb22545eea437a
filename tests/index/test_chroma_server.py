"""Two replicas with no index of their own, on a real `chroma run`."""

import json
import random
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx
import pytest
from langchain_core.documents import Document

from selfrag import Index, InputError, OutageError, StorageError
from selfrag.filters import Filter
from selfrag.index.chroma_records import Record
from selfrag.index.chroma_server import ChromaServer, Editions
from tests.fakes import WordEmbeddings, openai_server
from tests.ingest_process import cap_file_size
from tests.servers import BIN, free_port, running, serving

NAMES = ["heron", "stoat", "vole"]
PAYDAY = {"question": "When are salaries paid?"}
KILLED_PUBLISH = """
import os, signal, sys
from selfrag import Index
from selfrag.index import publishing
from selfrag.index.chroma_server import ChromaServer

publishing.BATCH, call, writes = 4, ChromaServer._call, []

def dying(server, method, path, body=None):
    reply = call(server, method, path, body)
    if method == "PUT" or path.endswith(("upsert", "update", "delete")):
        writes.append(path)
    if len(writes) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return reply

ChromaServer._call = dying
Index("publisher").sync("docs")
"""


@pytest.fixture(autouse=True)
def mirrors(tmp_path, monkeypatch):
    monkeypatch.setenv("SELFRAG_CHROMA_MIRROR", str(tmp_path / "mirrors"))
    return tmp_path / "mirrors"


def publish_through_kills(docs, replicas):
    """Each replica is asked all the while, and has the six old notes or the six new ones."""

    def write(edition):
        (docs / "notes.md").write_text("".join(f"# Note {n}\n\nzebra {edition}\n\n" for n in range(6)))

    def look():
        for replica in replicas:
            found = replica.post("/search", json={"query": "zebra", "k": 100}).json()
            seen.append("".join(each["text"][-1] for each in found if "zebra" in each["text"]))

    seen = []
    write("a")
    Index("publisher").sync(docs)
    write("b")
    for writes in (1, 3, 4, 99):
        process = subprocess.Popen([sys.executable, "-c", KILLED_PUBLISH, str(writes)], preexec_fn=cap_file_size)
        while process.poll() is None:
            look()
            time.sleep(0.1)
        look()
        assert (process.returncode < 0) == (writes < 99)
    assert set(seen) == {"aaaaaa", "bbbbbb"} and seen == sorted(seen)


def keep_tenants_apart(url, monkeypatch):
    def on_the_server(customer):
        found = Index(embeddings=WordEmbeddings()).search("plan", search_kwargs={"filter": {"customer": customer}})
        return [each["text"] for each in found]

    with monkeypatch.context() as patch:
        patch.setenv("SELFRAG_CHROMA_COLLECTION", "tenants")
        own = Index("own", embeddings=WordEmbeddings())
        own.add_documents([Document("My own plan.")])
        with pytest.raises(StorageError, match="Chroma has nothing"):
            on_the_server("heron")
        shared = Index("shared", embeddings=WordEmbeddings(), tenant_key="customer", chroma_url=url)
        shared.add_documents(Document(f"{name} plan", id="1", metadata={"customer": name}) for name in NAMES)
        assert on_the_server("heron") == ["heron plan"]
        assert [each["text"] for each in own.search("plan")] == ["My own plan."]
        with pytest.raises(InputError, match="keeps each customer apart"):
            Index(embeddings=WordEmbeddings()).search("plan")

        Index("shared").remove(filter={"customer": "heron"})
        assert (on_the_server("heron"), on_the_server("stoat")) == ([], ["stoat plan"])
        with patch.context() as forgetful, pytest.raises(StorageError, match="not from the copy"):
            forgetful.delenv("SELFRAG_CHROMA_URL")
            Index("shared").remove(filter={"customer": "stoat"})
        with pytest.raises(InputError, match="No document matches"):
            shared.remove(filter={"customer": "stoat"})
        assert on_the_server(NAMES) == ["vole plan"]


def copy_units_and_tables(url, monkeypatch):
    names = [f"{random.Random(n).getrandbits(96):x}" for n in range(300)]
    wide = "\t".join(["Shop", *names]) + "\nOslo" + "\t1,5" * 300
    with monkeypatch.context() as patch:
        patch.setenv("SELFRAG_CHROMA_COLLECTION", "tables")
        index = Index("tables", embeddings=WordEmbeddings(), chroma_url=url)
        index.add_documents([Document("Bring:\n\n- tea\n- milk", id="list"), Document(wide, id="wide")])
        own, copied = (
            {each["text"]: (each["units"], each["tables"]) for each in source.search("Oslo", 100)}
            for source in (index, Index(embeddings=WordEmbeddings()))
        )
    assert copied == own and len(own["Bring:\n\n- tea\n\n- milk"][0]) == 3
    assert any(units[-1].get("values") == [None, *[1.5] * 300] for units, _ in copied.values())


def read_as_the_publisher_does(url, folder, mirrors, monkeypatch):
    """In a tenant and a database of its own."""

    def readings(index):
        retriever = index.as_retriever()
        found = index.search("notice period", 2)
        table = retriever.glimpse("staff")["tables"][0].split()[0]
        return [
            found,
            retriever.read("lease.md", None),
            retriever.compute(f"SELECT sum(Staff) FROM {table}"),
            retriever.best_of_each("notice", "legal", 1, 5),
            retriever.later(found, "notice"),
            retriever.describe() | {"version": ""},
            retriever.shelf.listing(Filter()),
        ]

    (folder / "legal").mkdir(parents=True)
    (folder / "legal" / "lease.md").write_text("# Lease\n\nThe notice period is one month.\n\n## Pets\n\nNo quokkas.")
    (folder / "shops.csv").write_text("Shop,Staff\n" + "".join(f"Shop {n},{n}\n" for n in range(200)))
    (folder / "broken.pdf").write_text("no PDF")
    page = b"<p>Open daily.</p><!--" + random.Random(0).randbytes(150_000).hex().encode() + b"-->"  # over 10 pieces
    (folder / "hours.html").write_bytes(page)
    httpx.post(f"{url}/api/v2/tenants", json={"name": "acme"}).raise_for_status()
    httpx.post(f"{url}/api/v2/tenants/acme/databases", json={"name": "legal"}).raise_for_status()
    with monkeypatch.context() as patch:
        for name, value in {"TENANT": "acme", "DATABASE": "legal", "ORIGINALS": "true"}.items():
            patch.setenv(f"SELFRAG_CHROMA_{name}", value)
        own, replica = Index("acme", embeddings=WordEmbeddings(), chroma_url=url), Index(embeddings=WordEmbeddings())
        own.sync(folder)
        assert readings(replica) == readings(own) and "19900" in repr(readings(replica)[2]).replace(",", "")
        shelf = replica.as_retriever().shelf
        hours = shelf.listing(Filter())["documents"][0]["id"]
        assert shelf.open_original(hours, Filter())[0].read() == page
        assert shelf.open_original(hours, Filter().narrowed({"in": "legal"})) is None

        assert b"quokkas" in (shelf.path / "index.sqlite3").read_bytes() and shelf.path.parent == mirrors
        patch.setenv("SELFRAG_CHROMA_ORIGINALS", "false")
        own.remove(folder / "legal")
        assert replica.search("quokkas", 100) == own.search("quokkas", 100)
        assert shelf.open_original(hours, Filter()) is None
        for path in [shelf.path, *shelf.path.iterdir()]:
            assert not path.stat().st_mode & 0o077 and (path.is_dir() or b"quokka" not in path.read_bytes())
        patch.setenv("SELFRAG_CHROMA_DATABASE", "other")
        with pytest.raises(StorageError, match=r"acme/other/selfrag.*_DATABASE"):
            Index().search("anything")


def read_what_format_2_published(url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SELFRAG_CHROMA_COLLECTION", "earlier")
        own, server = Index("earlier", embeddings=WordEmbeddings()), ChromaServer(url)
        own.add_documents([Document("A new plan.")])  # for its embedder's name
        collection = server.open(create=True).id
        for name, editions in {"heron": Editions(1, 9), "stoat": Editions(1, 9), "vole": Editions(2, 9)}.items():
            more = json.dumps({"title": "Plans", "metadata": {"customer": name}, "document_id": name})
            place = {"source": "plans.md", "page": 0, "section": "", "more": more}
            record = Record(name, f"{name} plan", place, WordEmbeddings().embed_query(name))
            server.add(collection, [record], editions)
        embedder = {"embedder": own.status()["embeddings"], "dimensions": 32}
        server.describe_as(collection, embedder | {"format": 2, "edition": 1, "index": "old", "version": "old:1"})
        replica = Index(embeddings=WordEmbeddings())
        assert [each["text"] for each in replica.search("stoat")] == ["stoat plan", "heron plan"]
        (found,) = replica.search("stoat", search_kwargs={"filter": {"customer": "heron"}})
        assert (found["source"], found["title"], found["document_id"]) == ("plans.md", "Plans", "heron")


def test_replicas_follow_the_server_through_an_update_and_an_outage(docs, tmp_path, mirrors, monkeypatch):
    port = free_port()
    monkeypatch.setenv("SELFRAG_CHROMA_URL", url := f"http://127.0.0.1:{port}")

    def chroma():
        command = [BIN / "chroma", "run", "--path", tmp_path / "server", "--host", "127.0.0.1", "--port", port]
        return running(command, f"http://127.0.0.1:{port}/api/v2/heartbeat", preexec_fn=cap_file_size)

    def edit(old, new):
        page = docs / "working-here.txt"
        page.write_text(page.read_text().replace(old, new))
        Index("publisher").sync(docs)

    with ExitStack() as replicas_running:
        with chroma():
            Index("publisher", chroma_url=url).sync(docs)
            replicas = [replicas_running.enter_context(serving())[0] for _ in range(2)]
            for replica in replicas:
                (citation,) = replica.post("/ask", json=PAYDAY).json()["citations"]
                assert (citation["source"], citation["page"]) == (
                    str(docs / "working-here.txt"),
                    None,
                ) and "25th" in citation["quote"]
            edit("25th", "28th")
            assert all("28th" in replica.post("/ask", json=PAYDAY).json()["answer"] for replica in replicas)
            assert not any("25th" in each["text"] for each in Index().search("salaries", 100))
            publish_through_kills(docs, replicas)
            tagged = {"in": ["it.html", "leave.md"], "filter": {"source": [str(docs / "it.html")]}}
            assert {each["title"] for each in Index().search("leave", 3, search_kwargs=tagged)} == {"IT and security"}
            keep_tenants_apart(url, monkeypatch)
            copy_units_and_tables(url, monkeypatch)
            read_as_the_publisher_does(url, tmp_path / "firm", mirrors, monkeypatch)
            read_what_format_2_published(url, monkeypatch)
            with pytest.raises(StorageError, match="was embedded with sentence-transformers"):
                Index(embeddings=WordEmbeddings(size=384)).search("salaries")
            with pytest.raises(StorageError, match="SELFRAG_CHROMA_COLLECTION"):
                Index("stranger", chroma_url=url).sync(docs)
        for replica in replicas:
            assert [replica.post("/ask", json=PAYDAY).status_code, replica.get("/healthz").status_code] == [503, 503]
            assert str(port) not in replica.get("/healthz").text
        with pytest.raises(OutageError, match="No answer from Chroma"):
            edit("28th", "30th")
        with chroma():
            assert Index("publisher").sync(docs).embedded == 0
            assert all("30th" in replica.post("/ask", json=PAYDAY).json()["answer"] for replica in replicas)
            Index("stranger").sync(docs, replace_published=True)
    assert not (tmp_path / ".selfrag").exists()


def test_the_token_is_sent_and_the_timeout_holds(docs, monkeypatch):
    monkeypatch.setenv("SELFRAG_CHROMA_TOKEN", "s3cret")
    monkeypatch.setenv("SELFRAG_CHROMA_TIMEOUT", "0.5")
    with openai_server(lambda _: (403, {})) as (url, requests):
        monkeypatch.setenv("SELFRAG_CHROMA_URL", url)
        with pytest.raises(OutageError, match="SELFRAG_CHROMA_TOKEN"):
            Index(embeddings=WordEmbeddings()).sync(docs)
    assert requests[0]["authorization"] == "Bearer s3cret"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("SELFRAG_CHROMA_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(OutageError, match="ReadTimeout"):
            Index().search("anything")
