"""An ingest in a process of its own, for tests to kill: python -m tests.ingest_process INDEX DOCS [FAULT]."""

import os
import resource
import signal
import sys
import threading
import time
from pathlib import Path

from selfrag import Index, SelfRagError
from selfrag.index import chroma_folder
from tests.fakes import WordEmbeddings

# A damaged Chroma folder can write tens of gigabytes.
FILE_SIZE_CAP = 256 * 2**20


def cap_file_size(size=FILE_SIZE_CAP):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


class SlowEmbeddings(WordEmbeddings):
    def embed_documents(self, texts):
        time.sleep(0.002 * len(texts))
        return super().embed_documents(texts)


SlowEmbeddings.__name__ = WordEmbeddings.__name__  # the same vectors, so the same embedder


def die_at_flush(folder):
    """Chroma flushes its graph to these files after each thousand vectors."""

    def sizes():
        return [path.stat().st_size for path in Path(folder).glob("chroma/*/link_lists.bin")]

    mirror = chroma_folder._mirror

    def watch(before):
        while sizes() in (before, [], [0]):
            pass
        os.kill(os.getpid(), signal.SIGKILL)

    def watched(store, collection):
        threading.Thread(target=watch, args=[sizes()], daemon=True).start()
        mirror(store, collection)

    chroma_folder._mirror = watched


if __name__ == "__main__":
    folder, docs, fault = [*sys.argv[1:], ""][:3]
    cap_file_size(300_000 if fault == "full" else FILE_SIZE_CAP)
    if fault == "flush":
        die_at_flush(folder)
    print("started", flush=True)
    try:
        embeddings = SlowEmbeddings() if fault == "slow" else WordEmbeddings()
        print(
            Index(folder, embeddings=embeddings).sync(docs, progress=lambda *_: print("progress", flush=True)).embedded
        )
    except SelfRagError as error:
        sys.exit(str(error))
