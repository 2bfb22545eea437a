"""Where a setting comes from: the argument, then the SELFRAG_* variable, then .env, then the default."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from dotenv import dotenv_values
from pydantic import Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from selfrag.errors import InputError
from selfrag.text.decode import encoding_of

LOCAL = "local"
DEFAULT_INDEX = ".selfrag"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_CHROMA_TENANT = "default_tenant"
DEFAULT_CHROMA_DATABASE = "default_database"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SOURCES = SettingsConfigDict(env_prefix="SELFRAG_", env_ignore_empty=True, extra="ignore", enable_decoding=False)

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Loaded = TypeVar("Loaded", bound=BaseSettings)


class Settings(BaseSettings):
    """All but the options of a run. `.env.example` describes each."""

    model_config = SOURCES

    index: Path | None = None
    embeddings: str | None = None
    embeddings_base_url: str | None = None
    model: str = LOCAL
    grader: str | None = None
    base_url: str | None = None
    api_key: str | None = Field(default=None, repr=False)
    context_window: PositiveInt | None = None
    timeout: Seconds = 120
    reasoning_effort: Effort | Literal["default"] | None = None  # unset: low, for a model that is known to take it
    subject: str | None = None
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "deepset/tinyroberta-squad2"
    nli: str = "cross-encoder/nli-deberta-v3-small"
    cache: Path = Field(default_factory=lambda: Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "selfrag"))
    host: str = "127.0.0.1"
    port: str = "8000"  # not a number: Kubernetes sets SELFRAG_PORT to a URL beside a service of that name
    token: str | None = Field(default=None, repr=False)
    log: Path | None = None
    tracing: bool = False
    chroma_url: str | None = None
    chroma_tenant: str = DEFAULT_CHROMA_TENANT
    chroma_database: str = DEFAULT_CHROMA_DATABASE
    chroma_collection: str = "selfrag"
    chroma_token: str | None = Field(default=None, repr=False)
    chroma_timeout: Seconds = 30
    chroma_originals: bool = False
    chroma_mirror: Path | None = None


def settings(**given: Any) -> Settings:
    return load(Settings, {name: value for name, value in given.items() if value not in (None, "")})


def setting(name: str) -> Any:
    return getattr(settings(), name)


def load(shape: type[Loaded], given: dict[str, Any]) -> Loaded:
    file, encoding = _dotenv()
    try:
        return shape(_env_file=file, _env_file_encoding=encoding, **given)
    except ValidationError as error:
        name, problem = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"Option {name} (SELFRAG_{name.upper()}): {problem}") from None


def provider_variables() -> dict[str, str]:
    """The environment, with ./.env filling in what it lacks or leaves empty."""
    file, encoding = _dotenv()
    stated = dotenv_values(file, encoding=encoding) if file else {}
    variables = dict(os.environ)
    for name, value in stated.items():
        if value and not variables.get(name):
            variables[name] = value
    return variables


def _dotenv() -> tuple[str | None, str | None]:
    """The file, if there is one to read, and its encoding: PowerShell writes UTF-16."""
    try:
        return ".env", encoding_of(Path(".env").read_bytes()) or "latin-1"
    except OSError:
        return None, None
