"""Each role as one prompt."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from datetime import date

from selfrag import prompts
from selfrag.errors import InputError, UnreadableReply
from selfrag.models.chat.client import ChatClient, Messages
from selfrag.models.chat.replies import DraftReply, RelevanceReply, RouteReply, SupportReply, UsefulnessReply
from selfrag.prompts import as_data, tag
from selfrag.records import Passage, describe_part, is_piece, is_whole, parts_of, short_source
from selfrag.roles import Draft, Inquiry, Rejection, Relevance, Route, Sentence, Support, Usefulness, plan_of
from selfrag.text.clean import shorten
from selfrag.verify.marks import split_marks
from selfrag.waiting import blocking, off_the_loop

# It fills `{read}`, and only if the retriever can read.
_READ = 'For a summary, or all of a table or list: {"kind": "read", "source": "a.pdf", "section": ""} reads it whole.'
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
            "plan": plan_of(reply.model_dump()),
            "language": reply.language.lower()[:2],
        }

    async def agrade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        values = {"tried": _tried(inquiry), "read": _READ if inquiry.files else ""}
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
            "plan": plan_of(reply.model_dump()),
        }

    async def awrite(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        values = {"feedback": _feedback(inquiry, rejected)}
        messages, _ = await off_the_loop(self._with_passages, "generate", inquiry, dict(enumerate(passages, 1)), values)
        reply = await self._client.ask("generate", messages, DraftReply, inquiry.meter)
        sentences: list[Sentence] = []
        for sentence in reply.sentences:
            text, marks = split_marks(sentence.text, "\n".join(each["text"] for each in passages))
            sentences.append({"text": text, "cites": list(dict.fromkeys(sentence.cites + marks))})
        return {"sentences": sentences, "next_query": reply.next_query}

    async def agrade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        cited = _cited(sentences, passages)
        listed = "\n".join(
            tag("sentence", sentence["text"], id=number, cites=", ".join(map(str, sentence["cites"])))
            for number, sentence in enumerate(sentences, 1)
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
        }
        messages = await off_the_loop(lambda: self._fitting(_render("check_usefulness", inquiry, values)))
        reply = await self._client.ask("check_usefulness", messages, UsefulnessReply, inquiry.meter)
        return {"score": reply.score, "missing": reply.missing, "next_query": reply.next_query}

    route = blocking(aroute)
    grade_passages = blocking(agrade_passages)
    write = blocking(awrite)
    grade_support = blocking(agrade_support)
    grade_usefulness = blocking(agrade_usefulness)

    def _with_history(self, inquiry: Inquiry) -> Messages:
        values = {"subject": as_data(inquiry.subject) or "(not described)", "read": "", "files": ""}
        if inquiry.files:
            values |= {"read": _READ, "files": tag("files", "; ".join(inquiry.files))}
        turns = [tag("turn", shorten(each["content"], 600), role=each["role"]) for each in inquiry.history[-8:]]
        while True:
            messages = _render("route", inquiry, values | {"history": "\n".join(turns)})
            if not turns or self._client.fits(messages):
                return self._fitting(messages)
            del turns[0]

    def _with_passages(
        self, name: str, inquiry: Inquiry, passages: Mapping[int, Passage], values: dict[str, str]
    ) -> tuple[Messages, list[int]]:
        """The prompt with as many passages as fit, leaving out the lowest ranked; and the ids of those in it."""

        def prompt(count: int) -> Messages:
            shown = _with_parts_in_order(dict(list(passages.items())[:count]))
            tagged = [_tagged(number, each, list(shown.values())) for number, each in shown.items()]
            return _render(name, inquiry, values | {"passages": "\n".join(tagged)})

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
    cited = {number: passages[number - 1] for number in sorted(numbers)}
    for passage in list(cited.values()):
        if not is_piece(passage):
            cited |= {passages.index(part) + 1: part for part in parts_of(passage, passages)}
    return cited


def _with_parts_in_order(passages: dict[int, Passage]) -> dict[int, Passage]:
    """The parts of one table, list or document stand together and in its order, where the best of them stood."""
    numbers, every = list(passages), list(passages.values())
    ordered: dict[int, Passage] = {}
    for number, passage in passages.items():
        if "part" in passage and number not in ordered:
            ordered |= {numbers[every.index(part)]: part for part in parts_of(passage, every)}
        ordered[number] = passage
    return ordered


def _tagged(number: int, passage: Passage, shown: Sequence[Passage]) -> str:
    section, title = passage["section"] or "", passage.get("title") or ""
    return tag(
        "passage",
        passage["text"],
        id=number,
        source=short_source(passage),
        title="" if title in section else title,
        date=passage.get("date"),
        version=passage.get("version"),
        page=passage["page"],
        section=section,
        part="" if is_whole(parts_of(passage, shown)) else f"only {describe_part(passage)}",
    )


def _render(name: str, inquiry: Inquiry, values: dict[str, str]) -> Messages:
    """Only the router and the writer see `system_prompt`, so it cannot switch a check off."""
    template, style = inquiry.options.prompts.get(name) or prompts.built_in(name), inquiry.options.system_prompt
    style = f"For tone and language: {style}" if style else ""
    if style and name in ("route", "generate") and "{style}" not in template:
        template = "{style}\n" + template
    known = {"today": date.today().isoformat(), "question": as_data(inquiry.question), "style": style}
    return prompts.render(template, known | values)


def _tried(inquiry: Inquiry) -> str:
    """What has been searched for and read, unless that is only the question."""
    lines = list(inquiry.queries)
    for reading in inquiry.reads:
        lines.append(f"read {reading['source']} {reading.get('section', '')}".strip())
    return tag("tried", "\n".join(lines)) if any(line != inquiry.question for line in lines) else ""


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
