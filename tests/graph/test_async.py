"""Under `ainvoke`, a question waits without a thread."""

import asyncio

import httpx
import pytest
from langchain_openai import ChatOpenAI

from selfrag import build_graph
from tests.fakes import FACT, Scripted, endless_retriever, openai_server

QUESTION = {"question": "How much leave?"}


def waiting(wait):
    class Waiting(Scripted):
        async def _agenerate(self, messages, *_, **__):
            await wait()
            return self._generate(messages)

    return Waiting()


def test_sixty_questions_are_in_a_call_at_once():
    async def run():
        graph = build_graph(endless_retriever(), waiting(asyncio.Barrier(60).wait))
        return await asyncio.wait_for(graph.abatch([QUESTION] * 60), 120)

    assert {each["result"]["answer"] for each in asyncio.run(run())} == {f"{FACT} [1]"}


def test_cancelling_stops_the_call_in_flight():
    async def run():
        began, held = asyncio.Event(), asyncio.Future()

        async def wait():
            began.set()
            await held

        task = asyncio.create_task(build_graph(endless_retriever(), waiting(wait)).ainvoke(QUESTION))
        await began.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return held.cancelled()

    assert asyncio.run(run())


def test_a_sync_role_works_under_ainvoke_and_invoke_works_inside_a_loop():
    class Writer:
        def write(self, inquiry, passages, rejected):
            return {"sentences": [{"text": FACT, "cites": [2]}]}

    graph = build_graph(
        endless_retriever(),
        Scripted(grade_passages={"relevant": [1, 2], "verdict": "sufficient"}),
        roles={"writer": Writer()},
    )

    async def run():
        return [await graph.ainvoke(QUESTION), graph.invoke(QUESTION)]

    assert all("Note 1" in each["result"]["citations"][0]["passage"] for each in asyncio.run(run()))


def test_the_checked_events_are_picked_out_by_name():
    model = Scripted(
        generate=[
            {"sentences": [{"text": "It is 99 days.", "cites": [1]}]},
            {"sentences": [{"text": FACT, "cites": [1]}]},
        ]
    )

    async def run():
        stream = build_graph(endless_retriever(), model).astream_events(
            QUESTION, include_names=["selfrag_step", "selfrag_result"]
        )
        return [event async for event in stream]

    events = asyncio.run(run())
    assert events[-1]["data"]["answer"] == f"{FACT} [1]" and len(events) == 10 and "99 days" not in str(events)


def test_a_graph_outlives_its_event_loop():
    with openai_server(keeps_alive=True) as (url, _):
        graph = build_graph(endless_retriever(), "openai:m", base_url=url)
        runs = [asyncio.run(graph.abatch([QUESTION] * count)) for count in (5, 1, 1)]
    assert {each["result"]["outcome"] for run in runs for each in run} == {"answered"}


def test_what_is_set_up_only_for_the_sync_call_is_not_bypassed():
    class Redacting(ChatOpenAI):
        def _generate(self, messages, *arguments, **options):
            hidden = [each.model_copy(update={"content": each.content.replace("Bob", "X")}) for each in messages]
            return super()._generate(hidden, *arguments, **options)

    with openai_server() as (url, requests):
        given = {"model": "m", "base_url": url, "api_key": "none"}
        asyncio.run(build_graph(endless_retriever(), Redacting(**given)).ainvoke({"question": "Bob's leave?"}))
        assert requests and "Bob" not in str(requests)
        requests.clear()
        gated = ChatOpenAI(**given, http_client=httpx.Client(headers={"X-Gate": "1"}))
        asyncio.run(build_graph(endless_retriever(), gated).ainvoke(QUESTION))
        assert {"X-Gate" in each["headers"] for each in requests} == {True}
