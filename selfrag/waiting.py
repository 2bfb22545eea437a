"""Write a step once, as a coroutine. Awaited, it awaits its model or retriever; under `run_now`, it blocks instead."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

Item = TypeVar("Item")
Done = TypeVar("Done")
Given = ParamSpec("Given")

_is_blocking = ContextVar("is_blocking", default=False)


def run_now(work: Coroutine[Any, Any, Done]) -> Done:
    """It needs no event loop, since nothing in it suspends."""
    token = _is_blocking.set(True)
    try:
        work.send(None)
    except StopIteration as ended:
        done: Done = ended.value
        return done
    finally:
        _is_blocking.reset(token)
        work.close()
    raise RuntimeError("A step waited for an event loop under invoke.")


def blocking(work: Callable[Given, Coroutine[Any, Any, Done]]) -> Callable[Given, Done]:
    return lambda *arguments, **options: run_now(work(*arguments, **options))


async def awaited(work: Awaitable[Done]) -> Done:
    """For a run under `ainvoke` that a blocking step has started, such as a retriever that asks another graph."""
    token = _is_blocking.set(False)
    try:
        return await work
    finally:
        _is_blocking.reset(token)


async def off_the_loop(work: Callable[..., Done], *arguments: Any, **options: Any) -> Done:
    if _is_blocking.get():
        return work(*arguments, **options)
    return await asyncio.to_thread(work, *arguments, **options)


async def call(owner: object, method: str, *arguments: Any, **options: Any) -> Any:
    """By its async twin, such as `ainvoke` for `invoke`, if it has one and we are awaited."""
    if _is_blocking.get() or not hasattr(owner, f"a{method}"):
        return await off_the_loop(getattr(owner, method), *arguments, **options)
    return await getattr(owner, f"a{method}")(*arguments, **options)


async def side_by_side(work: Callable[[Item], Coroutine[Any, Any, Done]], items: Sequence[Item]) -> list[Done]:
    if len(items) < 2:
        return [await work(item) for item in items]
    if _is_blocking.get():
        with ContextThreadPoolExecutor(len(items)) as pool:  # carries the run's callbacks into the threads
            return list(pool.map(lambda item: run_now(work(item)), items))
    tasks = [asyncio.create_task(work(item)) for item in items]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
