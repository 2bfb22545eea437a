"""Each role's prompt and its checked reply, as chat messages for hosted fine-tuning."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypedDict

from langchain_core.runnables import RunnableLambda

from selfrag.distil.split import Side, documents_of
from selfrag.distil.transcript import Checked, Graded, Rated, Routed, Transcript, Written
from selfrag.models.chat.client import ChatClient, Messages
from selfrag.models.chat.roles import ChatRoles
from selfrag.plan import plan_of
from selfrag.records import Passage, Utterance

_WINDOW = 1_000_000  # so that a prompt shows every passage that the teacher was given
_LEAST_TAUGHT = 3  # the usefulness of a draft that is worth learning to write
_SPEAKERS = {"system": "system", "human": "user"}


class ChatRow(TypedDict):
    messages: list[Utterance]
    kind: str  # the name of the prompt, such as "grade_passages"
    documents: list[str]


def as_chat_rows(transcript: Transcript, side: Side) -> Iterator[ChatRow]:
    yield from map(_route_row, transcript.routed)
    for graded in transcript.graded:
        if row := _relevance_row(graded, side):
            yield row
    for written in transcript.written:
        if side.holds_all(written.passages) and _is_worth_learning(written, transcript):
            yield _draft_row(written)
    yield from (_support_row(each) for each in transcript.checked if side.holds_all(each.passages))
    yield from (_usefulness_row(each) for each in transcript.rated if side.holds_all(each.passages))


def _row(name: str, ask: Callable[[ChatRoles], object], reply: Mapping[str, Any], shown: Sequence[Passage]) -> ChatRow:
    """Play the chat role to a model that gives this reply. So the prompt is the real one, and the reply is read."""
    text = json.dumps(reply, ensure_ascii=False)
    messages: list[Utterance] = []

    def answer(prompt: Messages) -> str:
        messages.extend({"role": _SPEAKERS[speaker], "content": content} for speaker, content in prompt)
        return text

    ask(ChatRoles(ChatClient(RunnableLambda(answer), name, None, _WINDOW)))
    messages.append({"role": "assistant", "content": text})
    return {"messages": messages, "kind": name, "documents": documents_of(shown)}


def _route_row(routed: Routed) -> ChatRow:
    verdict = routed.verdict
    if verdict["retrieve"] != "no":
        action = "search" if verdict["retrieve"] == "yes" else "continue"
        text = verdict.get("question", "") if routed.inquiry.history else ""
    elif verdict.get("overview"):
        action, text = "overview", ""
    else:
        action, text = "chat" if verdict.get("small_talk") else "general", verdict.get("reply", "")
    reply = {"action": action, "text": text, "plan": plan_of(verdict), "language": verdict.get("language") or "en"}
    return _row("route", lambda roles: roles.route(routed.inquiry), reply, [])


def _relevance_row(graded: Graded, side: Side) -> ChatRow | None:
    """Without the passages of the other part. None if the verdict rests on one of them."""
    relevant = [graded.passages[number - 1] for number in graded.verdict["relevant"]]
    shown = list(filter(side.holds, graded.passages))
    if not shown or not side.holds_all(relevant):
        return None
    reply = {
        "relevant": [shown.index(passage) + 1 for passage in relevant],
        "verdict": graded.verdict["verdict"],
        "missing": graded.verdict.get("missing", ""),
        "plan": plan_of(graded.verdict),
    }
    return _row("grade_passages", lambda roles: roles.grade_passages(graded.inquiry, shown), reply, shown)


def _is_worth_learning(written: Written, transcript: Transcript) -> bool:
    """An abstention, or prose that passed whole and was useful. A table's or a letter's lines are no longer at hand."""
    sentences = written.draft["sentences"]
    if not sentences:
        return True
    return "layout" not in written.draft and (transcript.score_of(sentences) or 0) >= _LEAST_TAUGHT


def _draft_row(written: Written) -> ChatRow:
    inquiry, passages, rejected, draft = written
    sentences = [{"text": each["text"], "cites": each["cites"]} for each in draft["sentences"]]
    reply: dict[str, Any] = {"sentences": sentences, "next_query": draft.get("next_query", "")}
    if "not_matching" in draft:
        reply |= {"matching": draft.get("matching", []), "not_matching": draft["not_matching"]}
    return _row("generate", lambda roles: roles.write(inquiry, passages, rejected), reply, passages)


def _support_row(checked: Checked) -> ChatRow:
    """Where code overruled the judge, the reply has code's verdict and reason."""
    inquiry, passages, verdicts, sentences = checked
    entries = []
    for number, (verdict, sentence) in enumerate(zip(verdicts, sentences, strict=True), 1):
        is_full = sentence["support"] == "full"
        quotes, problem = (verdict["quotes"], "") if is_full else ([], sentence["reason"])
        entries.append({"id": number, "quotes": quotes, "problem": problem, "support": sentence["support"]})
    reply = {"sentences": entries}
    return _row("check_groundedness", lambda roles: roles.grade_support(inquiry, sentences, passages), reply, passages)


def _usefulness_row(rated: Rated) -> ChatRow:
    inquiry, passages, sentences, dropped, verdict = rated
    reply = {"score": verdict["score"], "missing": verdict.get("missing", "")}
    reply["next_query"] = verdict.get("next_query", "")
    return _row(
        "check_usefulness", lambda roles: roles.grade_usefulness(inquiry, sentences, dropped, passages), reply, passages
    )
