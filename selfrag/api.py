"""Put the parts together: models into roles, and roles and a retriever into the graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import Runnable
from langgraph.types import Checkpointer

from selfrag.errors import InputError
from selfrag.graph import Graph, wire
from selfrag.graph.runner import NEEDS_A_CHECKPOINTER, BeforeRelease, Runner
from selfrag.graph.stores import unwrap
from selfrag.models.local.groundedness import LocalGroundedness
from selfrag.models.local.relevance import LocalRelevance
from selfrag.models.local.router import LocalRouter
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.usefulness import LocalUsefulness
from selfrag.models.local.writer import LocalWriter
from selfrag.options import PLAIN_K, Options, resolve_options
from selfrag.roles import ChatRole, Library, Roles
from selfrag.settings import LOCAL, Settings, settings
from selfrag.verify.answer import Checked, check_answer

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware

Chat = str | Runnable[Any, Any]  # a chat model, wrapped or not
Model = Chat | None

LOCAL_K = 20  # the local grader costs no tokens, and stops once a passage clearly answers
REFLECTION_K = 5  # each passage costs a continuation
_ROLE_METHODS = {
    "router": "route",
    "relevance": "grade_passages",
    "writer": "write",
    "groundedness": "grade_support",
    "usefulness": "grade_usefulness",
}


def build_graph(
    retriever: RetrieverLike | None = None,
    model: Model = None,
    grader: Model = None,
    checkpointer: Checkpointer = None,
    *,
    base_url: str | None = None,
    context_window: int | None = None,
    subject: str | None = None,
    roles: Mapping[str, object] | None = None,
    system_prompt: str | None = None,
    fallback_retriever: RetrieverLike | None = None,
    ask_back: Literal["refuse", "interrupt"] = "refuse",
    before_release: BeforeRelease | None = None,
    **options: Any,
) -> Graph:
    """The graded loop as a compiled LangGraph. Building it loads no model and opens no index.

    `subject` tells the router what the collection is about. `roles` replaces any of the five roles with your own
    object. `before_release` is given each checked result, and returns the one to release; it may call `interrupt()`.
    `options` are the defaults for a run's context: `k`, `strictness`, `prompts` and so on.
    """
    if ask_back not in ("refuse", "interrupt"):
        raise InputError(f'ask_back is {ask_back!r}; choose "refuse" or "interrupt".')
    if ask_back == "interrupt" and checkpointer is False:
        raise InputError(NEEDS_A_CHECKPOINTER.format('ask_back="interrupt"'))
    if before_release is not None and not callable(before_release):
        raise InputError("before_release must be a function that takes a result, and returns the one to release.")
    if fallback_retriever is not None:
        _check_retriever(fallback_retriever)
    options["system_prompt"] = system_prompt
    runner = make_runner(retriever, model, grader, base_url, context_window, subject, roles, **options)
    runner = replace(
        runner, fallback=fallback_retriever, pauses_to_ask_back=ask_back == "interrupt", before_release=before_release
    )
    return wire(runner, checkpointer)


def check(
    answer: str,
    passages: Sequence[str | Document],
    question: str | None = None,
    *,
    grader: Model = None,
    base_url: str | None = None,
    context_window: int | None = None,
) -> Checked:
    """Judge any answer against any passages, sentence by sentence."""
    return make_checker(grader, base_url, context_window)(answer, passages, question)


def as_middleware(
    *, grader: Model = None, base_url: str | None = None, context_window: int | None = None
) -> "AgentMiddleware[Any, Any]":
    """For `create_agent`: it drops the sentences of a final answer that the tools' results do not support."""
    from selfrag.middleware import CheckAnswer

    return CheckAnswer(make_checker(grader, base_url, context_window))


def make_runner(
    retriever: RetrieverLike | None = None,
    model: Model = None,
    grader: Model = None,
    base_url: str | None = None,
    context_window: int | None = None,
    subject: str | None = None,
    roles: Mapping[str, object] | None = None,
    **options: Any,
) -> Runner:
    if retriever is None:
        from selfrag.index import Index

        retriever = Index(embeddings=LOCAL if model == LOCAL else None, base_url=base_url).as_retriever()
    _check_retriever(retriever)
    if options.get("k") is None:
        options["k"] = (options.get("search_kwargs") or {}).get("k")
    configured = settings(base_url=base_url, context_window=context_window, subject=subject)
    model, grader = model or configured.model, _grader(model, grader, configured)
    filled, defaults = replace(_roles(model, grader, configured), **_checked(roles or {})), resolve_options(options)
    if defaults.k is None:  # and it does not count as set, so that another retriever keeps its own
        k = _default_k(retriever, filled, grader)
        defaults = Options.model_construct(defaults.model_fields_set, **dict(defaults) | {"k": k and min(k, 50)})
    return Runner(
        retriever, filled, defaults, configured.subject, {"model": _name(model), "grader": _name(grader)}, _room(filled)
    )


