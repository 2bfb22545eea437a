"""Send one request to a chat model: one that the user made, or one that we make from its name."""

import asyncio
import gc
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig, RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable
from pydantic import BaseModel

from selfrag.models.chat.replies import json_schema
from selfrag.models.providers.chat import ModelMaker
from selfrag.models.providers.deadline import within
from selfrag.models.providers.extras import Extra, Extras
from selfrag.models.providers.failures import causes
from selfrag.outbound import announce

Messages = list[tuple[str, str]]


@dataclass(frozen=True)
class Request:
    messages: Messages
    schema: type[BaseModel] | None
    is_judgement: bool
    left_out: frozenset[str]  # the arguments that the server has rejected, such as "temperature"
    config: RunnableConfig


class GivenModel:
    """A model object, perhaps wrapped. It keeps its own settings."""

    def __init__(self, model: Any) -> None:
        self._outermost = model
        self._runnables: dict[tuple[type[BaseModel] | None, frozenset[str]], Any] = {}
        self._is_sync_only = any(_is_set_up_for_sync_only(each) for each in _models_in(model))
        self.model = next(_models_in(model))
        # A wrapper would lose its retries, fallbacks or arguments. The prompts ask for JSON in any case.
        self.takes_schemas = self.model is model and hasattr(model, "with_structured_output")

    def invoke(self, request: Request, **arguments: Any) -> Any:
        return self._runnable(request).invoke(request.messages, request.config, **arguments)

    async def ainvoke(self, request: Request, **arguments: Any) -> Any:
        runnable = self._runnable(request)
        if self._is_sync_only or not hasattr(runnable, "ainvoke"):
            return await asyncio.to_thread(self.invoke, request, **arguments)
        try:
            return await runnable.ainvoke(request.messages, request.config, **arguments)
        except Exception as error:
            if not _met_a_closed_loop(error) or _has_only_an_async_client(self.model):
                raise
        # Its async client holds connections from an earlier `asyncio.run`, and we cannot make the user's model anew.
        return await asyncio.to_thread(self.invoke, request, **arguments)

    def argument_named_in(self, complaint: str, request: Request) -> str | None:
        """Which of the request's optional arguments the server complains of."""
        was_sent = self._has_a_temperature and "temperature" not in request.left_out
        return "temperature" if was_sent and "temperature" in complaint else None

    @property
    def _has_a_temperature(self) -> bool:
        return isinstance(self._outermost, BaseChatModel) and getattr(self.model, "temperature", None) is not None

    def _runnable(self, request: Request) -> Any:
        key = request.schema, request.left_out
        if key not in self._runnables:
            model = self._outermost
            if self._has_a_temperature and "temperature" in request.left_out:
                model = model.model_copy(update={"temperature": None})
            self._runnables[key] = _with_schema(model, request.schema) if request.schema else model
        return self._runnables[key]


class NamedModel:
    """A model made from `provider:name`. Each call has a deadline, and the extras that the model takes."""

    takes_schemas = True

    def __init__(self, spec: str, base_url: str | None, window: int | None) -> None:
        self._maker = ModelMaker(spec, base_url, window)
        self.model = self._maker.make()
        announce(self._maker.access.host(self.model))
        self._extras = Extras(self._maker, self.model)
        self._first = GivenModel(self.model)
        self._by_loop: dict[asyncio.AbstractEventLoop, GivenModel] = {}
        self._lock = threading.Lock()

    def invoke(self, request: Request) -> Any:
        return within(self._maker.timeout, lambda: self._first.invoke(request, **self._arguments(request)))

    async def ainvoke(self, request: Request) -> Any:
        loop = asyncio.get_running_loop()
        model = self._by_loop.get(loop) or await asyncio.to_thread(self._model_for, loop)
        async with asyncio.timeout(self._maker.timeout):
            if self._extras.has_yet_to_ask_the_server:
                await asyncio.to_thread(self._extras.chosen)
            return await model.ainvoke(request, **self._arguments(request))

    def argument_named_in(self, complaint: str, request: Request) -> str | None:
        """Which of the request's optional arguments the server complains of."""
        if self._extras.has_yet_to_ask_the_server:  # then that look-up failed, and the request was never sent
            return None
        for extra in self._extras_for(request):
            if any(word in complaint for word in extra.names_in_errors):
                return extra.argument
        return None

    def _extras_for(self, request: Request) -> list[Extra]:
        allowed = [extra for extra in self._extras.chosen() if extra.argument not in request.left_out]
        return [extra for extra in allowed if request.is_judgement or not extra.is_for_judging]

    def _arguments(self, request: Request) -> dict[str, Any]:
        return {extra.argument: extra.value for extra in self._extras_for(request)}

    def _model_for(self, loop: asyncio.AbstractEventLoop) -> GivenModel:
        """An async client's connections belong to the event loop that opened them, so each loop has its own model."""
        with self._lock:
            if loop not in self._by_loop:
                model = GivenModel(self._maker.make()) if self._by_loop else self._first
                self._forget_closed_loops()
                self._by_loop[loop] = model
            return self._by_loop[loop]

    def _forget_closed_loops(self) -> None:
        closed = [loop for loop in self._by_loop if loop.is_closed()]
        for loop in closed:
            del self._by_loop[loop]
        if closed:
            # Now, in a thread with no loop. Collected on a running one, an SDK's client would try to close its
            # connections there, and log a traceback.
            gc.collect()


def is_openai(model: Any) -> bool:
    """Whether it is a ChatOpenAI or an AzureChatOpenAI, told without the second that their import takes."""
    return isinstance(model, BaseChatModel) and model.get_lc_namespace()[-1] in ("openai", "azure_openai")


def _with_schema(model: Any, shape: type[BaseModel]) -> Any:
    """The model bound to the schema, without LangChain's parser, which throws away JSON that comes as text."""
    if is_openai(model):
        schema = {"name": shape.__name__, "strict": True, "schema": json_schema(shape)}
        return model.bind(response_format={"type": "json_schema", "json_schema": schema})
    profile = getattr(model, "profile", None) or {}
    options = {"method": "json_schema"} if profile.get("structured_output") else {}
    bound = model.with_structured_output(json_schema(shape), **options)
    return bound.first if isinstance(bound, RunnableSequence) else bound


def _models_in(model: Any) -> Iterator[Any]:
    """Those inside `with_retry`, `bind`, `configurable_fields` and `with_fallbacks`, the main one first."""
    if isinstance(model, RunnableBindingBase):
        yield from _models_in(model.bound)
    elif isinstance(model, DynamicRunnable):
        yield from _models_in(model.default)
    elif isinstance(model, RunnableWithFallbacks):
        for each in model.runnables:
            yield from _models_in(each)
    else:
        yield model


def _is_set_up_for_sync_only(model: Any) -> bool:
    """Whether its async call would go round the user's own HTTP client, or round their subclass's `_generate`."""
    if getattr(model, "http_client", None) and not getattr(model, "http_async_client", None):
        return True
    # LangChain tells subclasses to override these two, and has nothing that says which of them one has overridden.
    for kind in type(model).mro():
        if "_agenerate" in vars(kind):
            return False
        if "_generate" in vars(kind):
            return True
    return False


def _has_only_an_async_client(model: Any) -> bool:
    return bool(getattr(model, "http_async_client", None)) and not getattr(model, "http_client", None)


def _met_a_closed_loop(error: Exception) -> bool:
    return any(isinstance(each, RuntimeError) and "Event loop is closed" in str(each) for each in causes(error))
