"""Each role as a continuation of the paper's prompt, read by the chances of its reflection tokens."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from cachetools import TTLCache

from selfrag.errors import UnreadableReply
from selfrag.models.reflection import form, scores
from selfrag.models.reflection.client import CompletionClient
from selfrag.models.reflection.continuation import Continuation, read_continuation, sentences_in
from selfrag.models.reflection.passages import quotes_for, shown
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Relevance, Route, Router, Sentence, Support, Usefulness
from selfrag.verify.edits import flips_a_negation, twisted
from selfrag.verify.remarks import checked_small_talk

RETRIEVAL_THRESHOLD = 0.2  # the paper's
MOST_TOKENS = 150  # of a continuation
_RELEVANT = 0.5
_FULLY_SUPPORTED, _PARTLY_SUPPORTED = 0.75, 0.25  # halfway between the worths of the three tokens
_KEPT, _KEPT_SECONDS = 4096, 300  # continuations, from the grading of their passages until the writer's turn


class ReflectionRoles:
    def __init__(self, client: CompletionClient, follow_ups: Router) -> None:
        self._client = client
        self._follow_ups = follow_ups  # the paper's model cannot rewrite a question to stand alone
        self._kept: TTLCache[str, Continuation] = TTLCache(_KEPT, _KEPT_SECONDS)
        self._lock = threading.Lock()

    def route(self, inquiry: Inquiry) -> Route:
        if inquiry.history:
            return self._follow_ups.route(inquiry)
        prompt = form.prompt(inquiry.question)
        need = self._next_token_score(scores.RETRIEVAL, prompt, inquiry)
        reason = f"the need to retrieve is {need:.2f}"
        if need > RETRIEVAL_THRESHOLD:
            return {"retrieve": "yes", "reason": reason}
        reply = " ".join(sentences_in(self._client.complete(prompt + form.NO_RETRIEVAL, MOST_TOKENS, inquiry.meter)))
        return {"retrieve": "no", "reason": reason, "reply": reply, "small_talk": checked_small_talk(reply) == reply}

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        continuations = self._continuations(inquiry, passages)
        if all(each.relevance is None for each in continuations):
            raise UnreadableReply(f"the model wrote neither {form.RELEVANT} nor {form.IRRELEVANT}")
        chances = [each.relevance or 0 for each in continuations]
        relevant = [number for number in _best_first(continuations, inquiry) if chances[number - 1] >= _RELEVANT]
        return {"relevant": relevant, "verdict": "sufficient" if relevant else "insufficient", "scores": chances}

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        """The continuation with the best critique score. The model takes no feedback, so a redraft is the next best."""
        continuations = self._continuations(inquiry, passages)
        failed = {each["text"] for each in rejected}
        for number in _best_first(continuations, inquiry):
            # A small model may only say the question again.
            sentences = [text for text in continuations[number - 1].sentences if not text.endswith("?")]
            if sentences and failed.isdisjoint(sentences):
                return {"sentences": [{"text": text, "cites": [number]} for text in sentences]}
        return {"sentences": []}

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda sentence: self._support(inquiry, sentence, passages), sentences))

    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        answer = form.CONTINUE.join(form.as_text(each["text"]) + form.FULL for each in sentences)
        prompt = form.prompt(inquiry.question) + shown(_cited(sentences, passages)) + form.RELEVANT + answer
        utility = self._next_token_score(scores.UTILITY, prompt, inquiry)
        return {"score": round(3 + 2 * utility), "reason": f"its utility is {utility:.2f}"}

    def _support(self, inquiry: Inquiry, sentence: Sentence, passages: Sequence[Passage]) -> Support:
        """The sentence is put in the model's mouth, so it can judge another writer's as well as its own."""
        cited = _cited([sentence], passages)
        quotes = quotes_for(sentence["text"], cited)
        if not quotes:
            return {"support": "none", "quotes": [], "reason": "the cited passages lack many of its words"}
        if flips_a_negation(sentence["text"], quotes[0], " ".join(quotes)):
            return {"support": "none", "quotes": [], "reason": "it adds or drops a negation"}
        if twist := twisted(sentence["text"], quotes[0]):
            return {"support": "none", "quotes": [], "reason": twist}
        prompt = form.prompt(inquiry.question) + shown(cited) + form.RELEVANT + form.as_text(sentence["text"])
        support = self._next_token_score(scores.SUPPORT, prompt, inquiry)
        reason = f"its support is {support:.2f}"
        if support >= _FULLY_SUPPORTED:
            return {"support": "full", "quotes": quotes, "reason": reason}
        return {"support": "partial" if support >= _PARTLY_SUPPORTED else "none", "quotes": [], "reason": reason}

    def _next_token_score(self, scale: scores.Scale, prompt: str, inquiry: Inquiry) -> float:
        score = scores.at_the_start(scale, self._client.complete(prompt, 1, inquiry.meter).positions)
        if score is None:
            raise UnreadableReply(f"the model wrote none of {', '.join(scale)}")
        return score

    def _continuations(self, inquiry: Inquiry, passages: Sequence[Passage]) -> list[Continuation]:
        """One for each passage, side by side."""
        with ThreadPoolExecutor(max(len(passages), 1)) as pool:
            return list(pool.map(lambda passage: self._continuation(inquiry, passage), passages))

    def _continuation(self, inquiry: Inquiry, passage: Passage) -> Continuation:
        prompt = form.prompt(inquiry.question) + shown([passage])
        with self._lock:
            continuation = self._kept.get(prompt)
        if continuation is None:
            continuation = read_continuation(self._client.complete(prompt, MOST_TOKENS, inquiry.meter))
            with self._lock:
                self._kept[prompt] = continuation
        return continuation


def _best_first(continuations: Sequence[Continuation], inquiry: Inquiry) -> list[int]:
    """Their numbers, from 1, by critique score."""
    numbers = range(1, len(continuations) + 1)
    return sorted(numbers, key=lambda number: continuations[number - 1].critique(inquiry.options), reverse=True)


def _cited(sentences: Sequence[Sentence], passages: Sequence[Passage]) -> list[Passage]:
    numbers: list[int] = []
    for sentence in sentences:
        numbers += sentence["cites"]
    return [passages[number - 1] for number in dict.fromkeys(numbers)]
