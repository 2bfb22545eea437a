"""The one message that a turn appends. Its content is text, and its `content_blocks` carry the citations."""

from textwrap import indent
from uuid import uuid4

from langchain_core.messages import AIMessage
from langchain_core.messages.block_translators import register_translator
from langchain_core.messages.content import Citation, ContentBlock

from selfrag import records
from selfrag.records import Result, describe_place
from selfrag.state import State
from selfrag.state.progress import evidence
from selfrag.state.stored import thread_orders, thread_system_prompt
from selfrag.state.turn import MEMORY_KEY
from selfrag.text.clean import shorten

MAKER = "selfrag"


def message(result: Result, state: State) -> AIMessage:
    """It remembers its turn, so that a conversation can go on wherever its messages are kept."""
    memory = {
        "asked": state["turn"]["asked"],
        "question": state["routing"]["question"],
        "searched": result["outcome"] != "direct",
        "passages": [[each["source"], each["id"]] for each in evidence(state)],
        "version": state["turn"]["collection"]["version"],
        "search_kwargs": thread_orders(state),
        "system_prompt": thread_system_prompt(state),
        "annotations": _annotations(result),
    }
    if "limits" in state["turn"]:
        memory["limits"] = state["turn"]["limits"]
    return AIMessage(as_text(result), id=str(uuid4()), response_metadata={"model_provider": MAKER, MEMORY_KEY: memory})


def offer_content_blocks() -> None:
    """LangChain has one way for a message whose content is plain text to have annotations: its maker's translator."""
    register_translator(MAKER, _blocks, _blocks)


def as_text(result: Result) -> str:
    """The result for a reader who sees only text: a chat window or an agent."""
    parts = [result["answer"]]
    if result["missing"] and result["outcome"] == "answered":
        parts.append(f"Not answered: {result['missing']}")
    if result["citations"]:
        lines = [
            f'[{each["n"]}] {describe_place(each)}: "{shorten(each["quote"], 300)}"' for each in result["citations"]
        ]
        parts.append("\n".join(["Sources:", *lines]))
    if result["refusal"] and (findings := result["refusal"]["findings"]):
        lines = [f"- {describe_place(each)} ({each['why']}):\n{indent(each['quote'], '  > ')}" for each in findings]
        parts.append("\n".join(["Nearest findings:", *lines]))
    return "\n\n".join(parts)


def _annotations(result: Result) -> list[Citation]:
    """A claim that an app has since taken out of the answer gets none."""
    cited = {each["n"]: each for each in result["citations"]}
    found: list[Citation] = []
    end = 0
    for claim in result["claims"]:
        text = _as_shown(claim, result["answer"][end:])
        start = result["answer"].find(text, end)
        if start >= 0:
            end = start + len(text)
            found += [_annotation(cited[n], start, end) for n in claim["citations"] if n in cited]
    return found


def _as_shown(claim: records.Claim, answer: str) -> str:
    """A row's claim names its columns, which the table does not repeat. So a row is found by the marks that end it."""
    text = claim["text"].strip()
    if text in answer:
        return text
    marks = "".join(f"[{number}]" for number in claim["citations"])
    return next((line for line in answer.split("\n") if line.endswith(f" {marks} |")), text)


def _annotation(cited: records.Citation, start: int, end: int) -> Citation:
    annotation: Citation = {
        "type": "citation",
        "start_index": start,
        "end_index": end,
        "cited_text": cited["quote"],
        "title": cited.get("title") or describe_place(cited),
        "extras": {"n": cited["n"], "source": cited["source"], "page": cited["page"]},
    }
    if cited["source"] and cited["source"].startswith(("http://", "https://")):
        annotation["url"] = cited["source"]
    return annotation


def _blocks(reply: AIMessage) -> list[ContentBlock]:
    annotations = reply.response_metadata.get(MEMORY_KEY, {}).get("annotations", [])
    return [{"type": "text", "text": str(reply.content), "annotations": annotations}]
