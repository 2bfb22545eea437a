"""Read a chat model's reply: lenient about its wrapping, strict about its content."""

import json
import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from selfrag.errors import UnreadableReply
from selfrag.plan import plan_of
from selfrag.text.clean import encodable

_REASONING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.DOTALL | re.IGNORECASE)
_UNCLOSED_REASONING = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.IGNORECASE)
_THE_PASSAGES = re.compile(
    r"(?i)\bthe (?:passages|information provided"
    r"|(?:provided|given) (?:passages?|text|context|information|documents?))\b"
)
_SAY_NOTHING = re.compile(
    r"(?i)\bno (?:information|mention|details)\b|\bnot (?:mentioned|specified|stated|provided)\b"
    r"|\bdo(?:es)?(?: not|n['’]t) (?:contain|mention|provide|specify|state|include|say|give)\b"
)


def _choice(yes: str, no: str) -> BeforeValidator:
    def read(value: object) -> str:
        word = str(value).strip(" .!\"'").lower()
        return {"yes": yes, "true": yes, "no": no, "false": no}.get(word, word)

    return BeforeValidator(read)


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):  # pydantic would read true as 1
        raise ValueError("must be a number")
    return value


def _score(value: object) -> object:
    """4.5 earns a 4, and "5/5" a 5."""
    match = re.fullmatch(r"\s*([1-4]|5(?!\.0*[1-9]))(?:\.\d+)?(?: ?(?:/|out of|of) ?5)?\s*", str(value))
    return int(match[1]) if match else str(value)


def _listed(value: object) -> object:
    if isinstance(value, list):
        return value
    return [] if value in (None, "") else [value]


Text = Annotated[
    str, BeforeValidator(lambda value: encodable(value).strip() if isinstance(value, str) else value or "")
]
# Its indent and its line breaks are kept, since they give a list or a letter its form.
SpacedText = Annotated[str, BeforeValidator(lambda value: encodable(value) if isinstance(value, str) else value or "")]
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]


class ReadingReply(BaseModel):
    """One shape for every kind, since not all servers take a union."""

    kind: Literal["search", "read", "sql", "each", "diff"]
    query: str = ""
    source: str = ""
    section: str = ""
    within: str = Field(default="", alias="in")
    old: str = ""
    new: str = ""


class PlanningReply(BaseModel):
    """A reply with a `plan`. A bad plan never makes it unreadable."""

    @model_validator(mode="before")
    @classmethod
    def _read_plan(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {**fields, "plan": plan_of(fields)}


class RouteReply(PlanningReply):
    action: Annotated[Literal["search", "continue", "chat", "overview", "general"], _choice("search", "general")]
    text: Text = ""
    plan: list[ReadingReply] = []
    language: Text = ""


class RelevanceReply(PlanningReply):
    relevant: list[Whole]
    verdict: Annotated[
        Literal["sufficient", "insufficient", "conflicting", "ambiguous"], _choice("sufficient", "insufficient")
    ]
    missing: Text = ""
    plan: list[ReadingReply] = []


class DraftSentence(BaseModel):
    text: SpacedText
    cites: Annotated[list[Whole], BeforeValidator(_listed)] = []


class DraftReply(BaseModel):
    sentences: list[DraftSentence]
    next_query: Text = ""

    @model_validator(mode="after")
    def _abstain_in_form(self) -> Self:
        """A small model abstains in words, and even cites them: "The passages do not mention pensions."."""
        if all(_THE_PASSAGES.search(each.text) and _SAY_NOTHING.search(each.text) for each in self.sentences):
            self.sentences = []
        return self


class SortingDraftReply(DraftReply):
    """After an `each` reading."""

    matching: list[Whole] = []
    not_matching: list[Whole] = []


class SentenceVerdict(BaseModel):
    id: Whole
    quotes: Texts = []
    problem: Text = ""
    support: Annotated[Literal["full", "partial", "none"], _choice("full", "none")]


class SupportReply(BaseModel):
    sentences: list[SentenceVerdict]


class UsefulnessReply(BaseModel):
    score: Annotated[Literal[1, 2, 3, 4, 5], BeforeValidator(_score)]
    missing: Text = ""
    next_query: Text = ""


Reply = TypeVar("Reply", bound=BaseModel)


def parse(text: str, shape: type[Reply]) -> Reply:
    """The last JSON object of the right shape, wherever it stands: a model may restate the format before it answers."""
    if not text.lstrip().startswith(("{", "```")):  # else a closing tag is only quoted
        text = _REASONING.sub("", text)
    if _UNCLOSED_REASONING.match(text):
        raise UnreadableReply("the reply ends inside its reasoning")
    objects = [each for each in _objects(text) if not each.keys().isdisjoint(shape.model_fields)]
    if not objects:
        raise UnreadableReply("the reply holds no JSON object with the fields asked for")
    try:
        return shape.model_validate(objects[-1])
    except ValidationError as error:
        first = error.errors()[0]
        raise UnreadableReply(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _objects(text: str) -> list[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=lambda pairs: {k.lower(): v for k, v in pairs})
    found: list[dict[str, Any]] = []
    position, is_broken = 0, False
    while opening := re.compile(r'\{\s*"').search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:  # what came before it was only the format, or a first try
            found, position, is_broken = [], max(getattr(error, "pos", len(text)), opening.end()), True
        else:
            found.append(value)
    if is_broken and not found:
        raise UnreadableReply("the reply's JSON is broken or cut off")
    return found


def json_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The schema in the strict form that servers take: every field required, no others, no defaults."""
    schema = shape.model_json_schema()
    definitions = schema.pop("$defs", {})

    def tighten(node: dict[str, Any]) -> dict[str, Any]:
        node = definitions[node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node
        node = {key: value for key, value in node.items() if key not in ("default", "title", "description")}
        if "items" in node:
            node["items"] = tighten(node["items"])
        if "properties" in node:
            node["properties"] = {name: tighten(field) for name, field in node["properties"].items()}
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        return node

    return {"title": shape.__name__, "description": "The reply.", **tighten(schema)}
