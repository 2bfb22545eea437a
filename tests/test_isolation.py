"""Several tenants write, remove, ask, fail and resume at random, through every way in.

Every word of a tenant's, its file names and titles too, holds its name. No step may show another tenant's name, in a
prompt, result, stream or error, or change another tenant's documents.
"""

import asyncio
import json
import random
from collections import Counter
from concurrent.futures import Future
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from mcp import Client

from selfrag import Index, SelfRagError, as_tool, build_graph, mcp
from selfrag.api import make_runner
from selfrag.service import Answerer
from selfrag.web.app import create_app
from selfrag.web.workers import Workers
from tests.commands import run_command
from tests.fakes import FACT, GOOD, completion, embeddings, openai_server, prompt_name
from tests.index.folders import write

TENANTS = ["heron", "stoat", "vole"]
STEPS = 150
QUESTIONS = ["How much leave?", "What documents do you have?", "Go on", "Summarise faq.md", "Leave in 2031?"]
MOODS = {
    "route": [
        GOOD["route"],
        {"action": "continue"},
        {"action": "search", "plan": [{"kind": "read", "source": "faq.md"}]},
        {"action": "search", "plan": [{"kind": "sql", "query": "SELECT * FROM faq"}, {"kind": "each", "query": "x"}]},
    ],
    "grade_passages": [
        GOOD["grade_passages"],
        {"relevant": [], "verdict": "insufficient", "next_query": "more"},
        {"relevant": [1], "verdict": "ambiguous"},
    ],
    "check_usefulness": [GOOD["check_usefulness"], {"score": 1}],
}


class Desk:
    """One index with every way in. Each action returns all that its caller is shown."""

    def __init__(self, chance, command):
        self.chance, self.command, self.outcomes = chance, command, Counter()
        self.is_down, self.edition, self.calls = False, 0, Counter()

    def reply(self, body):
        if "input" in body:
            return embeddings(body)
        name = prompt_name(body["messages"][0]["content"])
        self.calls[name] += 1
        chance = random.Random(f"{name} {self.calls[name]}")  # of its own, since two calls may come at once
        if self.is_down and chance.random() < 0.4:
            return 401, {}
        return completion(body, json.dumps(chance.choice(MOODS.get(name, [GOOD[name]]))))

    def open(self):
        self.index = Index(tenant_key="customer")
        fallback = RunnableLambda(lambda query: self.index.as_retriever().invoke(query))
        options = {"checkpointer": InMemorySaver(), "fallback_retriever": fallback, "ask_back": "interrupt"}
        self.graph = build_graph(self.index.as_retriever(), "openai:m", **options)
        self.tool = as_tool(build_graph(self.index.as_retriever(), "openai:m"))
        answerer = Answerer(make_runner(self.index.as_retriever(), "openai:m"), cache_size=99)
        self.http = TestClient(create_app(answerer, Workers(2, 2), None, [], True), base_url="http://localhost")
        synced = Future()
        synced.set_result(None)
        self.mcp = mcp.server(answerer, synced)
        self.threads = {}

    def text(self, tenant):
        self.edition += 1
        return f"# Notes of {tenant}\n\n{FACT} This is {tenant} edition {self.edition}.\n\n| Who |\n|-|\n| {tenant} |"

    def pin(self, tenant):
        """One time in six, the developer forgets."""
        return {"customer": tenant} if self.chance.random() > 1 / 6 else {}

    def where(self, tenant, flag="--where"):
        return [flag, f"customer={tenant}"] if self.pin(tenant) else []

    def documents_of(self, tenant):
        return self.index.search("any", 999, search_kwargs={"filter": {"customer": tenant}})

    def add(self, tenant):
        metadata = {"source": self.chance.choice(["faq.md", f"{tenant}.md"]), **self.pin(tenant)}
        document = Document(self.text(tenant), id=self.chance.choice([None, "1", "2"]), metadata=metadata)
        return self.index.add_documents([document], self.chance.choice([None, "source", "id"]))

    def sync(self, tenant):
        write(f"{tenant}/unreadable {tenant}.md", "")
        folder = write(f"{tenant}/faq.md", self.text(tenant)).parent
        if self.chance.random() < 0.3:
            (folder / "faq.md").unlink()
        if self.chance.random() < 0.5:
            return self.command("ingest", folder, *self.where(tenant, "--meta"))
        return self.index.sync(folder, metadata=self.pin(tenant) or None)

    def upload(self, tenant):
        return self.index.sync(write("upload/faq.md", self.text(tenant)), metadata=self.pin(tenant))

    def remove(self, tenant):
        names = self.chance.choice([["faq.md"], ["1"], ["upload"], ["."], []])
        if self.chance.random() < 0.5:
            return self.command("remove", *names, *self.where(tenant))
        return self.index.remove(*names, filter=self.pin(tenant))

    def turn(self, tenant):
        """A thread is given its filter once, and then goes on, or is resumed, without it."""
        thread, context = {"configurable": {"thread_id": tenant}}, None
        if tenant not in self.threads:
            context = self.threads[tenant] = {"search_kwargs": {"filter": {"customer": tenant}}}
        state = self.graph.get_state(thread)
        given = {"messages": [self.chance.choice(QUESTIONS)]}
        if state.next:
            given = Command(resume="annual") if state.interrupts else None
            self.outcomes["resumed"] += 1
        pause = self.chance.choice([[], [], ["route"], ["retrieve"]])
        modes = ["values", "updates", "messages", "custom", "debug"]
        chunks = list(self.graph.stream(given, thread, context=context, stream_mode=modes, interrupt_before=pause))
        return chunks, self.graph.get_state(thread)

    def use_the_tool(self, tenant):
        config = {"configurable": {"search_kwargs": {"filter": self.pin(tenant)}}}
        return self.tool.invoke(self.chance.choice(QUESTIONS), config)

    def use_the_command(self, tenant):
        arguments = self.chance.choice([["ask", self.chance.choice(QUESTIONS), "--trace"], ["search", "x"], ["status"]])
        return self.command(*arguments, *self.where(tenant))

    def use_http(self, tenant):
        question, wanted = self.chance.choice(QUESTIONS), self.pin(tenant)
        in_url = {"filter": json.dumps(wanted)}
        listed = self.http.get("/documents", params=in_url)
        replies = [
            listed,
            self.http.post("/ask", json={"question": question, "filter": wanted, "stream": self.is_down}),
            self.http.post("/search", json={"query": question, "filter": wanted, "in": "faq.md"}),
            self.http.post(
                "/v1/chat/completions", json={"messages": [{"role": "user", "content": question}], "filter": wanted}
            ),
            *(
                self.http.get(f"/documents/{each['id']}/file", params=in_url)
                for each in listed.json().get("documents", [])
            ),
        ]
        return [each.text for each in replies]

    def use_mcp(self, tenant):
        calls = {"ask": {"question": self.chance.choice(QUESTIONS)}, "search": {"query": "x"}, "documents": {}}
        wanted = {self.chance.choice(["filter", "filter", "where"]): self.pin(tenant)}

        async def run():
            async with Client(self.mcp) as client:
                return [await client.call_tool(name, arguments | wanted) for name, arguments in calls.items()]

        return asyncio.run(run())


