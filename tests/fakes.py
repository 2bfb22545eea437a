"""Scripted stand-ins. They test the wiring, and say nothing about answer quality."""

import json
import re
import threading
import time
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda

from selfrag import prompts
from selfrag.filters import Filter
from selfrag.units import passage_from

FACT = "Employees get 25 days of leave."
GOOD = {
    "route": {"action": "search", "text": ""},
    "grade_passages": {"relevant": [1], "verdict": "sufficient"},
    "generate": {"sentences": [{"text": FACT, "cites": [1]}]},
    "check_groundedness": {"sentences": [{"id": 1, "quotes": ["25 days of leave"], "support": "full"}]},
    "check_usefulness": {"score": 5},
}


def prompt_name(text):
    return next((name for name in prompts.NAMES if text.startswith(prompts.built_in(name)[:40])), text.split()[0])


class Scripted(BaseChatModel):
    """Replies by prompt: a value, a function of the prompt, or a list of those whose last one repeats."""

    script: Any
    calls: Any

    def __init__(self, **script):
        super().__init__(script=GOOD | script, calls=[])

    @property
    def _llm_type(self):
        return "scripted"

    def prompts(self, name):
        return [text for called, text in self.calls if called == name]

    def _generate(self, messages, stop=None, run_manager=None, **_):
        text = "\n".join(message.content for message in messages)
        name = prompt_name(text)
        reply = self.script[name]
        if isinstance(reply, list):
            reply = reply[min(len(self.prompts(name)), len(reply) - 1)]
        self.calls.append((name, text))
        reply = reply(text) if callable(reply) else reply
        usage = {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}
        message = AIMessage(reply if isinstance(reply, str) else json.dumps(reply), usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])


def retriever_of(*texts):
    return RunnableLambda(
        lambda query, k=None: [each if isinstance(each, Document) else Document(each) for each in texts]
    )


def endless_retriever(size=3):
    """Each query finds passages of its own, all of which hold FACT."""
    return RunnableLambda(lambda query: [Document(f"{FACT} Note {n} on {query}.") for n in range(size)])


class WordEmbeddings(Embeddings):
    """Hashed bags of words: quick, for tests of the store."""

    def __init__(self, model="words", size=32):
        self.model, self.size, self.embedded = model, size, []

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        vector = [0.01] * self.size
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % self.size] += 1
        return vector


def completion(body, content=None, finish="stop", prompt_tokens=10, completion_tokens=3):
    if content is None:
        content = json.dumps(GOOD[prompt_name(body["messages"][0]["content"])])
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish}
    usage = {
        "prompt_tokens": prompt_tokens,
        "completion_tokens": completion_tokens,
        "total_tokens": prompt_tokens + completion_tokens,
    }
    return 200, {
        "id": "x",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def embeddings(body):
    data = [{"index": n, "embedding": WordEmbeddings().embed_query(text)} for n, text in enumerate(body["input"])]
    return 200, {"data": data, "model": "e", "usage": {"prompt_tokens": 1, "total_tokens": 1}}


@contextmanager
def openai_server(respond=completion, keeps_alive=False, tls=None):
    """A loopback server. `respond(body)` gives (status, JSON) and maybe headers. Yields its URL and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True
        protocol_version = "HTTP/1.1" if keeps_alive else "HTTP/1.0"

        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"]))
            body = {"parts": sent} if "multipart" in self.headers.get("Content-Type", "") else json.loads(sent)
            body |= {"authorization": self.headers["Authorization"], "headers": str(self.headers), "path": self.path}
            requests.append(body | {"at": time.monotonic()})
            status, reply, *headers = respond(body)
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **dict(*headers)}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", len(data := json.dumps(reply).encode()))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that timed out has gone
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


class Unchanging(RunnableLambda):
    """Like an index, it vouches for last turn's evidence."""

    filter, index_name, k = Filter(), "", 8

    def __init__(self):
        super().__init__(endless_retriever().func)

    def narrowed(self, _):
        return self

    read = compute = best_of_each = NotImplemented

    def glimpse(self, query):
        return None

    def later(self, found, query, only_amendments=False):
        return []

    def recall(self, keys):
        return [passage_from(f"{FACT} Recalled.") | {"id": name} for _, name in keys]
