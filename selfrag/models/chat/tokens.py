"""Count a prompt's tokens: exactly for OpenAI's models, and by a high estimate for the rest."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress

DOWNLOAD_PATIENCE_SECONDS = 2.0
# "Holidays: 25" is "Holid", "ays", ":", "2" and "5"
_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[!-~\n\t]| {2,4}")


def estimate(text: str) -> int:
    """One token for four letters, and one for each digit or sign; other scripts by their bytes."""
    bytes_beyond_ascii = len(text.encode(errors="replace")) - len(text)  # 1 for "é", 2 for "中"
    return len(_PIECE.findall(text)) + bytes_beyond_ascii


class TokenCounter:
    def __init__(self, openai_model: str | None) -> None:
        self._count: Callable[[str], int] = estimate
        # tiktoken downloads its encodings with no timeout, so it loads in a thread that can be left behind.
        self._loader = threading.Thread(target=self._load, args=[openai_model], daemon=True) if openai_model else None
        self._deadline: float | None = None
        self._lock = threading.Lock()

    def fits(self, text: str, limit: int) -> bool:
        if len(text.encode(errors="replace")) <= limit:  # no token is shorter than a byte
            return True
        if self._loader:
            with self._lock:
                if self._deadline is None:
                    self._deadline = time.monotonic() + DOWNLOAD_PATIENCE_SECONDS
                    self._loader.start()
            self._loader.join(max(self._deadline - time.monotonic(), 0))
        return self._count(text) <= limit

    def _load(self, model: str) -> None:
        import tiktoken

        with suppress(Exception):  # an unknown model or no network: the estimate stands
            encoding = tiktoken.encoding_for_model(model)
            self._count = lambda text: len(encoding.encode_ordinary(text))
