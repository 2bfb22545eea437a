"""Each provider's own LangChain package, against a loopback server that speaks its protocol."""

import asyncio
import json
import logging
import os
from functools import cache

import pytest
from botocore.loaders import JSONFileLoader
from langchain_mistralai import MistralAIEmbeddings
from pydantic import SecretStr
from tokenizers import Tokenizer, models

from selfrag import InputError, OutageError, StorageError, build_graph
from selfrag.index.embedder_choice import EmbedderChoice, Recorded
from selfrag.models.embedders import make_embedder
from selfrag.models.providers import chat
from selfrag.settings import provider_variables
from tests.fakes import FACT, GOOD, Scripted, endless_retriever
from tests.models.protocols import (
    anthropic,
    bedrock,
    dotenv,
    google,
    openai,
    prompt_of,
    provider_of,
    responses,
    trickling_server,
)

GPT, CLAUDE, GEMINI = "openai:gpt-5.4-mini", "anthropic:claude-opus-5", "google_genai:gemini-3.5-flash"
BEDROCK, MISTRAL = "bedrock:anthropic.claude-opus-5", "mistralai:mistral-small-latest"
CODEX = "openai:gpt-5.3-codex"  # which LangChain asks through the Responses API
MODELS = [GPT, "azure_openai:deployed", CLAUDE, GEMINI, "ollama:m", "openrouter:a/m", MISTRAL, BEDROCK]
TITAN = "bedrock:amazon.titan-embed-text-v2:0"
EMBEDDERS = ["openai:e", "azure_openai:e", "google_genai:e", "ollama:e", "mistralai:e", TITAN]
QUESTION = {"question": "How much leave?"}


load_once = cache(JSONFileLoader().load_file)


@pytest.fixture(autouse=True)
def aws_descriptions_loaded_once(monkeypatch):
    """Each new AWS session parses megabytes of JSON that describe the services."""
    monkeypatch.setattr(JSONFileLoader, "load_file", staticmethod(load_once))


def use(server, name, base_url):
    """Make one request with a chat model or an embedder, and give its headers."""
    server.respond = lambda _: (401, {"error": {"message": "no", "code": 401}})
    server.requests.clear()
    with pytest.raises(OutageError, match="rejected the key"):
        if name in EMBEDDERS:
            make_embedder(name, base_url).embed_query("leave")
        else:
            server.ask(name, base_url=base_url)
    return "".join(request["headers"] for request in server.requests)


def sent(request, *path):
    for key in path:
        request = (request or {}).get(key)
    return request


@pytest.mark.parametrize("name", MODELS + EMBEDDERS)
def test_a_base_url_gets_our_key_and_never_the_providers(name, server, monkeypatch):
    for variable in provider_of(name).key_variables:
        monkeypatch.setenv(variable, "their-secret")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    headers = use(server, name, server.url_for(name))
    assert "our-secret" in headers and "their-secret" not in headers
    dotenv()
    is_own_endpoint = name.startswith(("azure", "bedrock"))
    assert ("their-secret" in use(server, name, server.url_for(name))) == is_own_endpoint


@pytest.mark.parametrize("name", MODELS + EMBEDDERS)
def test_a_provider_gets_its_key_from_dotenv_and_never_ours(name, server, caplog):
    provider, before = provider_of(name), dict(os.environ)
    for key in provider.key_variables:
        dotenv(**{provider.url_variable: server.url_for(name), key: "their-secret"}, SELFRAG_API_KEY="our-secret")
        with caplog.at_level(logging.INFO, "selfrag.outbound"):
            headers = use(server, name, None)
        assert "their-secret" in headers and "our-secret" not in headers
    assert f"goes to {server.url_for(name).partition('//')[2]}." in caplog.text
    assert dict(os.environ) == before


