"""`serve`."""

import atexit
import gc
import os
import signal
import socket
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selfrag.cli import flags
from selfrag.cli.asking import runner_from_flags
from selfrag.cli.indexing import named_index, sync_docs
from selfrag.cli.reports import show_changes
from selfrag.cli.terminal import aside
from selfrag.cli.watching import keep_current, paced
from selfrag.errors import EmptyIndex, InputError, OutageError
from selfrag.outbound import is_url
from selfrag.settings import settings

if TYPE_CHECKING:
    from selfrag.index import Index

SHUTDOWN_PATIENCE_SECONDS = 120
NEW_OBJECTS_A_COLLECTION = 50_000  # Python's own 700 are a small part of one question


@flags.with_loop_flags
def serve(
    context: typer.Context,
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    host: Annotated[
        str | None, typer.Option(help="Any but loopback needs SELFRAG_TOKEN.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, show_default="8000")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients reach it by.")
    ] = None,
    concurrency: flags.Concurrency = None,
    queue: Annotated[int, typer.Option(min=0, help="Requests that may wait; more get a 429.")] = 64,
    cache_size: Annotated[int, typer.Option(min=0, help="Answers to remember; 0 for none.")] = 1024,
    log: flags.Log = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep the index current.")] = False,
    originals: Annotated[
        bool | None, typer.Option(help="Serve the files behind citations.", show_default="on loopback")
    ] = None,
    uploads: Annotated[
        bool | None, typer.Option(help="Let people add files to the --docs folder.", show_default="on loopback")
    ] = None,
    max_upload_mb: Annotated[int, typer.Option(min=1, help="The largest file that can be added.")] = 50,
) -> None:
    """Serve an HTTP API, an OpenAI-style API and a page that shows the evidence.

    selfrag serve --docs ./handbook
    """
    import uvicorn

    from selfrag.readers.limits import MB
    from selfrag.service import Answerer, concurrency_for
    from selfrag.web.app import create_app
    from selfrag.web.guard import is_loopback
    from selfrag.web.uploads.folders import ServedFolders
    from selfrag.web.workers import Workers

    configured = settings(host=host, log=log)
    host, token = configured.host, configured.token
    if not token and not is_loopback(host):
        raise InputError(f"Serving on {host} would open your documents to the network; set SELFRAG_TOKEN to a secret.")
    is_private = is_loopback(host) and not allow_host  # a name means a proxy, and other machines behind it
    folders = _folders_for_uploads(docs or [], uploads, is_private=is_private, has_a_token=bool(token))
    source = named_index(context.params)
    sync_docs(source, docs, may_be_empty=bool(folders))
    runner = runner_from_flags(context.params, source)
    try:
        source.probe()
    except OutageError as error:
        aside(str(error), "yellow")
    except EmptyIndex:
        if not folders:
            raise
        aside("There are no documents yet; add some on the page.")
    answerer = Answerer(runner, cache_size, configured.log)
    workers = Workers(concurrency or concurrency_for(runner), queue)
    serves_originals = is_private if originals is None else originals
    served = ServedFolders(source, folders, max_upload_mb * MB) if folders else None
    app = create_app(answerer, workers, token, allow_host or [], serves_originals, served)
    if watch:
        _watch(source, docs or [])
    listener = _listen(host, configured.port if port is None else str(port))
    host_in_a_url = f"[{host}]" if ":" in host else host
    aside(f"Serving on http://{host_in_a_url}:{listener.getsockname()[1]} (Ctrl-C stops)", "")
    # Uvicorn finishes what is under way and then raises the signal again. An exit, unlike a kill, closes Chroma.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_PATIENCE_SECONDS)
    _collect_garbage_rarely()
    uvicorn.Server(config).run([listener])


def _folders_for_uploads(docs: list[str], asked: bool | None, *, is_private: bool, has_a_token: bool) -> list[Path]:
    """Those of `docs` that can take a file, or none if uploads are off. `asked` is the flag, if it was given."""
    is_on = is_private if asked is None else asked
    if not is_on:
        return []
    if not is_private and not has_a_token:
        raise InputError("With --uploads, anyone who reaches this server could add files; set SELFRAG_TOKEN.")
    places = [Path(os.path.realpath(Path(each).expanduser())) for each in docs if not is_url(each)]
    folders = [place for place in places if os.access(place, os.W_OK) and place.is_dir()]
    if asked and not folders:
        raise InputError("--uploads needs somewhere to save files; name a folder that can be written with --docs.")
    return folders


def _collect_garbage_rarely() -> None:
    """A full collection stops every question while it looks through all that the libraries have made at import."""
    gc.freeze()
    gc.set_threshold(NEW_OBJECTS_A_COLLECTION)


def _watch(index: "Index", docs: list[str]) -> None:
    roots = docs or index.roots()
    if not roots:
        raise InputError("There is nothing to watch; name a folder with --docs.")
    ending = threading.Event()
    # The roots are asked for afresh, since one that was removed must not come back.
    sync = paced(lambda due: index.sync(*due), lambda: docs or index.roots(), is_fresh=bool(docs))
    watcher = threading.Thread(
        target=keep_current, args=[sync, roots, index.path, show_changes, None, ending], daemon=True
    )
    watcher.start()
    atexit.register(watcher.join, 5)
    atexit.register(ending.set)  # this runs first


def _listen(host: str, port: str) -> socket.socket:
    try:
        listener = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(f"Cannot listen on {host}, port {port} ({error}); choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each small reply waits for an ACK
    return listener
