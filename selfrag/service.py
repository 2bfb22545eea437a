"""What the command and the service put around the graph: step events, an answer cache and an audit log."""

import hashlib
import json
import threading
from collections.abc import Callable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from selfrag import prompts
from selfrag.errors import StorageError
from selfrag.graph import wire
from selfrag.graph.runner import Runner
from selfrag.index.retriever import IndexRetriever
from selfrag.options import Options
from selfrag.private import private_file
from selfrag.records import Result, TraceStep, total_usage
from selfrag.settings import CORES, LOCAL, settings
from selfrag.waiting import blocking, call, off_the_loop

OnStep = Callable[[TraceStep], None] | None

CHAT_CONCURRENCY = 16


class Answerer:
    def __init__(self, runner: Runner, cache_size: int = 0, log: Path | None = None) -> None:
        self.runner = runner
        self._graph = wire(runner)
        self._cache: LRUCache[bytes, Result] = LRUCache(cache_size)
        self.log = log
        self._lock = threading.Lock()
        self._append("")  # a log that cannot be written fails now, and not after a paid answer

    @property
    def index(self) -> IndexRetriever:
        """With any filter that the command was given."""
        assert isinstance(self.runner.retriever, IndexRetriever), "the commands ask only an index"
        return self.runner.retriever

    async def aask(self, turn: dict[str, Any], options: Options | None = None, on_step: OnStep = None) -> Result:
        """`turn` has `question`, and maybe `history`. An exception from `on_step` stops the work."""
        turn = {"question": turn.get("question"), "history": turn.get("history")}
        setup = await off_the_loop(self.runner.setup, options) if self._cache.maxsize or self.log else {}
        # The setup holds the index's version and the filter, and the prompts hold the date.
        key = hashlib.sha256(json.dumps([turn, setup, str(date.today())]).encode()).digest()
        with self._lock:
            result = self._cache.get(key)
        if result:
            result = {**result, "usage": total_usage(), "ms": 0.0, "cached": True}
        else:
            result = (await call(self, "run", turn, options, on_step))["result"]
            if await self._can_be_reused(result, options, setup):
                with self._lock:
                    self._cache[key] = result
        if self.log:
            await off_the_loop(self._append, _log_line(result, turn["history"], setup))
        return result

    ask = blocking(aask)

    def run(self, turn: Any, options: Options | None, on_step: OnStep) -> dict[str, Any]:
        """The graph's output, with neither cache nor log."""
        output: dict[str, Any] = {}
        for event in self._graph.stream(turn, context=options, stream_mode=["custom", "values"]):
            _take(event, output, on_step)
        return output

    async def arun(self, turn: Any, options: Options | None, on_step: OnStep) -> dict[str, Any]:
        output: dict[str, Any] = {}
        async for event in self._graph.astream(turn, context=options, stream_mode=["custom", "values"]):
            _take(event, output, on_step)
        return output

    async def _can_be_reused(self, result: Result, options: Options | None, setup: dict[str, Any]) -> bool:
        """Not if a model's replies were unreadable, which is chance, or if the index changed meanwhile."""
        is_unverifiable = result["refusal"] and result["refusal"]["reason"] == "unverifiable"
        if not self._cache.maxsize or is_unverifiable:
            return False
        return await off_the_loop(self.runner.setup, options) == setup

    def _append(self, line: str) -> None:
        if self.log:
            try:
                private_file(self.log)
                with self.log.open("ab", buffering=0) as file:  # one write, so that processes can share the file
                    file.write(line.encode())
            except OSError as error:
                raise StorageError(f"Cannot write to {self.log} ({error.strerror}); name another --log.") from None


def is_all_local(runner: Runner) -> bool:
    return set(runner.models.values()) == {LOCAL}


def concurrency_for(runner: Runner) -> int:
    """Chat calls mostly wait, whereas the local models keep a core busy."""
    return CORES if is_all_local(runner) else CHAT_CONCURRENCY


def model_settings(base_url: str | None, context_window: int | None) -> dict[str, Any]:
    """The settings that can change an answer, but are not in a runner's `setup`."""
    configured = settings(base_url=base_url, context_window=context_window)
    return configured.model_dump(
        include={"base_url", "context_window", "reasoning_effort", "reranker", "reader", "nli"}
    )


def hash_of_package() -> str:
    """A hash of selfrag's source code and built-in prompts, by which a stored answer is known to be out of date."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    for name in prompts.NAMES:
        digest.update(prompts.built_in(name).encode())
    return digest.hexdigest()


def _log_line(result: Result, history: object, setup: dict[str, Any]) -> str:
    hashes = {each["passage_id"]: hashlib.sha256(each["passage"].encode()).hexdigest() for each in result["citations"]}
    entry = {"time": datetime.now(UTC).isoformat(), "settings": setup, "history": history}
    return json.dumps(entry | {"result": result, "passage_sha256": hashes}) + "\n"


def _take(event: Any, output: dict[str, Any], on_step: OnStep) -> None:
    """An event of the graph's stream is either its latest output, or a step that has ended."""
    mode, value = event
    if mode == "values":
        output.update(value)
    elif on_step:
        on_step(value)
