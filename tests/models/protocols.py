"""Stand-in servers that speak each provider's documented protocol."""

import gc
import json
import os
import re
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

import pytest

from selfrag import build_graph, prompts
from selfrag.models.providers import access
from tests.fakes import GOOD, completion, endless_retriever, openai_server


def anthropic(text, stop="end_turn"):
    usage, content = {"input_tokens": 10, "output_tokens": 3}, [{"type": "text", "text": text}]
    return {"id": "m", "type": "message", "role": "assistant", "content": content, "stop_reason": stop, "usage": usage}


def google(text, stop="STOP"):
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 3, "totalTokenCount": 13}
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": stop}
    return {"candidates": [candidate], "usageMetadata": usage}


def ollama(text, stop="stop"):
    counts = {"prompt_eval_count": 10, "eval_count": 3}
    return {"model": "m", "message": {"role": "assistant", "content": text}, "done": True, "done_reason": stop} | counts


def bedrock(text, stop="end_turn"):
    usage = {"inputTokens": 10, "outputTokens": 3, "totalTokens": 13}
    message = {"role": "assistant", "content": [{"text": text}]}
    return {"output": {"message": message}, "stopReason": stop, "usage": usage, "metrics": {"latencyMs": 1}}


def openai(text, stop="stop"):
    return completion({}, text, stop)[1] | {"system_fingerprint": "x"}


def responses(text, status="completed", reason=None, refusal=None):
    """OpenAI's Responses API."""
    content = {"type": "refusal", "refusal": refusal} if refusal else {"type": "output_text", "text": text}
    message = {"id": "m", "type": "message", "role": "assistant", "status": status, "content": [content]}
    details = {"reason": reason} if reason else None
    return {"id": "r", "object": "response", "status": status, "incomplete_details": details, "output": [message]}


class Provider(NamedTuple):
    reply: object
    url_variable: str
    key_variables: tuple[str, ...]


PROVIDERS = {
    "openai": Provider(openai, "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "azure_openai": Provider(openai, "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN")),
    "anthropic": Provider(anthropic, "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")),
    "google_genai": Provider(google, "GOOGLE_GEMINI_BASE_URL", ("GOOGLE_API_KEY", "GEMINI_API_KEY")),
    "ollama": Provider(ollama, "OLLAMA_HOST", ("OLLAMA_API_KEY",)),
    "openrouter": Provider(openai, "OPENROUTER_API_BASE", ("OPENROUTER_API_KEY",)),
    "mistralai": Provider(openai, "MISTRAL_BASE_URL", ("MISTRAL_API_KEY",)),
    "bedrock": Provider(bedrock, "AWS_ENDPOINT_URL", ("AWS_BEARER_TOKEN_BEDROCK",)),
}


def provider_of(model):
    return PROVIDERS[model.partition(":")[0]]


def prompt_of(body):
    """The name of the prompt in a request, if it has one."""
    return next((name for name in prompts.NAMES if prompts.built_in(name)[:40] in json.dumps(body)), None)


def embedded(body):
    """One vector for each text, in the form that the request's path calls for."""
    if body["path"].endswith("/api/embed"):
        return {"embeddings": [vector_of(text) for text in body["input"]]}
    if body["path"].endswith(":batchEmbedContents"):
        return {"embeddings": [{"values": vector_of(each["content"]["parts"][0]["text"])} for each in body["requests"]]}
    if body["path"].endswith("/invoke"):
        return {"embedding": vector_of(body["inputText"])}
    return {"data": [{"index": n, "embedding": vector_of(text)} for n, text in enumerate(body["input"])]}


def vector_of(text):
    return [3.0, 4.0] if "VPN" in text else [0.0, -1.0]


class StandIn:
    """One server for many tests. It answers well, until a test sets `respond`."""

    def __init__(self):
        self.respond = self.form = None
        self.capabilities, self.requests = [], []

    def url_for(self, model):
        """AWS's package sends an API key only over TLS."""
        return self.secure_url if model.startswith("bedrock") else self.url

    def __call__(self, body):
        self.requests.append(body)
        if body["path"].endswith("/api/show"):
            return 200, {"capabilities": self.capabilities, "model_info": {}}
        return (self.respond or self.well)(body)

    def well(self, body):
        prompt = prompt_of(body)
        return 200, (self.form(json.dumps(GOOD[prompt])) if prompt else embedded(body))

    def graph(self, model, **options):
        self.form = self.form or provider_of(model).reply
        return build_graph(endless_retriever(), model, **({"base_url": self.url_for(model)} | options))

    def ask(self, model, **options):
        return self.graph(model, **options).invoke({"question": "How much leave?"})["result"]

    @property
    def chats(self):
        return [request for request in self.requests if prompt_of(request)]


def self_signed(path):
    """Write a key and its certificate for 127.0.0.1."""
    # Imported here, since the parity tests share this folder and their environment lacks it.
    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=stand-in")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(private + builder.sign(key, SHA256()).public_bytes(Encoding.PEM))
    return path


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    stand_in = StandIn()
    stand_in.certificate = self_signed(tmp_path_factory.mktemp("tls") / "stand-in.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(stand_in.certificate)
    with (
        openai_server(stand_in, keeps_alive=True) as (url, _),
        openai_server(stand_in, keeps_alive=True, tls=tls) as (secure_url, _),
    ):
        stand_in.url, stand_in.secure_url = url.removesuffix("/v1"), secure_url.removesuffix("/v1")
        yield stand_in
    gc.unfreeze()


@pytest.fixture
def server(shared_server, monkeypatch):
    for name in list(os.environ):
        if re.match("ANTHROPIC|AWS|AZURE|GEMINI|GOOGLE|MISTRAL|OLLAMA|OPENROUTER", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CA_BUNDLE", str(shared_server.certificate))
    monkeypatch.setenv("SSL_CERT_FILE", str(shared_server.certificate))  # each new client loads it: one is quick
    monkeypatch.setattr(access, "RETRIES", 0)
    dotenv(SELFRAG_API_KEY="our-secret")
    shared_server.respond = shared_server.form = None
    shared_server.capabilities = ["completion"]
    shared_server.requests.clear()
    gc.freeze()  # or each collection goes through all that eight SDKs have imported
    return shared_server


def dotenv(**variables):
    variables = {"AWS_DEFAULT_REGION": "eu-west-1"} | variables
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))


@contextmanager
def trickling_server():
    """It sends a space every 10 ms, so no read times out. After five seconds it hangs up."""
    done = threading.Event()

    def trickle(listener):
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(1 << 16)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 9999\r\n\r\n")
            for _ in range(500):
                connection.sendall(b" ")
                if done.wait(0.01):
                    break

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=[listener], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            done.set()
