"""`POST /suggestions`: questions made from the documents' headings. Only those that got an answer are offered."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache
from fastapi import APIRouter, Request, Response

from selfrag.index.retriever import IndexRetriever
from selfrag.options import Options
from selfrag.records import Result, TraceStep
from selfrag.web.bodies import Narrowing
from selfrag.web.failures import OF_A_POST, failures
from selfrag.web.replies import as_json
from selfrag.web.workers import Job, Workers

MAX_SUGGESTIONS = 3
_NUMBERING = re.compile(r"^\d+(?:\.\d+)*[.)]\s+|^\d+(?:\.\d+)+\s+")  # "5. " or "5.1 ", but not "2024 "


def suggestion_routes(
    retriever: IndexRetriever, workers: Workers, asking: Callable[[dict[str, Any], Options], Job]
) -> APIRouter:
    routes = APIRouter(responses=failures(*OF_A_POST))
    verdicts: LRUCache[tuple[str, str], bool] = LRUCache(1024)  # by the version, which holds the filter, and heading

    @routes.post("/suggestions", response_model=list[str])
    async def suggestions(body: Narrowing, request: Request) -> Response:
        """Up to three questions that the documents answer. Each is tried first, which costs what a question does."""
        wanted, options = retriever.filter.narrowed(body.search_kwargs), Options(search_kwargs=body.search_kwargs)

        async def job(on_step: Callable[[TraceStep], None]) -> list[str]:
            version = (await asyncio.to_thread(retriever.shelf.describe, wanted))["version"]
            headings = (await asyncio.to_thread(retriever.shelf.listing, wanted))["starters"]
            answered = []
            for heading in headings:
                question = question_about(heading)
                if (version, heading) not in verdicts:
                    result = await asking({"question": question}, options)(on_step)
                    verdicts[version, heading] = _is_answered_under(heading, result)
                if verdicts[version, heading] and question not in answered:
                    answered.append(question)
                if len(answered) == MAX_SUGGESTIONS:
                    break
            return answered

        return as_json(await workers.result(request, job))

    return routes


def question_about(heading: str) -> str:
    """`5. Sick leave` gives `Tell me about "Sick leave".` A heading that is a question stays as it is."""
    topic = _NUMBERING.sub("", heading)
    return topic if topic.endswith("?") else f'Tell me about "{topic}".'


def _is_answered_under(heading: str, result: Result) -> bool:
    """An answer that is partial, or that comes from another section, is a poor first sight of the documents."""
    sections = [citation["section"] or "" for citation in result["citations"]]
    return not result["missing"] and any(heading in section.split(" > ") for section in sections)
