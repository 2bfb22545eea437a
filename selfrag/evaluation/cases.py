"""A question with its expected answers, and whether an answer to it is right."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from selfrag.evaluation.matching import holds, holds_most_words, without_marks
from selfrag.records import Utterance, checked_question

MAX_WORDS = 120  # a longer answer could be right by padding
MODEL_LABELLED = "model-labelled"


def _texts(value: object) -> list[str]:
    """One value or a list of them as a list of texts, without blank ones: 25 gives ["25"]."""
    if value is None:
        return []
    values = value if isinstance(value, list) else [value]
    texts = [str(each).strip() for each in values]
    return [text for text in texts if text]


class Judgement(TypedDict):
    """What a chat model made of an answer that is not in the expected words."""

    outcome: Literal["same", "different", "unreadable"]
    reason: str


class Case(BaseModel):
    question: str
    kind: Literal["answerable", "absent", "tricky", "small_talk"] = "answerable"
    answers: Annotated[list[str], BeforeValidator(_texts)] = Field(
        default=[], validation_alias=AliasChoices("answers", "answer")
    )
    sources: Annotated[list[str], BeforeValidator(_texts)] = Field(
        default=[], validation_alias=AliasChoices("sources", "source")
    )
    match: Literal["contains", "words"] = "contains"
    history: list[Utterance] = []
    labelled: Annotated[str, BeforeValidator(str)] = ""  # who wrote it, such as "model-labelled (openai:gpt-5.4-mini)"

    @model_validator(mode="after")
    def _can_be_judged(self) -> "Case":
        checked_question(self.question)
        if self.kind == "answerable" and not self.answers and not self.sources:
            raise ValueError('give "answers" or "sources", or set "kind" to "absent"')
        return self

    @property
    def is_model_labelled(self) -> bool:
        return self.labelled.lower().startswith(MODEL_LABELLED)

    def is_right(self, answer: str, cited: Iterable[str | None]) -> bool:
        """Whether a short answer holds an expected one or, if none is given, half of its cited files are expected."""
        if not self._could_be_right(answer):
            return False
        if self.answers:
            return self._holds_an_answer(answer)
        files = set(cited)
        expected = [file for file in files if self.is_source(file)]
        return bool(files) and len(expected) >= len(files) / 2

    def judgement_on(self, answer: str) -> Judgement | None:
        """None, since code alone compares the answers of a plain case."""
        return None

    def is_evidence(self, text: str, source: str | None) -> bool:
        """Whether a passage is from an expected source and holds an expected answer, as far as the case names them."""
        if self.sources and not self.is_source(source):
            return False
        return not self.answers or self._holds_an_answer(text)

    def is_source(self, source: str | None) -> bool:
        """Whether a path ends in an expected one, by whole names: "docs/a.md" ends in "a.md"; "data.md" does not."""
        path = f"/{source or ''}".replace("\\", "/")
        endings = ["/" + name.removeprefix("./").lstrip("/") for name in self.sources]
        return path.endswith(tuple(endings))

    def _could_be_right(self, answer: str) -> bool:
        """Whether the question has an answer, and this one is short enough to count."""
        return self.kind == "answerable" and len(without_marks(answer).split()) <= MAX_WORDS

    def _holds_an_answer(self, text: str) -> bool:
        compare = holds_most_words if self.match == "words" else holds
        return any(compare(text, answer) for answer in self.answers)