def test_another_providers_key_counts_in_dotenv_and_a_package_that_ignores_ours_is_stopped(server, monkeypatch):
    class Stubborn(Scripted):
        key: SecretStr = SecretStr("their-secret")

    given = {}
    monkeypatch.setattr(chat, "init_chat_model", lambda _, **arguments: given.update(arguments) or Stubborn())
    dotenv(GROQ_API_KEY="their-secret")
    build_graph(endless_retriever(), "groq:m")
    assert given["api_key"] == "their-secret"
    monkeypatch.setenv("GROQ_API_KEY", "their-secret")
    with pytest.raises(InputError, match="would send GROQ_API_KEY to the base URL"):
        build_graph(endless_retriever(), "groq:m", base_url=server.url)


def test_azures_embeddings_leave_openais_url_alone(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", f"{server.url}/v1")
    make_embedder("azure_openai:e", server.url).embed_query("leave")
    assert server.requests[0]["path"].startswith("/openai/deployments/e/embeddings?api-version=")


@pytest.mark.parametrize("name", [BEDROCK, TITAN])
def test_aws_keys_in_dotenv_sign_the_request(name, server):
    dotenv(AWS_ACCESS_KEY_ID="KEYID", AWS_SECRET_ACCESS_KEY="x", AWS_SESSION_TOKEN="session", AWS_PROFILE="absent")
    headers = use(server, name, server.url_for(name))
    assert "Credential=KEYID/" in headers and "/eu-west-1/" in headers and "Token: session" in headers


def test_the_environment_wins_over_dotenv_and_what_cannot_count_there_is_named(server, monkeypatch, caplog):
    dotenv(OPENAI_API_KEY="stale", OPENAI_ORG_ID="org-1", OPENAI_PROJECT_ID="proj-1", OPENAI_CUSTOM_HEADERS="A: b")
    monkeypatch.setenv("OPENAI_API_KEY", "fresh")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    headers = use(server, GPT, None)
    assert "Bearer fresh" in headers and "org-1" in headers and "proj-1" in headers
    assert "OPENAI_CUSTOM_HEADERS in .env has no effect" in caplog.text
    assert provider_variables()["OPENAI_ORG_ID"] == "org-1"


VERTEX = {"GOOGLE_GENAI_USE_VERTEXAI": "1", "GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_CLOUD_LOCATION": "europe-west4"}


@pytest.mark.parametrize(
    ("names", "variables", "host"),
    [
        ([GPT, "openai:e"], {}, "api.openai.com"),
        ([CLAUDE], {}, "api.anthropic.com"),
        ([GEMINI, "google_genai:e"], {"GOOGLE_CLOUD_PROJECT": "p"}, "generativelanguage.googleapis.com"),
        ([GEMINI, "google_genai:e"], VERTEX, "europe-west4-aiplatform.googleapis.com"),
        (["openrouter:a/m"], {}, "openrouter.ai"),
        ([MISTRAL, "mistralai:e"], {}, "api.mistral.ai"),
        (["mistralai:e"], {"MISTRAL_BASE_URL": "https://api.mistral.ai/v1"}, "api.mistral.ai"),
        ([BEDROCK, TITAN], {}, "bedrock-runtime.eu-west-1.amazonaws.com"),
        (["ollama:m", "ollama:e"], {}, "127.0.0.1:11434"),
        (["ollama:m"], {"OLLAMA_HOST": "gpu-box"}, "gpu-box:11434"),
    ],
)
def test_the_usual_host_is_announced_and_is_no_server_of_ones_own(names, variables, host, server, caplog):
    """Nothing is asked, so nothing is sent."""
    for name in names:
        dotenv(**{provider_of(name).key_variables[0]: "key"}, **variables)
        with caplog.at_level(logging.INFO, "selfrag.outbound"):
            if name in EMBEDDERS:
                assert make_embedder(name).url == ""
            else:
                build_graph(endless_retriever(), name)
    announced = [record.getMessage() for record in caplog.records if record.name == "selfrag.outbound"]
    assert announced == [f"Text from your documents goes to {host}."] * len(names)


def test_mistrals_own_address_is_no_server_of_ones_own_in_an_object_or_an_old_index():
    assert make_embedder(MistralAIEmbeddings(api_key="key", tokenizer=Tokenizer(models.BPE()))).url == ""
    assert Recorded.read({"embedder_url": "https://api.mistral.ai/v1/"}.get).url == ""


@pytest.mark.parametrize("name", EMBEDDERS)
def test_an_embedder_gives_unit_vectors_and_names_its_server(name, server):
    embedder = make_embedder(name, server.url_for(name))
    assert embedder.embed_passages(["The VPN", "Leave"]).round(1).tolist() == [pytest.approx([0.6, 0.8]), [0, -1]]
    assert embedder.embed_query("VPN?").tolist() == pytest.approx([0.6, 0.8])
    assert embedder.url == server.url_for(name)


@pytest.mark.parametrize("name", [name for name in EMBEDDERS if not name.startswith("azure")])
def test_an_index_made_on_ones_own_server_refuses_the_provider(name, server):
    dotenv(**{provider_of(name).key_variables[0]: "key"})
    with pytest.raises(StorageError, match=f"--base-url {server.url}"):
        EmbedderChoice(name, None, None).matching(Recorded(name, 2, server.url), "index")


def test_mistral_is_sent_nothing_without_a_key(server):
    with pytest.raises(InputError, match="MISTRAL_API_KEY"):
        make_embedder("mistral:e")


@pytest.mark.parametrize("model", MODELS)
def test_a_graph_answers_blocking_and_on_one_event_loop_after_another(model, server):
    graph = server.graph(model)
    outputs = [graph.invoke(QUESTION), asyncio.run(graph.ainvoke(QUESTION)), asyncio.run(graph.ainvoke(QUESTION))]
    results = {(each["result"]["answer"], each["result"]["usage"]["input_tokens"]) for each in outputs}
    assert results == {(f"{FACT} [1]", 50)} and len(server.chats) == 15


@pytest.mark.parametrize("model", MODELS)
def test_a_failure_has_its_status(model, server):
    graph = server.graph(model)
    for status, says in [(403, "denied access"), (429, "limiting requests")]:
        reply = status, {"error": {"message": "no", "code": status}}, {"Retry-After": "0"}
        server.respond = lambda _, reply=reply: reply
        with pytest.raises(OutageError, match=says) as caught:
            graph.invoke(QUESTION)
        assert (caught.value.status, caught.value.retry_after) == (status, None if "ollama" in model else 0)


@pytest.mark.parametrize(
    ("name", "is_awaited"), [(GPT, False), (GPT, True), ("ollama:m", False), (MISTRAL, True), ("ollama:e", False)]
)
def test_a_server_that_trickles_does_not_hold_a_call_past_its_deadline(name, is_awaited, server):
    dotenv(SELFRAG_TIMEOUT=0.1)
    with trickling_server() as url, pytest.raises(OutageError, match="did not answer in time") as caught:
        if name in EMBEDDERS:
            make_embedder(name, url).embed_query("leave")
        elif is_awaited:
            asyncio.run(server.graph(name, base_url=url).ainvoke(QUESTION))
        else:
            server.ask(name, base_url=url)
    assert caught.value.status is None


ROUTE = json.dumps(GOOD["route"])


@pytest.mark.parametrize(
    ("model", "reply", "says"),
    [
        ("openai:m", (200, openai("", "content_filter")), "content filter"),
        ("azure_openai:m", (400, {"error": {"code": "content_filter", "message": "x"}}), "content filter"),
        (CLAUDE, (200, anthropic("", "refusal")), "declined"),
        (GEMINI, (200, google("", "SAFETY")), "content filter"),
        (GEMINI, (200, google("", "SPII")), "content filter"),
        (BEDROCK, (200, bedrock("No.", "guardrail_intervened")), "content filter"),
        (CODEX, (200, responses("", refusal="No.")), "declined"),
        (CODEX, (200, responses("", "incomplete", "content_filter")), "content filter"),
        ("openai:m", (200, openai(ROUTE, "abort")), r"gave up on the reply \(abort\)"),
        ("openrouter:a/m", (200, openai("", "error")), r"gave up on the reply \(error\)"),
        (MISTRAL, (200, openai("", "error")), r"gave up on the reply \(error\)"),
        (GEMINI, (400, {"error": {"code": 400, "message": "exceeds the maximum number of tokens allowed"}}), "window"),
    ],
)
def test_a_reply_that_was_blocked_declined_or_given_up_is_an_outage(model, reply, says, server):
    server.respond = lambda _: reply
    with pytest.raises(OutageError, match=says):
        server.ask(model)
    assert len(server.chats) == 1


@pytest.mark.parametrize(
    ("model", "form"),
    [
        (CODEX, lambda text: responses(text, "incomplete", "max_output_tokens")),
        (CLAUDE, lambda text: anthropic(text, "model_context_window_exceeded")),
        (MISTRAL, lambda text: openai(text, "model_length")),
        (GEMINI, lambda text: google(text, "MALFORMED_RESPONSE")),
    ],
)
def test_an_unfinished_reply_is_never_a_pass_even_if_it_parses(model, form, server):
    server.form = form
    assert server.ask(model)["refusal"]["reason"] == "unverifiable"


@pytest.mark.parametrize(
    ("model", "setting", "path", "effort"),
    [
        (GPT, "", ["reasoning_effort"], "low"),
        (GPT, "high", ["reasoning_effort"], "high"),
        (GPT, "default", ["reasoning_effort"], None),
        ("openai:gpt-4o", "high", ["reasoning_effort"], None),
        ("openai:unknown", "", ["reasoning_effort"], None),
        ("openai:unknown", "medium", ["reasoning_effort"], "medium"),
        (CLAUDE, "none", ["output_config", "effort"], "low"),  # the nearest that it has
        (GEMINI, "", ["generationConfig", "thinkingConfig", "thinking_level"], "LOW"),
        (BEDROCK, "", ["additionalModelRequestFields", "output_config", "effort"], "low"),
        ("openrouter:openai/gpt-5.4-mini", "", ["reasoning", "effort"], "low"),
        ("ollama:m", "", ["think"], "low"),
        ("ollama:m", "none", ["think"], False),
    ],
)
def test_the_four_judgements_get_the_reasoning_effort(model, setting, path, effort, server):
    dotenv(SELFRAG_REASONING_EFFORT=setting, SELFRAG_API_KEY="key")
    server.capabilities = ["completion", "thinking"]
    assert server.ask(model)["outcome"] == "answered"
    efforts = {prompt_of(request): sent(request, *path) for request in server.chats}
    assert efforts.pop("generate") is None and list(efforts.values()) == [effort] * 4
    assert not effort or "temperature" not in json.dumps(server.chats)


@pytest.mark.parametrize(
    ("model", "path", "value"),
    [
        (MISTRAL, ["temperature"], 0),
        ("mistralai:magistral-medium-latest", ["temperature"], None),
        ("google_genai:gemini-2.5-flash", ["generationConfig", "temperature"], None),
        ("ollama:m", ["options"], {"temperature": 0, "num_ctx": 6000, "num_predict": 6000}),
        ("ollama:m", ["think"], None),
        (CLAUDE, ["max_tokens"], 128_000),
        ("anthropic:claude-next", ["max_tokens"], 32_000),
        (BEDROCK, ["inferenceConfig", "maxTokens"], 32_000),
    ],
)
def test_a_packages_own_temperature_and_cap_are_not_used(model, path, value, server):
    server.ask(model, context_window=6000)
    assert [sent(request, *path) for request in server.chats] == [value] * 5


@pytest.mark.parametrize(
    ("model", "is_rejected", "error"),
    [
        ("ollama:m", lambda body: body.get("think"), 'think value "low" is not supported for this model'),
        (GPT, lambda body: "reasoning_effort" in body, {"message": "Unknown parameter: reasoning_effort"}),
        ("anthropic:claude-old", lambda body: body["max_tokens"] > 4096, {"message": "max_tokens: 32000 > 4096"}),
    ],
)
def test_an_extra_that_the_server_rejects_is_left_out_from_then_on(model, is_rejected, error, server):
    server.capabilities = ["thinking"]
    server.respond = lambda body: (400, {"error": error}) if is_rejected(body) else server.well(body)
    assert server.ask(model)["outcome"] == "answered"
    assert [bool(is_rejected(request)) for request in server.chats] == [True] + [False] * 5
    assert server.chats[-1].keys() & {"format", "response_format", "tools"}
