"""What a request asks for besides its prompt: a temperature, a reasoning effort, and room for a long reply."""

from typing import Any, NamedTuple, get_args

from langchain_core.language_models import BaseChatModel

from selfrag.models.providers.chat import ModelMaker
from selfrag.outbound import own_server
from selfrag.settings import Effort, settings

_EFFORTS: tuple[str, ...] = get_args(Effort)  # from least to most
_USUAL_EFFORT = "low"
_LONG_REPLY = 32_000  # tokens, with the reasoning


class Extra(NamedTuple):
    """An argument of the call that a server may reject, and is then left out."""

    argument: str
    value: Any
    names_in_errors: tuple[str, ...]  # the words by which a server's error names it
    is_for_judging: bool = False  # and not for writing


class Extras:
    def __init__(self, maker: ModelMaker, model: BaseChatModel) -> None:
        self._maker = maker
        self._profile = model.profile or {}
        self._is_own_server = bool(own_server(model))
        self._effort_setting = settings().reasoning_effort
        self._ollama_thinks: bool | None = None  # until its server has said

    @property
    def has_yet_to_ask_the_server(self) -> bool:
        """Whether `chosen` would wait for the network."""
        return self._maker.provider == "ollama" and self._ollama_thinks is None

    def chosen(self) -> list[Extra]:
        if self._maker.provider == "ollama":
            return self._for_ollama()
        extras = []
        effort = self._effort()
        if effort and self._maker.provider == "openrouter":
            extras.append(_effort_extra("reasoning", {"effort": effort}))
        elif effort:
            extras.append(_effort_extra("reasoning_effort", effort))
        if effort in (None, "none") and self._is_best_at_zero():
            extras.append(Extra("temperature", 0, names_in_errors=("temperature",)))
        cap = self._reply_cap()
        if cap:
            extras.append(Extra("max_tokens", cap, names_in_errors=("max_tokens", "maxtokens", "maximum tokens")))
        return extras

    def _effort(self) -> str | None:
        """The level to ask for. Unless the user set one, only a model that is known to take it is asked."""
        if self._effort_setting == "default":
            return None
        wanted = self._effort_setting or _USUAL_EFFORT
        levels = [level for level in self._profile.get("reasoning_effort_levels", []) if level in _EFFORTS]
        if levels:
            return min(levels, key=lambda level: abs(_EFFORTS.index(level) - _EFFORTS.index(wanted)))
        if self._profile and not self._profile.get("reasoning_output"):
            return None
        if self._profile and self._maker.provider == "openrouter":  # it turns any level into the model's own terms
            return wanted
        return self._effort_setting

    def _is_best_at_zero(self) -> bool:
        """Reasoning models reject a temperature, or loop at 0. Of a hosted model with no profile, nothing is known."""
        if self._maker.provider == "mistralai":  # all but Magistral reason only when they are asked to
            return not self._maker.model_name.startswith("magistral")
        if self._profile:
            return bool(self._profile.get("temperature")) and not self._profile.get("reasoning_output")
        return self._is_own_server and self._maker.provider != "azure_openai"

    def _reply_cap(self) -> int | None:
        """Claude stops at 4,096 tokens on Bedrock, and wherever LangChain has no profile of it."""
        if self._maker.provider == "anthropic" and not self._profile:
            return _LONG_REPLY
        if self._maker.provider == "bedrock" and "claude" in self._maker.model_name:
            return min(self._profile.get("max_output_tokens", _LONG_REPLY), _LONG_REPLY)
        return None

    def _for_ollama(self) -> list[Extra]:
        if self._ollama_thinks is None:
            self._ollama_thinks = self._ask_whether_ollama_thinks()
        if not self._ollama_thinks:
            window = self._maker.arguments["num_ctx"]  # given again, since `options` replaces the model's own
            options = {"num_ctx": window, "num_predict": window, "temperature": 0}
            return [Extra("options", options, names_in_errors=("temperature",))]
        if self._effort_setting == "default":
            return []
        effort = self._effort_setting or _USUAL_EFFORT
        levels = {"none": False, "minimal": "low", "xhigh": "high", "max": "high"}
        return [_effort_extra("reasoning", levels.get(effort, effort))]

    def _ask_whether_ollama_thinks(self) -> bool:
        import ollama

        client = ollama.Client(self._maker.access.url, **self._maker.arguments["client_kwargs"])
        try:
            return "thinking" in (client.show(self._maker.model_name).capabilities or [])
        except ollama.ResponseError as error:
            if error.status_code in (400, 403, 404, 405, 501):  # a proxy may pass on nothing but chat
                return False
            raise


def _effort_extra(argument: str, value: Any) -> Extra:
    return Extra(argument, value, names_in_errors=("reasoning", "think", "effort"), is_for_judging=True)
