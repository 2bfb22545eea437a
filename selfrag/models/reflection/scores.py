"""The paper's scores. Each is a weighted mean over one group of tokens, whose chances are made to sum to 1."""

from collections.abc import Mapping, Sequence

from selfrag.models.reflection import form
from selfrag.models.reflection.client import Position

Scale = Mapping[str, float]  # the worth of each token of a group

RETRIEVAL: Scale = {form.RETRIEVAL: 1, form.NO_RETRIEVAL: 0}
RELEVANCE: Scale = {form.RELEVANT: 1, form.IRRELEVANT: 0}
SUPPORT: Scale = {form.FULL: 1, form.PARTIAL: 0.5, form.NO_SUPPORT: 0}
UTILITY: Scale = dict(zip(form.UTILITY_TOKENS, (-1, -0.5, 0, 0.5, 1), strict=True))


def at_the_start(scale: Scale, positions: Sequence[Position]) -> float | None:
    """Chances of 0.3 for [Relevant] and 0.1 for [Irrelevant] give 0.75. None if no token of the scale is likely."""
    chances = positions[0].chances if positions else {}
    total = sum(chances.get(token, 0) for token in scale)
    if not total:
        return None
    return sum(worth * chances.get(token, 0) for token, worth in scale.items()) / total


def where_written(scale: Scale, positions: Sequence[Position]) -> float:
    """The score where a token of the scale is first written. As in the paper, it is 0 if none is."""
    written = [position for position in positions if position.token in scale]
    return at_the_start(scale, written) or 0
