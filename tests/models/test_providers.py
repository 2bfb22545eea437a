"""Each provider's own LangChain package, against a loopback server that speaks its protocol."""

import json
import os
import re

import pytest

from selfrag import OutageError, build_graph, prompts
from selfrag.models.chat import provider
from tests.fakes import FACT, GOOD, completion, endless_retriever, openai_server


def anthropic(text, stop="end_turn"):
    usage, content = {"input_tokens": 10, "output_tokens": 3}, [{"type": "text", "text": text}]
    return {"id": "m", "type": "message", "role": "assistant", "content": content, "stop_reason": stop, "usage": usage}


def google(text, stop="STOP"):
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 3, "totalTokenCount": 13}
    return {
        "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": stop}],
        "usageMetadata": usage,
    }


def ollama(text):
    message = {"role": "assistant", "content": text}
    return {
        "model": "m",
        "message": message,
        "done": True,
        "done_reason": "stop",
        "prompt_eval_count": 10,
        "eval_count": 3,
    }


def bedrock(text, stop="end_turn"):
    usage, message = (
        {"inputTokens": 10, "outputTokens": 3, "totalTokens": 13},
        {"role": "assistant", "content": [{"text": text}]},
    )
    return {"output": {"message": message}, "stopReason": stop, "usage": usage, "metrics": {"latencyMs": 1}}


def openai(text, stop="stop"):
    return completion({}, text, stop)[1] | {"system_fingerprint": "x"}


# The reply's form, the variable for the server, and the one for the key.
PROVIDERS = {
    "openai:gpt-5.4-mini": (openai, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "azure_openai:deployed": (openai, "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"),
    "anthropic:claude-opus-5": (anthropic, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "google_genai:gemini-3.5-flash": (google, "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"),
    "ollama:m": (ollama, "OLLAMA_HOST", None),
    "openrouter:a/m": (openai, "OPENROUTER_API_BASE", "OPENROUTER_API_KEY"),
    "mistralai:m": (openai, "MISTRAL_BASE_URL", "MISTRAL_API_KEY"),
    "bedrock:anthropic.claude-opus-5": (bedrock, "AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID"),
}
NEEDED = {
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_SECRET_ACCESS_KEY": "x",
    "AWS_ACCESS_KEY_ID": "x",
    "AZURE_OPENAI_API_KEY": "x",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@pytest.fixture(autouse=True)
def own_variables(monkeypatch):
    for name in list(os.environ):
        if re.match("ANTHROPIC|AWS|AZURE|GEMINI|GOOGLE|MISTRAL|OLLAMA|OPENROUTER", name):
            monkeypatch.delenv(name)
    monkeypatch.setattr(provider, "RETRIES", 0)


def dotenv(tmp_path, variables):
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in (NEEDED | variables).items() if name))


def replying(form):
    def respond(body):
        name = next(each for each in prompts.NAMES if prompts.built_in(each)[:40] in json.dumps(body))
        return 200, form(json.dumps(GOOD[name]))

    return respond


def ask(model, url=None):
    return build_graph(endless_retriever(), model, base_url=url).invoke({"question": "How much leave?"})["result"]


@pytest.mark.parametrize("model", PROVIDERS)
def test_a_base_url_is_used_with_no_cap_and_without_the_providers_key(model, tmp_path):
    form, _, key = PROVIDERS[model]
    dotenv(tmp_path, {key: "their-secret"})
    with openai_server(replying(form)) as (url, requests):
        result = ask(model, url.removesuffix("/v1"))
    assert (result["answer"], result["usage"]["input_tokens"], len(requests)) == (f"{FACT} [1]", 50, 5)
    assert ("their-secret" in str(requests)) == model.startswith(("azure", "bedrock"))  # an endpoint of one's own
    assert all(int(cap) > 4000 for cap in re.findall(r'(?:max_\w*tokens|num_predict)": (\d+)', json.dumps(requests)))
    temperature = (requests[0] | requests[0].get("options", {}) | requests[0].get("generationConfig", {})).get(
        "temperature"
    )
    assert (temperature == 0) == model.startswith("ollama")


@pytest.mark.parametrize("model", PROVIDERS)
def test_the_providers_variables_in_dotenv_count_and_are_not_left_behind(model, tmp_path):
    form, server, key = PROVIDERS[model]
    with openai_server(replying(form)) as (url, requests):
        dotenv(tmp_path, {server: url.removesuffix("/v1"), key: "their-secret"})
        assert ask(model)["outcome"] == "answered"
    assert ("their-secret" in requests[0]["headers"]) == bool(key) and server not in os.environ


@pytest.mark.parametrize("model", PROVIDERS)
@pytest.mark.parametrize(("status", "says"), [(403, "denied access"), (429, "limiting requests")])
def test_a_failure_has_its_status(model, status, says, tmp_path):
    dotenv(tmp_path, {})
    reply = status, {"error": {"message": "no", "code": status}}, {"Retry-After": "0"}
    with openai_server(lambda _: reply) as (url, _), pytest.raises(OutageError, match=says) as caught:
        ask(model, url)
    assert (caught.value.status, caught.value.retry_after) == (status, None if "ollama" in model else 0)


@pytest.mark.parametrize(
    ("model", "reply", "says"),
    [
        ("openai:m", (200, openai("", "content_filter")), "content filter"),
        ("azure_openai:m", (400, {"error": {"code": "content_filter", "message": "x"}}), "content filter"),
        ("anthropic:claude-opus-5", (200, anthropic("", "refusal")), "declined"),
        ("google_genai:gemini-3.5-flash", (200, google("", "SAFETY")), "content filter"),
        ("bedrock:anthropic.claude-opus-5", (200, bedrock("No.", "guardrail_intervened")), "content filter"),
    ],
)
def test_a_blocked_or_declined_prompt_is_called_that(model, reply, says, tmp_path):
    dotenv(tmp_path, {})
    with openai_server(lambda _: reply) as (url, _), pytest.raises(OutageError, match=says):
        ask(model, url)


def test_timeouts_and_the_window_are_given_in_each_packages_terms(monkeypatch):
    monkeypatch.setenv("SELFRAG_TIMEOUT", "7")
    with openai_server() as (url, _):
        local, routed = (provider.connect(model, url, 6000) for model in ("ollama:m", "openrouter:a/m"))
    assert (local.num_ctx, local.client_kwargs["timeout"], routed.request_timeout) == (6000, 7, 7000)
