"""The knobs of one run. This is the graph's context schema, so it holds no path, URL or key."""

import warnings
from collections.abc import Mapping
from copy import copy
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator, model_validator
from pydantic_settings import BaseSettings

from selfrag import prompts
from selfrag.errors import InputError
from selfrag.settings import SOURCES, load

LEAST_USEFULNESS = {"lenient": 2, "balanced": 3, "strict": 4}


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    k: int = Field(default=8, ge=1, le=50, description="Passages that one search hands to the grader.")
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
    show_drafts: bool = Field(default=False, description="Keep drafts, rejected ones too, in the result's trace.")
    system_prompt: str | None = Field(default=None, description="The tone and language of a chat model's replies.")
    search_kwargs: dict[str, Any] = Field(
        default_factory=dict, description='For the retriever, such as {"filter": {"team": "red"}}. It can only narrow.'
    )
    prompts: dict[str, str] = Field(
        default_factory=dict,
        description=f"Prompt texts to use in place of the built-in ones: {', '.join(prompts.NAMES)}.",
    )

    @model_validator(mode="before")
    @classmethod
    def _mind_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict) or issubclass(cls, BaseSettings):
            return given
        for name in sorted(given.keys() - cls.model_fields.keys()):
            warnings.warn(f"selfrag has no option {name!r}; choose from {', '.join(cls.model_fields)}.", stacklevel=2)
        search_kwargs = given.get("search_kwargs") or {}
        if given.get("filter") and isinstance(search_kwargs, dict):  # misplaced, but to drop it would show too much
            search_kwargs = {"filter": given["filter"]} | search_kwargs
        return given | {"search_kwargs": search_kwargs}

    @field_validator("prompts")
    @classmethod
    def _check_prompts(cls, replacements: dict[str, str]) -> dict[str, str]:
        for name, template in replacements.items():
            prompts.check(name, template)
        return replacements

    @property
    def least_usefulness(self) -> int:
        return self.min_usefulness or LEAST_USEFULNESS[self.strictness]

    def overridden_by(self, context: object) -> "Options":
        """In a subgraph the context is the host's own object, of which only `search_kwargs` is for us."""
        k = {"k": Options(k=chosen).k} if (chosen := search_kwargs_in(context).get("k")) else {}
        if not isinstance(context, Options):
            return self.model_copy(update=k)
        given = {name: getattr(context, name) for name in context.model_fields_set} | k
        reset = {"min_usefulness": None} if "strictness" in given else {}
        return self.model_copy(update=reset | given | {"prompts": self.prompts | context.prompts})

    def as_schema(self) -> type["Options"]:
        """For a form, with the defaults that really apply."""
        fields: dict[str, Any] = {}
        for name, field in Options.model_fields.items():
            if not field.default_factory and name != "system_prompt":
                fields[name] = (field.annotation, shown := copy(field))
                shown.default = getattr(self, name)
        return create_model("Options", __base__=Options, **fields)


def search_kwargs_in(context: object) -> Mapping[str, Any]:
    found = context.get("search_kwargs") if isinstance(context, Mapping) else getattr(context, "search_kwargs", None)
    return found or {}


class _Configured(BaseSettings, Options):
    model_config = SOURCES

    @field_validator("prompts", mode="before")
    @classmethod
    def _read_folder(cls, given: object) -> object:
        return prompts.from_folder(given) if isinstance(given, str) else given


def resolve_options(given: Mapping[str, Any]) -> Options:
    """Each option from its argument, else from its setting."""
    if unknown := sorted(given.keys() - Options.model_fields.keys()):
        raise InputError(f"There is no option {unknown[0]!r}; choose from {', '.join(Options.model_fields)}.")
    reset = {"min_usefulness": None} if given.get("strictness") else {}
    loaded = load(_Configured, reset | {name: value for name, value in given.items() if value is not None})
    return Options(**loaded.model_dump(exclude_unset=True))
