"""Prometheus metrics, read off each result."""

from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest

from selfrag.records import Result

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)
_JUDGEMENTS = {"route", "grade_passages", "check_groundedness", "check_usefulness"}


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
            if node in _JUDGEMENTS:
                self._verdicts.labels(node, model, step["decision"]).inc()
            if usage := step.get("usage"):
                model = self._models["model"] if model == "local" else model  # it rewrote a follow-up
                self._calls.labels(node, model).inc(usage["model_calls"])
                self._tokens.labels(node, model, "input").inc(usage["input_tokens"])
                self._tokens.labels(node, model, "output").inc(usage["output_tokens"])

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def _model_of(self, node: str) -> str:
        if node == "generate":
            return self._models["model"]
        return self._models["grader"] if node in _JUDGEMENTS else ""

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"selfrag_{name}", meaning, labels, registry=self._registry)
