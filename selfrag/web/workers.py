"""A bounded pool for the slow work. A job stops at its next step once its client has left."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from selfrag.records import TraceStep

Job = Callable[[Callable[[TraceStep], None]], Any]  # is given a function to report each step to
Event = tuple[str, Any]
CLIENT_LEFT = 499


class Workers:
    def __init__(self, concurrency: int, queue: int) -> None:
        self._pool = ThreadPoolExecutor(concurrency)
        self._places = threading.Semaphore(concurrency + queue)

    async def events(self, request: Request, job: Job) -> AsyncGenerator[Event]:
        """("step", step) as each happens, then ("result", what the job returned)."""
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, "The server is full; try again shortly.", {"Retry-After": "1"})
        loop, unwanted = asyncio.get_running_loop(), threading.Event()
        news: asyncio.Queue[Event] = asyncio.Queue()

        def report(step: TraceStep) -> None:
            if unwanted.is_set():
                raise HTTPException(CLIENT_LEFT)
            loop.call_soon_threadsafe(news.put_nowait, ("step", step))

        def finish(_: Future[Any]) -> None:
            self._places.release()
            if not unwanted.is_set():
                loop.call_soon_threadsafe(news.put_nowait, ("done", None))

        async def watch_client() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            unwanted.set()
            news.put_nowait(("left", None))

        future, watcher = self._pool.submit(job, report), asyncio.create_task(watch_client())
        future.add_done_callback(finish)
        try:
            while (event := await news.get())[0] == "step":
                yield event
            if event[0] == "left":
                raise HTTPException(CLIENT_LEFT, "The client left.")
            yield "result", future.result()
        finally:
            unwanted.set()
            watcher.cancel()
            future.cancel()

    async def result(self, request: Request, job: Job) -> Any:
        return [event async for event in self.events(request, job)][-1][1]
