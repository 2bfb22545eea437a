"""Write a step once, as a coroutine, and serve both `ainvoke` and `invoke` with it.

Awaited, a step awaits its model or retriever. Under `run_now` it runs on an event loop of ours, and hands each blocking
call back to the thread that is waiting for it. So the user's code meets no running loop, and Ctrl-C stops it.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")
Given = ParamSpec("Given")

# Under `run_now`, where blocking calls are made. None while we are awaited.
_blocking_calls: ContextVar[Executor | None] = ContextVar("blocking_calls", default=None)


class _WaitingThread(Executor):
    """Runs what is submitted in the thread that calls `serve_until`."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def submit(self, work: Callable[Given, Done], /, *arguments: Given.args, **options: Given.kwargs) -> Future[Done]:
        future: Future[Done] = Future()
        self._jobs.put((future, partial(work, *arguments, **options)))
        return future

    def serve_until(self, finished: Future[Any]) -> None:
        finished.add_done_callback(lambda _: self._jobs.put(None))
        while job := self._jobs.get():
            future, work = job
            if not future.set_running_or_notify_cancel():
                continue
            try:
                future.set_result(work())
            except StopIteration as error:  # asyncio cannot carry it, and would wait for ever
                future.set_exception(RuntimeError(f"{error!r} was raised"))
            except Exception as error:
                future.set_exception(error)


def run_now(work: Coroutine[Any, Any, Done]) -> Done:
    this_thread = _WaitingThread()

    async def run() -> Done:
        _blocking_calls.set(this_thread)
        return await work

    finished = asyncio.run_coroutine_threadsafe(run(), _own_loop(os.getpid()))
    try:
        this_thread.serve_until(finished)
        return finished.result()
    finally:
        finished.cancel()  # after Ctrl-C


def blocking(work: Callable[Given, Coroutine[Any, Any, Done]]) -> Callable[Given, Done]:
    return lambda *arguments, **options: run_now(work(*arguments, **options))


def in_the_background(work: Callable[[], Done]) -> Future[Done]:
    """Start work that cannot be cancelled, and that the process does not wait for at exit, as it does for a pool."""
    outcome: Future[Done] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()  # the context has a run's callbacks
    return outcome


def is_awaited() -> bool:
    return _blocking_calls.get() is None


async def off_the_loop(work: Callable[..., Done], *arguments: Any, **options: Any) -> Done:
    context = copy_context()
    context.run(_blocking_calls.set, None)  # the work may start a run of its own, of either kind
    job = partial(context.run, work, *arguments, **options)
    return await asyncio.get_running_loop().run_in_executor(_blocking_calls.get(), job)


async def call(owner: object, method: str, *arguments: Any, **options: Any) -> Any:
    """By its async twin, such as `ainvoke` for `invoke`, if it has one and we are awaited."""
    if is_awaited() and hasattr(owner, f"a{method}"):
        return await getattr(owner, f"a{method}")(*arguments, **options)
    return await off_the_loop(getattr(owner, method), *arguments, **options)


async def side_by_side(work: Callable[[Item], Coroutine[Any, Any, Done]], items: Sequence[Item]) -> list[Done]:
    if len(items) < 2:
        return [await work(item) for item in items]
    context, threads = copy_context(), ThreadPoolExecutor(len(items))
    if not is_awaited():  # the one waiting thread would make the calls in turn
        context.run(_blocking_calls.set, threads)
    tasks = [asyncio.create_task(work(item), context=context.copy()) for item in items]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        threads.shutdown(wait=False)


async def both(first: Coroutine[Any, Any, Item], second: Coroutine[Any, Any, Done]) -> tuple[Item, Done]:
    works: list[Coroutine[Any, Any, Any]] = [first, second]
    one, other = await side_by_side(lambda work: work, works)
    return one, other


@cache
def _own_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork does not copy the thread that runs it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="selfrag steps", daemon=True).start()
    return loop
