"""Under `ainvoke`, a question waits without a thread."""

import asyncio

import pytest

from selfrag import build_graph
from tests.fakes import FACT, Scripted, endless_retriever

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
