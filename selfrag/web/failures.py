"""The errors that /docs shows for each route."""

from typing import Any

from pydantic import BaseModel

_MEANINGS = {
    400: "The Host is not allowed, or the request is malformed",
    401: "The server has a token, and it is missing or wrong",
    403: "The request comes from another site's page, or asks for what this server does not allow",
    404: "There is no such file, or it has changed since it was indexed",
    408: "The body took too long to arrive",
    409: "There is already a file of that name",
    413: "The body is too large",
    422: "Bad input",
    429: "The server is full; wait for the seconds in Retry-After",
    503: "The index or a model is out",
}
OF_ANY_REQUEST = (400, 403, 422)
OF_A_POST = (401, 408, 413, 429, 503)


class Failure(BaseModel):
    error: str


class OpenAIFailure(BaseModel):
    error: dict[str, str | int]


def failures(*statuses: int, shape: type[BaseModel] = Failure) -> dict[int | str, dict[str, Any]]:
    """For FastAPI's `responses`."""
    return {status: {"model": shape, "description": _MEANINGS[status]} for status in statuses}
