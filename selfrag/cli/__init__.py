"""The command: parse input, call the library, render. Heavy modules are imported inside the commands."""

import io
import logging
import sys

import typer

from selfrag.cli import asking, distilling, evaluating, grids, hosting, indexing, judging, serving
from selfrag.cli.terminal import AsideHandler, fail
from selfrag.errors import SelfRagError

app = typer.Typer(
    help="Ask your documents. Get an answer with checked citations, or a refusal that says what was found.",
    epilog='Try: selfrag ask "How many days of leave do I get?" --docs ./handbook',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (asking.ask, asking.chat, grids.grid):
    app.command()(command)
for command in (indexing.ingest, indexing.search, indexing.status, indexing.remove):
    app.command()(command)
for command in (serving.serve, hosting.studio, hosting.mcp):
    app.command()(command)
app.command()(judging.check)
app.command("eval")(evaluating.evaluate)
app.command()(judging.doctor)
app.command()(distilling.distil)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("selfrag")
    log.handlers = [AsideHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except SelfRagError as error:
        fail(str(error))
        sys.exit(1)
