"""Each role as one prompt."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace

from selfrag.errors import InputError, UnreadableReply
from selfrag.models.chat import showing
from selfrag.models.chat.client import ChatClient, Messages
from selfrag.models.chat.replies import (
    DraftReply,
    RelevanceReply,
    RouteReply,
    SortingDraftReply,
    SupportReply,
    UsefulnessReply,
)
from selfrag.plan import plan_of
from selfrag.prompts import as_data, tag
from selfrag.records import Passage, is_piece, parts_of
from selfrag.roles import Draft, Inquiry, Rejection, Relevance, Route, Sentence, Support, Usefulness
from selfrag.text.clean import shorten
from selfrag.verify.form import laid_out
from selfrag.waiting import blocking, off_the_loop

_ROOM_FOR_PLANNING = 8000  # characters. With less, the tables' columns would crowd out the passages to be graded.
_INSTRUCTION_TOKENS = 700
_CHARACTERS_A_TOKEN = 2  # low, since each passage has a tag, and figures take a token a digit


class ChatRoles:
    def __init__(self, client: ChatClient) -> None:
        self._client = client

    @property
    def room(self) -> int:
        """The characters of passages that a prompt can hold, beside its instructions and the reply."""
        return max(self._client.window * 4 // 5 - _INSTRUCTION_TOKENS, 0) * _CHARACTERS_A_TOKEN

    async def aroute(self, inquiry: Inquiry) -> Route:
        messages = await off_the_loop(self._with_history, inquiry)
        reply = await self._client.ask("route", messages, RouteReply, inquiry.meter)
        if reply.action == "overview":
            return {"retrieve": "no", "overview": True}
        if reply.action in ("chat", "general"):
            return {"retrieve": "no", "reply": reply.text, "small_talk": reply.action == "chat"}
        return {
            "retrieve": "yes" if reply.action == "search" else "continue",
            "question": reply.text if inquiry.history else "",  # a first question needs no rewriting
            "plan": plan_of(reply.model_dump(by_alias=True)),
            "language": reply.language.lower()[:2],
        }

    async def agrade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        if inquiry.room is not None and inquiry.room < _ROOM_FOR_PLANNING:
            inquiry = replace(inquiry, glimpse=None)
        values = {"tried": showing.tried(inquiry)}
        messages, shown = await off_the_loop(
            self._with_passages, "grade_passages", inquiry, dict(enumerate(passages, 1)), values
        )

        def check(reply: RelevanceReply) -> None:
            if len(set(reply.relevant)) < len(reply.relevant) or not set(reply.relevant) <= set(shown):
                raise UnreadableReply(f"passage ids must be distinct, from 1 to {len(shown)}")

        reply = await self._client.ask("grade_passages", messages, RelevanceReply, inquiry.meter, check)
        return {
            "relevant": reply.relevant,
            "verdict": reply.verdict,
            "missing": reply.missing,
            "plan": plan_of(reply.model_dump(by_alias=True)),
        }

    async def awrite(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        values = {"feedback": showing.feedback(inquiry, rejected)}
        messages, shown = await off_the_loop(
            self._with_passages, "generate", inquiry, dict(enumerate(passages, 1)), values
        )
        shape = SortingDraftReply if showing.reads_each_document(inquiry) else DraftReply
        reply = await self._client.ask("generate", messages, shape, inquiry.meter)
        entries: list[Sentence] = [{"text": each.text, "cites": each.cites} for each in reply.sentences]
        draft = laid_out(entries, f"{inquiry.question}\n{inquiry.asked}", passages)
        draft["next_query"], draft["left_out"] = reply.next_query, len(passages) - len(shown)
        if isinstance(reply, SortingDraftReply):
            draft["not_matching"] = [number for number in reply.not_matching if number in shown]
            if "matching" in reply.model_fields_set:
                draft["matching"] = reply.matching
        return draft

    async def agrade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        cited = _cited(sentences, passages)
        listed = "\n".join(
            tag("sentence", each["text"], id=number, cites=", ".join(map(str, each["cites"])), under=each.get("under"))
            for number, each in enumerate(sentences, 1)
        )
        messages, _ = await off_the_loop(
            self._with_passages, "check_groundedness", inquiry, cited, {"sentences": listed}
        )

        def check(reply: SupportReply) -> None:
            if sorted(each.id for each in reply.sentences) != list(range(1, len(sentences) + 1)):
                raise UnreadableReply(f"each sentence id from 1 to {len(sentences)} needs exactly one entry")

        reply = await self._client.ask("check_groundedness", messages, SupportReply, inquiry.meter, check)
        return [
            {"support": each.support, "quotes": each.quotes, "reason": each.problem}
            for each in sorted(reply.sentences, key=lambda each: each.id)
        ]

    async def agrade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        values = {
            "answer": as_data("\n".join(each["text"] for each in sentences)),
            "dropped": as_data("\n".join(dropped)),
            "coverage": showing.coverage(inquiry, list(_cited(sentences, passages).values()), passages),
        }
        messages = await off_the_loop(lambda: self._fitting(showing.render("check_usefulness", inquiry, values)))
        reply = await self._client.ask("check_usefulness", messages, UsefulnessReply, inquiry.meter)
        return {"score": reply.score, "missing": reply.missing, "next_query": reply.next_query}

    route = blocking(aroute)
    grade_passages = blocking(agrade_passages)
    write = blocking(awrite)
    grade_support = blocking(agrade_support)
    grade_usefulness = blocking(agrade_usefulness)

    def _with_history(self, inquiry: Inquiry) -> Messages:
        values = {"subject": as_data(inquiry.subject) or "(not described)", "files": showing.what_there_is(inquiry)}
        turns = [tag("turn", shorten(each["content"], 600), role=each["role"]) for each in inquiry.history[-8:]]
        while True:
            messages = showing.render("route", inquiry, values | {"history": "\n".join(turns)})
            if self._client.fits(messages) or not (turns or values["files"]):
                return self._fitting(messages)
            if len(turns) > 2 or not values["files"]:
                del turns[0]
            else:
                values |= {"files": "", "read": ""}

    def _with_passages(
        self, name: str, inquiry: Inquiry, passages: Mapping[int, Passage], values: dict[str, str]
    ) -> tuple[Messages, list[int]]:
        """The prompt with as many passages as fit, leaving out the lowest ranked; and the ids of those in it."""

        def prompt(count: int) -> Messages:
            shown = showing.with_parts_in_order(dict(list(passages.items())[:count]))
            tagged = [showing.tagged(number, each, list(shown.values())) for number, each in shown.items()]
            return showing.render(name, inquiry, values | {"passages": "\n".join(tagged)})

        count = len(passages)
        if not self._client.fits(messages := prompt(count)):
            count = max(bisect(range(1, count), False, key=lambda most: not self._client.fits(prompt(most))), 1)
            messages = prompt(count)
        if left_out := len(passages) - count:
            inquiry.notes.append(
                f"{left_out} of {len(passages)} passages were left out of {name}, to fit a context window of "
                f"{self._client.window} tokens; raise --context-window if the model has more."
            )
        return self._fitting(messages), list(passages)[:count]

    def _fitting(self, messages: Messages) -> Messages:
        if not self._client.fits(messages):
            raise InputError(
                f"The prompt does not fit a context window of {self._client.window} tokens; "
                "raise --context-window, or shorten the question."
            )
        return messages


def _cited(sentences: Sequence[Sentence], passages: Sequence[Passage]) -> dict[int, Passage]:
    """By number; then the rest of each cited table or list, since a maximum is true only of the whole."""
    numbers: set[int] = set()
    for sentence in sentences:
        numbers.update(sentence["cites"])
    cited = {number: passages[number - 1] for number in sorted(numbers) if 1 <= number <= len(passages)}
    for passage in list(cited.values()):
        if not is_piece(passage):
            cited |= {passages.index(part) + 1: part for part in parts_of(passage, passages)}
    return cited
