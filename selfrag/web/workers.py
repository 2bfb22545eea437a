"""A bound on the work under way. A job is cancelled, with its call in flight, once its client has left."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

Job = Callable[[Callable[[Any], None]], Awaitable[Any]]  # is given a function to report each step to
Event = tuple[str, Any]

CLIENT_LEFT = 499
FULL = 429, "The server is full; try again shortly."


class Workers:
    def __init__(self, concurrency: int, queue: int) -> None:
        self.turn = asyncio.Semaphore(concurrency)  # held by each piece of work under way
        self.places = concurrency + queue  # that are free; an upload holds one too

    @contextmanager
    def place(self) -> Iterator[None]:
        self._take_a_place()
        try:
            yield
        finally:
            self.places += 1

    def _take_a_place(self) -> None:
        if self.places < 1:
            raise HTTPException(*FULL, {"Retry-After": "1"})
        self.places -= 1

    async def events(self, request: Request, job: Job, *, takes_its_own_turns: bool = False) -> AsyncGenerator[Event]:
        """("step", step) as each happens, then ("result", what the job returned).

        A job of many parts, such as a grid, `takes_its_own_turns`: it holds `turn` for each part, and not throughout.
        """
        self._take_a_place()
        loop = asyncio.get_running_loop()
        news: asyncio.Queue[Event] = asyncio.Queue()

        def report(step: object) -> None:
            if task.done():  # this stops work in a thread, which cannot be cancelled
                raise HTTPException(CLIENT_LEFT)
            loop.call_soon_threadsafe(news.put_nowait, ("step", step))

        async def work() -> Any:
            async with nullcontext() if takes_its_own_turns else self.turn:
                return await job(report)

        def finish(_: object) -> None:
            self.places += 1
            loop.call_soon(news.put_nowait, ("done", None))

        async def watch_client() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            task.cancel()

        task, watcher = asyncio.create_task(work()), asyncio.create_task(watch_client())
        task.add_done_callback(finish)
        try:
            while (event := await news.get())[0] == "step":
                yield event
            if task.cancelled():
                raise HTTPException(CLIENT_LEFT, "The client left.")
            yield "result", task.result()
        finally:
            watcher.cancel()
            task.cancel()

    async def result(self, request: Request, job: Job, *, takes_its_own_turns: bool = False) -> Any:
        events = self.events(request, job, takes_its_own_turns=takes_its_own_turns)
        values = [value async for _, value in events]
        return values[-1]
