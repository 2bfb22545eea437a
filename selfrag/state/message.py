"""The one message that a turn appends. Its content is text, and its `content_blocks` carry the citations."""

import re
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage
from langchain_core.messages.block_translators import register_translator
from langchain_core.messages.content import Citation, ContentBlock

from selfrag.records import Result, describe_place
from selfrag.state.turn import MEMORY_KEY
from selfrag.text.clean import shorten


def message(result: Result, memory: dict[str, Any]) -> AIMessage:
    metadata = {"model_provider": "selfrag", MEMORY_KEY: memory | {"annotations": _annotations(result)}}
    return AIMessage(as_text(result), id=str(uuid4()), response_metadata=metadata)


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
        lines = [f'- {describe_place(each)} ({each["why"]}): "{shorten(each["quote"], 300)}"' for each in findings]
        parts.append("\n".join(["Nearest findings:", *lines]))
    return "\n\n".join(parts)


def _annotations(result: Result) -> list[Citation]:
    found: list[Citation] = []
    end = 0
    for claim in result["claims"]:
        start = max(result["answer"].find(claim["text"].strip(), end), 0)
        end = start + len(claim["text"].strip())
        for cited in (result["citations"][n - 1] for n in claim["citations"]):
            found.append({"type": "citation", "start_index": start, "end_index": end, "cited_text": cited["quote"]})
            found[-1]["title"] = cited.get("title") or describe_place(cited)
            found[-1]["extras"] = {"n": cited["n"], "source": cited["source"], "page": cited["page"]}
            if re.match(r"https?://", cited["source"] or ""):
                found[-1]["url"] = str(cited["source"])
    return found


def _blocks(reply: AIMessage) -> list[ContentBlock]:
    annotations = reply.response_metadata.get(MEMORY_KEY, {}).get("annotations", [])
    return [{"type": "text", "text": str(reply.content), "annotations": annotations}]


register_translator("selfrag", _blocks, _blocks)
