"""Make a chat model from `provider:name`. Each provider's package has its own names and units for the same things."""

from typing import Any, cast

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel

from selfrag.errors import InputError, one_line
from selfrag.models.providers import access
from selfrag.models.providers.failures import redact
from selfrag.outbound import is_hosted
from selfrag.settings import settings

OLLAMA_WINDOW = 8192


class ModelMaker:
    """Makes the same model as often as it is needed, from the settings as they were at the start."""

    def __init__(self, spec: str, base_url: str | None, window: int | None) -> None:
        self._spec = spec
        self.provider, self.model_name = access.split_spec(spec)
        self.access = access.Access(self.provider, base_url)
        self.timeout = settings().timeout
        self.arguments = self.access.arguments() | self._limits(window)

    def make(self) -> BaseChatModel:
        provider = "bedrock_converse" if self.provider == "bedrock" else self.provider
        try:
            arguments = self.arguments | self._http_clients()
            model: Any = init_chat_model(self.model_name, model_provider=provider, disable_streaming=True, **arguments)
        except ImportError as error:
            hint = "; Ollama also works as openai:NAME with --base-url" if provider == "ollama" else ""
            raise InputError(f"{one_line(error)}{hint}") from None
        except Exception as error:
            raise InputError(f"Cannot set up {self._spec}: {redact(error)}") from None
        self.access.check_keys_of(model)
        if getattr(model, "temperature", None) is not None:  # the package's own: 0.7 for Mistral and Gemini 2.5
            model.temperature = None
        return cast(BaseChatModel, model)

    def _limits(self, window: int | None) -> dict[str, Any]:
        match self.provider:
            case "ollama":  # it would write on for ever, and cut a long prompt in silence
                return {"num_ctx": window or OLLAMA_WINDOW, "num_predict": window or OLLAMA_WINDOW}
            case "openrouter":
                timeout: float = round(1000 * self.timeout)
            case "mistralai" | "bedrock":
                timeout = max(round(self.timeout), 1)
            case _:
                timeout = self.timeout
        return {"timeout": timeout, "max_retries": access.RETRIES}

    def _http_clients(self) -> dict[str, Any]:
        """For a server of the user's own that speaks OpenAI's protocol."""
        if self.provider != "openai" or not self.access.url or is_hosted(self.access.url):
            return {}
        from selfrag.models.providers.misplaced_json import AsyncClient, Client

        proxy = self.arguments.get("openai_proxy")
        return {"http_client": Client(proxy=proxy), "http_async_client": AsyncClient(proxy=proxy), "openai_proxy": None}