WRITES = [Desk.add, Desk.add, Desk.sync, Desk.upload, Desk.remove]
READS = [Desk.turn] * 5 + [Desk.use_the_tool, Desk.use_the_command, Desk.use_http, Desk.use_mcp]


@pytest.mark.parametrize("seed", [0])
def test_no_tenant_sees_or_changes_anothers_documents(seed, monkeypatch, capsys):
    chance = random.Random(seed)
    desk = Desk(chance, lambda *arguments: run_command(monkeypatch, capsys, *arguments))
    with openai_server(desk.reply) as (url, requests):
        Path(".env").write_text(f"SELFRAG_BASE_URL={url}\nSELFRAG_MODEL=openai:m\nSELFRAG_EMBEDDINGS=openai:e")
        desk.open()
        desk.index.add_documents(Document(desk.text(name), metadata={"customer": name}) for name in [*TENANTS, "wren"])
        held = {name: desk.documents_of(name) for name in TENANTS}
        for step in range(STEPS):
            tenant, action = chance.choice(TENANTS), chance.choice(WRITES + READS)
            desk.is_down = chance.random() < 0.25
            requests.clear()
            try:
                shown = action(desk, tenant)
            except SelfRagError as error:
                shown = error
                desk.outcomes[type(error).__name__] += 1
            seen = repr([shown, requests])
            assert not [name for name in [*TENANTS, "wren"] if name != tenant and name in seen], (step, action, seen)
            if f"{tenant} edition" in seen:
                desk.outcomes[action] += 1
            if action in WRITES:
                now = {name: desk.documents_of(name) for name in TENANTS}
                assert now == held | {tenant: now[tenant]}, (step, action)
                held = now
    # Else there was nothing to leak.
    assert all(desk.outcomes[each] for each in [*READS, "resumed", "InputError", "OutageError"]), desk.outcomes
