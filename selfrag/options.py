"""The knobs of one run. This is the graph's context schema, so it holds no path, URL or key."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model, field_validator
from pydantic_settings import BaseSettings

from selfrag import prompts
from selfrag.errors import InputError
from selfrag.settings import SOURCES, load

PLAIN_K = 8  # passages, where `k` is not given and no budget applies
LEAST_USEFULNESS = {"lenient": 2, "balanced": 3, "strict": 4}


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    k: int | None = Field(
        default=None,
        ge=1,
        le=50,
        description="Passages that a round's searches hand to the grader, in place of a budget.",
    )
    retrieve: Literal["auto", "always"] = Field(
        default="auto", description="auto lets the router skip the search for small talk; always searches every time."
    )
    strictness: Literal["lenient", "balanced", "strict"] = Field(
        default="balanced", description="The usefulness that an answer needs: 2, 3 or 4 of 5. Stricter refuses more."
    )
    min_usefulness: int | None = Field(
        default=None, ge=1, le=5, description="The usefulness that an answer needs, in place of strictness."
    )
    candidates: int = Field(default=1, ge=1, le=8, description="Drafts written side by side, from different passages.")
    relevance_weight: float = Field(
        default=1.0, ge=0, le=10, description="Weight of relevance in a draft's critique score."
    )
    support_weight: float = Field(
        default=1.0, ge=0, le=10, description="Weight of support in a draft's critique score."
    )
    usefulness_weight: float = Field(
        default=0.5, ge=0, le=10, description="Weight of usefulness in a draft's critique score."
    )
    show_drafts: bool = Field(
        default=False,
        description="Show the state and its drafts, rejected ones too, in streams, threads and the trace.",
    )
    system_prompt: str | None = Field(default=None, description="The tone and language of a chat model's replies.")
    search_kwargs: dict[str, Any] = Field(
        default_factory=dict, description='For the retriever, such as {"filter": {"team": "red"}}. It can only narrow.'
    )
    filter: dict[str, Any] | None = Field(default=None, description="Short for a filter in search_kwargs.")
    prompts: dict[str, str] = Field(
        default_factory=dict,
        description=f"Prompt texts to use in place of the built-in ones: {', '.join(prompts.NAMES)}.",
    )

    @field_validator("prompts")
    @classmethod
    def _check_prompts(cls, replacements: dict[str, str]) -> dict[str, str]:
        for name, template in replacements.items():
            prompts.check(name, template)
        return replacements

    @property
    def least_usefulness(self) -> int:
        return self.min_usefulness or LEAST_USEFULNESS[self.strictness]

    def overridden_by(self, other: "Options") -> "Options":
        """With the options that `other` sets. A `strictness` replaces our `min_usefulness`, and prompts add up."""
        given = {name: getattr(other, name) for name in other.model_fields_set}
        for name in ("k", "system_prompt"):
            if getattr(other, name) is None:
                given.pop(name, None)
        if "strictness" in given:
            given.setdefault("min_usefulness", None)
        return self.model_copy(update=given | {"prompts": self.prompts | other.prompts})

    def as_schema(self) -> type["Options"]:
        """For a form, with the defaults that really apply."""
        fields: dict[str, Any] = {}
        for name, field in Options.model_fields.items():
            if not field.default_factory and name != "system_prompt":
                fields[name] = (field.annotation, shown := copy(field))
                shown.default = getattr(self, name)
        return create_model("Options", __base__=Options, **fields)


def checked_options(given: Mapping[str, Any]) -> Options:
    """A run's context."""
    _refuse_unknown(given)
    try:
        return Options(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"Option {first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None


def _refuse_unknown(given: Mapping[str, Any]) -> None:
    if unknown := sorted(map(str, given.keys() - Options.model_fields.keys())):
        raise InputError(
            f"There is no option {unknown[0]!r}; choose from {', '.join(Options.model_fields)}. "
            'A filter goes in search_kwargs, as {"filter": {"team": "red"}, "in": ["hr"]}.'
        )


class _Configured(BaseSettings, Options):
    model_config = SOURCES

    @field_validator("prompts", mode="before")
    @classmethod
    def _read_folder(cls, given: object) -> object:
        return prompts.from_folder(given) if isinstance(given, str) else given


def resolve_options(given: Mapping[str, Any]) -> Options:
    """Each option from its argument, else from its setting."""
    _refuse_unknown(given)
    reset = {"min_usefulness": None} if given.get("strictness") else {}
    loaded = load(_Configured, reset | {name: value for name, value in given.items() if value is not None})
    return Options(**loaded.model_dump(exclude_unset=True))
