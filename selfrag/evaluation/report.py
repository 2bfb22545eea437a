"""A run as one self-contained HTML page."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2

from selfrag.evaluation import wording
from selfrag.evaluation.run import Trial
from selfrag.evaluation.summary import Summary, spell
from selfrag.options import LEAST_USEFULNESS


def html_report(summary: Summary, trials: Sequence[Trial], setup: dict[str, Any]) -> str:
    """The page: the counts, each miss with what to try, the passes, and the figures beside plain RAG's."""
    source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True).render(
        summary=summary,
        setup=setup,
        misses=[trial for trial in trials if trial["loop"]["lost_in"]],
        passes=[trial for trial in trials if not trial["loop"]["lost_in"]],
        names={least: strictness for strictness, least in LEAST_USEFULNESS.items()},
        wording=wording,
        spell=spell,
    )
    return str(page)
