"""What the bodies of requests share: a filter, and an example for /docs."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Narrowing(BaseModel):
    filter: dict[str, Any] | None = Field(default=None, description="Metadata that must all hold; a list means any.")
    within: list[str] | str | None = Field(
        default=None, alias="in", description="Files or folders, as /documents has them."
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_misplaced_filter(cls, given: Any) -> Any:
        if isinstance(given, dict) and (given.get("search_kwargs") or given.get("where")):
            raise ValueError("give `filter` and `in` at the top of the request")
        return given

    @property
    def search_kwargs(self) -> dict[str, Any]:
        return {"filter": self.filter, "in": self.within or None}
