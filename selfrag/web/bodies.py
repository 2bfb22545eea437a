"""What requests share: a filter, in the body or in the URL, and an example for /docs."""

import json
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, model_validator

from selfrag.errors import InputError

_RIGHT_FORM = "a filter goes in `filter` and `in`, at the top of a JSON body, or in the URL where there is none"
# Where a caller who knows the Python API, or another service, might put one.
_WRONG_PLACES = {"filters", "where", "within", "search_kwargs", "context", "config", "configurable", "extra_body"}
_GET_PARAMETERS = {"q", "k", "filter", "in"}
_READ_DOCUMENTS = ("/ask", "/search", "/documents", "/grid", "/suggestions", "/v1")
_WITH_NO_JSON_BODY = ("/documents", "/documents/{id}")  # to add a file, and to remove one


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Narrowing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    filter: dict[str, Any] | None = Field(default=None, description="Metadata that must all hold; a list means any.")
    within: list[str] | str | None = Field(
        default=None, alias="in", description="Files or folders, as /documents has them. An empty list matches nothing."
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, given: Any) -> Any:
        known = {field.alias or name for name, field in cls.model_fields.items()}
        for name in given if isinstance(given, dict) else []:
            if name not in known and (name in _WRONG_PLACES or cls.model_config["extra"] == "forbid"):
                raise ValueError(f"there is no field {name!r}; {_RIGHT_FORM}")
        return given

    @property
    def search_kwargs(self) -> dict[str, Any]:
        return {"filter": self.filter, "in": self.within}


def _narrowing_in_url(
    filter: Annotated[list[str] | None, Query(description='As JSON: {"team": "red"}')] = None,
    within: Annotated[list[str] | None, Query(alias="in", description="A file or folder; may be repeated.")] = None,
) -> Narrowing:
    try:
        (wanted,) = map(json.loads, filter or ["{}"])
        return Narrowing.model_validate({"filter": dict(wanted), "in": within})
    except (ValueError, TypeError, RecursionError):
        raise InputError('In a URL, give `filter` once, as a JSON object such as {"team": "red"}.') from None


InUrl = Annotated[Narrowing, Depends(_narrowing_in_url)]


async def refuse_unknown_parameters(request: Request) -> None:
    """A parameter that was passed over could have been a filter. An OpenAI client may add its `api-version`."""
    route = request.scope.get("route")
    if not isinstance(route, APIRoute) or not route.path.startswith(_READ_DOCUMENTS):
        return
    known = {"api-version"}
    if request.method == "GET":
        known |= _GET_PARAMETERS
    elif route.path in _WITH_NO_JSON_BODY:
        known |= {"filter", "in"}
    if unknown := sorted(request.query_params.keys() - known):
        raise InputError(f"This URL takes no parameter {unknown[0]!r}; {_RIGHT_FORM}.")
