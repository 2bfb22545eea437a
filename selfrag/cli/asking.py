"""`ask` and `chat`."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from selfrag.cli import flags
from selfrag.cli.batch import read_input, run_batch
from selfrag.cli.indexing import synced_index
from selfrag.cli.render import show_result, show_step, show_trace
from selfrag.cli.terminal import aside, fail, print_json, say
from selfrag.cli.tracing import trace_only_if_asked
from selfrag.errors import InputError, OutageError
from selfrag.filters import misplaced_filter
from selfrag.records import checked_question
from selfrag.settings import settings

if TYPE_CHECKING:
    from selfrag.graph.runner import Runner
    from selfrag.index import Index
    from selfrag.index.retriever import IndexRetriever
    from selfrag.options import Options

REFUSED = 3
MESSAGES_KEPT = 20


@flags.with_loop_flags
def ask(
    context: typer.Context,
    question: Annotated[str | None, typer.Argument(help="Left out or `-`, it is read from standard input.")] = None,
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    as_json: flags.Json = False,
    trace: Annotated[bool, typer.Option("--trace", help="Show every step, rejected drafts too.")] = False,
    batch: flags.Batch = None,
    concurrency: flags.Concurrency = None,
    log: flags.Log = None,
) -> None:
    """Answer a question with citations, or refuse (exit code 3).

    selfrag ask "How much notice must I give?" --docs ./handbook

    selfrag ask "..." --model openai:llama3.1 --base-url http://localhost:11434/v1
    """
    if batch and question:
        raise typer.BadParameter("Give a question or --batch, not both.")
    if not batch:
        if question == "-" or (question is None and not sys.stdin.isatty()):
            question = read_input("-").strip()
        checked_question(question)
    runner = runner_from_flags(context.params, synced_index(context.params), show_drafts=trace or None)

    from selfrag.service import Answerer, concurrency_for

    answerer = Answerer(runner, log=settings(log=log).log)
    if batch:
        run_batch(
            batch,
            lambda line, on_step: answerer.ask(line, _limits_of(line), on_step),
            concurrency or concurrency_for(runner),
        )
    result = answerer.ask({"question": question}, on_step=None if as_json else show_step)
    if as_json:
        print_json(result)
    else:
        show_result(result)
        if trace:
            show_trace(result)
    raise typer.Exit(REFUSED if result["outcome"] == "refused" else 0)


@flags.with_loop_flags
def chat(
    context: typer.Context,
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
) -> None:
    """Hold a conversation, in which a question can follow on from the last.

    selfrag chat --docs ./handbook
    """
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() line editing and history

    from selfrag.service import Answerer

    answerer = Answerer(runner_from_flags(context.params, synced_index(context.params)))
    answerer.runner.setup()  # an empty index should fail before the first question
    aside("Ask a question. Ctrl-C stops an answer; at the prompt, Ctrl-C or Ctrl-D leaves.")
    messages: list[Any] = []
    while (question := _next_question()) is not None:
        try:
            state = answerer.run({"messages": [*messages, ("user", question)]}, None, show_step)
        except KeyboardInterrupt:
            aside("\nStopped.")
        except (InputError, OutageError) as error:
            fail(str(error))
        else:
            messages = state["messages"][-MESSAGES_KEPT:]
            show_result(state["result"])
            say()


def runner_from_flags(given: dict[str, Any], index: "Index", **options: Any) -> "Runner":
    from selfrag.api import make_runner

    if given["base_url"] and not any(
        given.get(name) or name in settings().model_fields_set for name in ("model", "grader", "embeddings", "judge")
    ):
        raise InputError("--base-url needs a model to ask for; add --model openai:NAME.")
    chosen = {name: given.get(name) for name in flags.LOOP if name not in ("embeddings", "where", "within")}
    trace_only_if_asked()
    return make_runner(retriever_from_flags(given, index), **chosen | options)


def retriever_from_flags(given: dict[str, Any], index: "Index") -> "IndexRetriever":
    """It sees only what --docs, --where and --in allow."""
    retriever = index.as_retriever()
    for limit in flags.limits(given):
        retriever = retriever.narrowed(limit)
    return retriever


def _limits_of(line: dict[str, Any]) -> "Options":
    """A line of a batch may have `filter` and `in`. Its other keys, such as an expected answer, are the user's own."""
    from selfrag.options import Options

    limits: dict[str, Any] = {key: line[key] for key in ("filter", "in") if key in line}
    others = {key: value for key, value in line.items() if key not in limits}
    if key := misplaced_filter(others):
        raise InputError(
            f'A filter cannot be given as `{key}`; write {{"question": ..., "filter": {{...}}, "in": [...]}}.'
        )
    return Options(search_kwargs=limits)


def _next_question() -> str | None:
    try:
        while not (line := input("> " if sys.stdin.isatty() else "").strip()):
            pass
    except (EOFError, KeyboardInterrupt):
        say()
        return None
    return None if line.lower().lstrip("/") in ("exit", "quit") else line
