"""A limit on a whole call. An HTTP client's timeout is for each read, so a server that trickles never meets it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import TypeVar

Done = TypeVar("Done")


def within(seconds: float, work: Callable[[], Done]) -> Done:
    """Its result, or TimeoutError. A blocking call cannot be stopped, so a late one is left to end by itself."""
    outcome: Future[Done] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # Not an executor's thread, which the process would wait for at exit. The context carries the run's callbacks.
    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return outcome.result(seconds)
