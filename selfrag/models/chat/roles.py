"""Each role as one prompt."""

from collections.abc import Mapping, Sequence
from datetime import date

from selfrag import prompts
from selfrag.errors import InputError, UnreadableReply
from selfrag.models.chat.client import ChatClient, Messages
from selfrag.models.chat.replies import DraftReply, RelevanceReply, RouteReply, SupportReply, UsefulnessReply
from selfrag.prompts import as_data, tag
from selfrag.records import Passage, short_source
from selfrag.roles import Draft, Inquiry, Rejection, Relevance, Route, Sentence, Support, Usefulness
from selfrag.text.clean import shorten
from selfrag.verify.marks import split_marks


class ChatRoles:
    def __init__(self, client: ChatClient) -> None:
        self._client = client

    def route(self, inquiry: Inquiry) -> Route:
        values = {"subject": as_data(inquiry.subject) or "(not described)"}
        turns = [tag("turn", shorten(each["content"], 600), role=each["role"]) for each in inquiry.history[-8:]]
        while True:
            messages = _render("route", inquiry, values | {"history": "\n".join(turns)})
            if not turns or self._client.fits(messages):
                break
            del turns[0]
        reply = self._client.ask("route", self._fitting(messages), RouteReply, inquiry.meter)
        if reply.action in ("chat", "general"):
            return {"retrieve": "no", "reason": reply.reason, "reply": reply.text, "small_talk": reply.action == "chat"}
        return {
            "retrieve": "yes" if reply.action == "search" else "continue",
            "reason": reply.reason,
            "question": reply.text if inquiry.history else "",  # a first question needs no rewriting
        }

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        messages, shown = self._with_passages("grade_passages", inquiry, dict(enumerate(passages, 1)), {})

        def check(reply: RelevanceReply) -> None:
            if len(set(reply.relevant)) < len(reply.relevant) or not set(reply.relevant) <= set(shown):
                raise UnreadableReply(f"passage ids must be distinct, from 1 to {len(shown)}")

        reply = self._client.ask("grade_passages", messages, RelevanceReply, inquiry.meter, check)
        return {
            "relevant": reply.relevant,
            "verdict": reply.verdict,
            "reason": reply.reason,
            "missing": reply.missing,
            "next_query": reply.next_query,
        }

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        values = {"feedback": _feedback(inquiry, rejected)}
        messages, _ = self._with_passages("generate", inquiry, dict(enumerate(passages, 1)), values)
        reply = self._client.ask("generate", messages, DraftReply, inquiry.meter)
        sentences: list[Sentence] = []
        for sentence in reply.sentences:
            text, marks = split_marks(sentence.text, "\n".join(each["text"] for each in passages))
            sentences.append({"text": text, "cites": list(dict.fromkeys(sentence.cites + marks))})
        return {"sentences": sentences, "next_query": reply.next_query}

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        cited = {n: passages[n - 1] for n in sorted({n for sentence in sentences for n in sentence["cites"]})}
        listed = "\n".join(
            tag("sentence", sentence["text"], id=number, cites=", ".join(map(str, sentence["cites"])))
            for number, sentence in enumerate(sentences, 1)
        )
        messages, _ = self._with_passages("check_groundedness", inquiry, cited, {"sentences": listed})

        def check(reply: SupportReply) -> None:
            if sorted(each.id for each in reply.sentences) != list(range(1, len(sentences) + 1)):
                raise UnreadableReply(f"each sentence id from 1 to {len(sentences)} needs exactly one entry")

        reply = self._client.ask("check_groundedness", messages, SupportReply, inquiry.meter, check)
        return [
            {"support": each.support, "quotes": each.quotes, "reason": each.problem}
            for each in sorted(reply.sentences, key=lambda each: each.id)
        ]

    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        values = {
            "answer": as_data("\n".join(each["text"] for each in sentences)),
            "dropped": as_data("\n".join(dropped)),
        }
        messages = self._fitting(_render("check_usefulness", inquiry, values))
        reply = self._client.ask("check_usefulness", messages, UsefulnessReply, inquiry.meter)
        return {"score": reply.score, "reason": reply.reason, "missing": reply.missing, "next_query": reply.next_query}

    def _with_passages(
        self, name: str, inquiry: Inquiry, passages: Mapping[int, Passage], values: dict[str, str]
    ) -> tuple[Messages, list[int]]:
        """The prompt with as many passages as fit, leaving out the lowest ranked; and the ids of those in it."""
        tagged = [
            tag(
                "passage",
                each["text"],
                id=number,
                source=short_source(each),
                page=each["page"],
                section=each["section"],
            )
            for number, each in passages.items()
        ]
        while True:
            messages = _render(name, inquiry, values | {"passages": "\n".join(tagged)})
            if len(tagged) <= 1 or self._client.fits(messages):
                break
            tagged.pop()
        if left_out := len(passages) - len(tagged):
            inquiry.notes.append(
                f"{left_out} of {len(passages)} passages were left out of {name}, to fit a context window of "
                f"{self._client.window} tokens; raise --context-window if the model has more."
            )
        return self._fitting(messages), list(passages)[: len(tagged)]

    def _fitting(self, messages: Messages) -> Messages:
        if not self._client.fits(messages):
            raise InputError(
                f"The prompt does not fit a context window of {self._client.window} tokens; "
                "raise --context-window, or shorten the question."
            )
        return messages


def _render(name: str, inquiry: Inquiry, values: dict[str, str]) -> Messages:
    template = inquiry.options.prompts.get(name) or prompts.built_in(name)
    return prompts.render(
        template, {"today": date.today().isoformat(), "question": as_data(inquiry.question), **values}
    )


def _feedback(inquiry: Inquiry, rejected: Sequence[Rejection]) -> str:
    parts = []
    if inquiry.continuing and inquiry.history:
        parts += [f"The user now says this of your last answer:\n{tag('message', inquiry.asked)}"]
        parts += [tag("answer", shorten(inquiry.history[-1]["content"], 600))]
    if inquiry.conflicting:
        parts += ["Some of these passages disagree."]
    if rejected:
        parts += ["These sentences of your last draft failed their check. Write the answer anew; correct or omit them."]
        parts += [tag("rejected", shorten(each["text"], 300), why=shorten(each["reason"], 150)) for each in rejected]
    return "\n".join(parts)