def make_checker(
    grader: Model, base_url: str | None, context_window: int | None, model: Model = None
) -> Callable[..., Checked]:
    configured = settings(base_url=base_url, context_window=context_window)
    judge = _grader(model, grader, configured)
    return partial(check_answer, _roles(LOCAL, judge, configured).groundedness, resolve_options({}))


def _grader(model: Model, grader: Model, configured: Settings) -> Chat:
    """A caller who asks for the local model means that nothing leaves, whatever grader the settings name."""
    if grader:
        return grader
    if model == LOCAL:
        return LOCAL
    return configured.grader or model or configured.model


def _default_k(retriever: RetrieverLike, roles: Roles, grader: Chat) -> int | None:
    """None where searches are to fill a budget of characters: on an Index that has no `k` of its own."""
    own_k: int | None = getattr(retriever, "search_kwargs", {}).get("k")
    if isinstance(roles.relevance, LocalRelevance):
        return own_k or LOCAL_K
    target = unwrap(retriever)
    usual_k = REFLECTION_K if _is_reflection(grader) else None
    if isinstance(target.inner, Library):
        return target.bound.get("k") or own_k or target.inner.k or usual_k
    return own_k or usual_k or PLAIN_K


def _room(roles: Roles) -> int | None:
    """What the smallest window among the roles holds. The local grader takes passages one by one."""
    if isinstance(roles.relevance, LocalRelevance):
        return None
    return min((role.room for role in vars(roles).values() if isinstance(role, ChatRole)), default=None)


def _check_retriever(retriever: object) -> None:
    if not hasattr(retriever, "invoke"):
        raise InputError(
            f"A {type(retriever).__name__} is not a retriever; pass its .as_retriever(). "
            "A function from a filter to a retriever goes in selfrag.by_filter."
        )


def _name(model: Chat) -> str:
    return model if isinstance(model, str) else str(getattr(model, "model_name", None) or type(model).__name__)


def _is_reflection(model: Chat) -> bool:
    return isinstance(model, str) and model.strip().lower().startswith("reflection:")


def _filled_by(model: Chat, configured: Settings) -> Any:
    """One object that fills all five roles: by reflection tokens, or by prompts."""
    if _is_reflection(model):
        from selfrag.models.reflection.client import CompletionClient
        from selfrag.models.reflection.roles import ReflectionRoles

        return ReflectionRoles(
            CompletionClient(_name(model), configured.base_url), follow_ups=LocalRouter(Specialists())
        )

    from selfrag.models.chat.client import ChatClient
    from selfrag.models.chat.roles import ChatRoles

    if not isinstance(model, str) and not hasattr(model, "invoke"):
        raise InputError(f"A {type(model).__name__} is not a chat model; pass one, or 'provider:name'.")
    return ChatRoles(ChatClient(model, _name(model), configured.base_url, configured.context_window))


def _roles(model: Chat, grader: Chat, configured: Settings) -> Roles:
    specialists = Specialists()
    author = None if model == LOCAL else _filled_by(model, configured)
    writer = author or LocalWriter(specialists)
    if grader == LOCAL:
        return Roles(
            LocalRouter(specialists, rewriter=None if _is_reflection(model) else author),
            LocalRelevance(specialists),
            writer,
            LocalGroundedness(specialists),
            LocalUsefulness(specialists),
        )
    judge = author if author and grader is model else _filled_by(grader, configured)
    return Roles(judge, judge, writer, judge, judge)


def _checked(roles: Mapping[str, object]) -> Mapping[str, Any]:
    for name, role in roles.items():
        if name not in _ROLE_METHODS:
            raise InputError(f"There is no role {name!r}; choose from {', '.join(_ROLE_METHODS)}.")
        if not callable(getattr(role, _ROLE_METHODS[name], None)):
            raise InputError(f"The {name} role needs a method {_ROLE_METHODS[name]}(); see selfrag.roles.")
    return roles
