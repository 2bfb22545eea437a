"""A limit on a whole call. An HTTP client's timeout is for each read, so a server that trickles never meets it."""

from collections.abc import Callable
from typing import TypeVar

from selfrag.waiting import in_the_background

Done = TypeVar("Done")


def within(seconds: float, work: Callable[[], Done]) -> Done:
    """Its result, or TimeoutError. A blocking call cannot be stopped, so a late one is left to end by itself."""
    return in_the_background(work).result(seconds)
