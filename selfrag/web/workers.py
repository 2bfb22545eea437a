"""A bound on the work under way. A job is cancelled, with its call in flight, once its client has left."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from selfrag.records import TraceStep

Job = Callable[[Callable[[TraceStep], None]], Awaitable[Any]]  # is given a function to report each step to
Event = tuple[str, Any]

CLIENT_LEFT = 499
FULL = 429, "The server is full; try again shortly."


class Workers:
    def __init__(self, concurrency: int, queue: int) -> None:
        self._working = asyncio.Semaphore(concurrency)
        self.places = concurrency + queue  # that are free; an upload holds one too

    async def events(self, request: Request, job: Job) -> AsyncGenerator[Event]:
        """("step", step) as each happens, then ("result", what the job returned)."""
        if self.places < 1:
            raise HTTPException(*FULL, {"Retry-After": "1"})
        self.places -= 1
        loop = asyncio.get_running_loop()
        news: asyncio.Queue[Event] = asyncio.Queue()

        def report(step: TraceStep) -> None:
            if task.done():  # this stops work in a thread, which cannot be cancelled
                raise HTTPException(CLIENT_LEFT)
            loop.call_soon_threadsafe(news.put_nowait, ("step", step))

        async def work() -> Any:
            async with self._working:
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

    async def result(self, request: Request, job: Job) -> Any:
        return [event async for event in self.events(request, job)][-1][1]
