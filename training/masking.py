"""Which tokens of a row the model is to learn to write. It needs no PyTorch, so the tests can run it."""

import re
from collections.abc import Sequence

from selfrag.models.reflection import form

IGNORED = -100  # PyTorch's label for a position with no loss

_RETRIEVED = re.compile(f"{form.OPENING}.*?{form.CLOSING}", re.DOTALL)
# The words between a token and a failing verdict: "Leave is 9 days." in "[Relevant]Leave is 9 days.[No support ...]".
_UNSUPPORTED = re.compile(
    rf"(?<=\])(?:(?!{form.ANY_TOKEN.pattern}).)+(?={form.any_of((form.PARTIAL, form.NO_SUPPORT))})", re.DOTALL
)


def labels_for(text: str, prompt_length: int, ids: Sequence[int], offsets: Sequence[tuple[int, int]]) -> list[int]:
    """Each token's id, or IGNORED in the prompt, in retrieved text, and in a sentence that failed its check.

    The verdict on such a sentence is learned, so the model learns to spot one but not to write one.
    """
    masked = [range(prompt_length)]
    for pattern in (_RETRIEVED, _UNSUPPORTED):
        masked += [range(*match.span()) for match in pattern.finditer(text, prompt_length)]
    labels = []
    for token_id, (start, _) in zip(ids, offsets, strict=True):
        is_masked = any(start in span for span in masked)
        labels.append(IGNORED if is_masked else token_id)
    return labels
