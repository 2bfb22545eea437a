"""A run as one self-contained HTML page."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2

from selfrag.evaluation.run import Trial
from selfrag.evaluation.summary import Summary, spell
from selfrag.options import LEAST_USEFULNESS


def html_report(summary: Summary, trials: Sequence[Trial], setup: dict[str, Any]) -> str:
    template = jinja2.Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"), autoescape=True)
    names = {least: name for name, least in LEAST_USEFULNESS.items()}
    misses = [trial for trial in trials if trial["loop"]["lost_in"]]
    return str(template.render(**summary, setup=setup, misses=misses, names=names, spell=spell))
