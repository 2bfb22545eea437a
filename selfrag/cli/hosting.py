"""`studio` and `mcp`: the loop inside another program."""

import json
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from selfrag.cli import flags
from selfrag.cli.asking import runner_from_flags
from selfrag.cli.indexing import named_index, sync_docs, synced_index
from selfrag.cli.tracing import tracing_variables
from selfrag.errors import InputError
from selfrag.settings import LOCAL, provider_variables, settings


@flags.with_loop_flags
def studio(
    context: typer.Context,
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 2024,
    browser: Annotated[bool, typer.Option(help="Open Studio in a browser.")] = True,
) -> None:
    """Open the graph in LangGraph Studio.

    selfrag studio --docs ./handbook
    """
    if not (find_spec("langgraph_cli") and find_spec("langgraph_api")):
        raise InputError("Studio is not installed; install selfrag's `studio` extra.")
    source = synced_index(context.params)
    runner = runner_from_flags(context.params, source)  # a missing key should fail now
    source.probe()
    given = {name: context.params[name] for name in flags.LOOP if context.params[name]} | runner.models
    if context.params["model"] == LOCAL:
        given.setdefault("embeddings", LOCAL)
    is_here = index or docs or not settings().chroma_url
    setup = {"index": str(source.path) if is_here else None, "limits": flags.limits(context.params)}
    variables = provider_variables() | {f"SELFRAG_{name.upper()}": str(value) for name, value in given.items()}
    variables |= tracing_variables() | {"SELFRAG_STUDIO": json.dumps(setup), "LANGGRAPH_CLI_NO_ANALYTICS": "1"}
    for name in ("PROMPTS", "CACHE", "EMBEDDINGS", "RERANKER", "READER", "NLI"):  # the server starts elsewhere
        if (path := variables.get(f"SELFRAG_{name}")) and Path(path).exists():
            variables[f"SELFRAG_{name}"] = str(Path(path).resolve())
    command = [sys.executable, "-m", "langgraph_cli", "dev", "--no-reload", "--port", str(port)]
    command += [] if browser and sys.stdout.isatty() else ["--no-browser"]
    with TemporaryDirectory() as home:  # the server writes its threads where it starts
        config = {"dependencies": ["."], "graphs": {"selfrag": "selfrag.studio:graph"}}
        Path(home, "langgraph.json").write_text(json.dumps(config))
        with subprocess.Popen(command, cwd=home, env=variables) as server:
            for each in (signal.SIGTERM, signal.SIGINT):
                signal.signal(each, lambda *_: server.terminate())
    raise typer.Exit(max(server.returncode, 0))


@flags.with_loop_flags
def mcp(context: typer.Context, index: flags.IndexFolder = None, docs: flags.Docs = None) -> None:
    """Serve ask, search, check and documents to an agent, over standard input and output.

    selfrag mcp --index /path/to/.selfrag
    """
    from selfrag.mcp import server
    from selfrag.service import Answerer
    from selfrag.waiting import in_the_background

    source = named_index(context.params)
    answerer = Answerer(runner_from_flags(context.params, source))
    # A client gives up on a handshake within seconds, and a large folder takes minutes.
    synced = in_the_background(lambda: sync_docs(source, docs))
    server(answerer, synced).run("stdio")
