"""A run as one self-contained HTML page."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2

from selfrag.evaluation.run import Trial
from selfrag.evaluation.summary import Summary, spell
from selfrag.options import LEAST_USEFULNESS

_ADVICE = {
    "the documents": "No document seems to hold this answer. Check its wording, and `selfrag status`.",
    "routing": "The message was taken for the wrong kind. If it needed a search, try --retrieve always.",
    "retrieval": "A document has the answer, but the search missed it. Try a larger -k, or other --embeddings.",
    "grading": "The right passage was found, but judged not relevant. Try a chat model as --grader.",
    "writing": "The right passage was there, but the answer missed it. Try a chat --model.",
    "groundedness check": "A right sentence was dropped. `selfrag ask --trace` shows why.",
    "usefulness check": "A right answer was held back. Try --strictness lenient.",
}
_UNANSWERABLE = "A near miss was passed as an answer. Try --strictness strict, or a chat model as --grader."


def html_report(summary: Summary, trials: Sequence[Trial], setup: dict[str, Any]) -> str:
    """The page: the figures beside plain RAG's, the curve of strictness, and each miss with what to try."""
    source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True).render(
        **summary,
        setup=setup,
        misses=[trial for trial in trials if trial["loop"]["lost_in"]],
        advice=_ADVICE,
        unanswerable=_UNANSWERABLE,
        names={least: strictness for strictness, least in LEAST_USEFULNESS.items()},
        spell=spell,
    )
    return str(page)
