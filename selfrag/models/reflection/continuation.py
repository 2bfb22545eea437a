"""Read what a model wrote after a passage."""

import re
from dataclasses import dataclass

from selfrag.models.reflection import form, scores
from selfrag.models.reflection.client import Completion
from selfrag.options import Options
from selfrag.text.sentences import sentence_spans

# The model asks for another passage. Whatever it writes next, it made that passage up.
_NEXT_RETRIEVAL = re.compile(form.any_of((form.RETRIEVAL, form.OPENING)))
_END_OF_TEXT = re.compile(r"</s>|<\|\w+\|>")  # a server that shows special tokens shows this one too


@dataclass(frozen=True)
class Continuation:
    sentences: list[str]
    relevance: float | None  # 0 to 1; None if the model gave no verdict
    support: float  # 0 to 1
    utility: float  # -1 to 1

    def critique(self, options: Options) -> float:
        """The paper's critique score, by which the best continuation is chosen."""
        return (
            options.relevance_weight * (self.relevance or 0)
            + options.support_weight * self.support
            + options.usefulness_weight * self.utility
        )


def read_continuation(completion: Completion) -> Continuation:
    return Continuation(
        sentences_in(completion),
        relevance=scores.at_the_start(scores.RELEVANCE, completion.positions),
        support=scores.where_written(scores.SUPPORT, completion.positions),
        utility=scores.where_written(scores.UTILITY, completion.positions),
    )


def sentences_in(completion: Completion) -> list[str]:
    """Without tokens, repeats, or a last sentence that was cut off.

    "[Relevant]Leave is paid.[Fully supported][Utility:5]</s>" holds only "Leave is paid.".
    """
    text, *after_retrieval = _NEXT_RETRIEVAL.split(_END_OF_TEXT.sub("", completion.text))
    stretches = form.ANY_TOKEN.split(text)
    sentences = []
    for stretch in stretches:
        sentences += [stretch[start:end] for start, end in sentence_spans(stretch)]
    if completion.was_cut and not after_retrieval and stretches[-1].strip():
        sentences.pop()
    return list(dict.fromkeys(sentences))
