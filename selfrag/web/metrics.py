"""Prometheus metrics, read off each result."""

from collections.abc import Mapping
from itertools import product
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest

from selfrag.records import Level, Outcome, Reason, Result
from selfrag.state.progress import MAX_ROUNDS

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)
_VERDICTS = {
    "route": ["yes", "no", "continue"],
    "grade_passages": ["sufficient", "insufficient", "conflicting", "ambiguous", "unreadable"],
    "check_groundedness": [*get_args(Level), "unreadable"],
    "check_usefulness": ["1 of 5", "2 of 5", "3 of 5", "4 of 5", "5 of 5", "unreadable"],
}
_NODES_WITH_A_MODEL = [*_VERDICTS, "generate"]
_OTHER_NODES = ["retrieve", "answer", "refuse", "reply_directly"]
_ERROR_STATUSES = [400, 401, 403, 404, 405, 408, 409, 413, 422, 429, 499, 503]


class Metrics:
    def __init__(self, models: Mapping[str, str]) -> None:
        self._models, self._registry = models, CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._questions = self._counter("questions", "Questions, by outcome", "outcome", "cached")
        self._refusals = self._counter("refusals", "Refusals, by reason", "reason")
        self._retrievals = self._counter("retrievals", "Questions for which a search was made")
        self._rounds = self._counter("rounds", "Questions, by the rounds that they took", "rounds")
        self._verdicts = self._counter(
            "verdicts", "Route, relevance, support and usefulness verdicts", "node", "model", "verdict"
        )
        self._calls = self._counter("model_calls", "Chat calls", "node", "model")
        self._tokens = self._counter("tokens", "Chat tokens", "node", "model", "direction")
        self.errors = self._counter("errors", "Requests that failed, by status", "status")
        self._node_seconds = Histogram(
            "selfrag_node_seconds", "Time in a node", ["node", "model"], registry=self._registry, buckets=_SECONDS
        )
        self._seconds = Histogram(
            "selfrag_question_seconds", "Time for a question", registry=self._registry, buckets=_SECONDS
        )
        self._start_at_zero()

    def observe(self, result: Result) -> None:
        self._questions.labels(result["outcome"], str(result.get("cached", False)).lower()).inc()
        if result["refusal"]:
            self._refusals.labels(result["refusal"]["reason"]).inc()
        if result.get("cached"):
            return
        if any(step["node"] == "retrieve" for step in result["trace"]):
            self._retrievals.inc()
        self._rounds.labels(result["rounds"]).inc()
        self._seconds.observe(result["ms"] / 1000)
        for step in result["trace"]:
            node = step["node"]
            model = self._model_of(node)
            self._node_seconds.labels(node, model).observe(step["ms"] / 1000)
            if node in _VERDICTS:
                self._verdicts.labels(node, model, step["decision"]).inc()
            if usage := step.get("usage"):
                model = self._chat_model_of(node)
                self._calls.labels(node, model).inc(usage["model_calls"])
                self._tokens.labels(node, model, "input").inc(usage["input_tokens"])
                self._tokens.labels(node, model, "output").inc(usage["output_tokens"])

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def _start_at_zero(self) -> None:
        """A series that first appears at 1 has not risen, so the first error would have a rate of nothing."""
        for outcome, cached in product(get_args(Outcome), ["false", "true"]):
            self._questions.labels(outcome, cached)
        for reason in get_args(Reason):
            self._refusals.labels(reason)
        for rounds in range(MAX_ROUNDS + 1):
            self._rounds.labels(rounds)
        for status in _ERROR_STATUSES:
            self.errors.labels(status)
        for node in _NODES_WITH_A_MODEL + _OTHER_NODES:
            self._node_seconds.labels(node, self._model_of(node))
        for node, verdicts in _VERDICTS.items():
            for verdict in verdicts:
                self._verdicts.labels(node, self._model_of(node), verdict)
        for node in _NODES_WITH_A_MODEL:
            model = self._chat_model_of(node)
            self._calls.labels(node, model)
            self._tokens.labels(node, model, "input")
            self._tokens.labels(node, model, "output")

    def _chat_model_of(self, node: str) -> str:
        """Beside a local grader, the writer's model rewrites a follow-up."""
        model = self._model_of(node)
        return self._models["model"] if model == "local" else model

    def _model_of(self, node: str) -> str:
        if node == "generate":
            return self._models["model"]
        return self._models["grader"] if node in _VERDICTS else ""

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"selfrag_{name}", meaning, labels, registry=self._registry)
