"""The chat path over HTTP, through the real OpenAI client, against servers that misbehave."""

import asyncio
import json
import socket
import threading
import traceback

import pytest
import tiktoken
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from selfrag import InputError, OutageError, build_graph
from selfrag.errors import UnreadableReply
from selfrag.models.chat import tokens
from selfrag.models.chat.replies import RouteReply, SupportReply, UsefulnessReply, parse
from selfrag.models.providers import access
from tests.fakes import FACT, GOOD, Scripted, completion, endless_retriever, openai_server, retriever_of


def ask(url, retriever=None, **options):
    graph = build_graph(retriever or endless_retriever(), "openai:m", base_url=url, **options)
    return graph.invoke({"question": "How much leave?"})["result"]


def failure(status, message, **headers):
    return status, {"error": {"message": message}}, headers


def test_a_server_with_schemas_is_sent_strict_ones_and_not_the_openai_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-meant-for-openai")
    with openai_server() as (url, requests):
        assert ask(url)["usage"] == {"model_calls": 5, "input_tokens": 50, "output_tokens": 15}
    schema = requests[1]["response_format"]["json_schema"]["schema"]
    assert schema["required"][:2] == ["relevant", "verdict"] and not schema["additionalProperties"]
    assert "meant-for-openai" not in json.dumps(requests)


@pytest.mark.parametrize("field", ["response_format", "temperature"])
def test_a_field_that_the_server_rejects_is_dropped_once_and_for_all(field):
    with openai_server(lambda body: failure(400, f"no {field}") if field in body else completion(body)) as (
        url,
        requests,
    ):
        result = ask(url)
    assert (result["outcome"], result["usage"]["model_calls"]) == ("answered", 5)
    assert [field in request for request in requests] == [True] + [False] * 5


@pytest.mark.parametrize(
    ("fails", "schemas"),
    [(1, [True, False, True, True, True, True]), (99, [True, False, True, False, True, False, False, False])],
)
def test_a_400_that_names_no_cause_turns_schemas_off_only_if_it_keeps_coming(fails, schemas, server):
    def respond(body):
        if "response_format" in body and len(server.requests) <= fails:
            return failure(400, "Bad request")
        return completion(body)

    server.respond = respond
    assert server.ask("openai:m")["outcome"] == "answered"
    assert ["response_format" in request for request in server.requests] == schemas


def test_a_model_object_loses_only_a_temperature_that_is_rejected(server):
    server.respond = lambda body: failure(400, "no temperature") if "temperature" in body else completion(body)
    model = ChatOpenAI(
        model="gpt-5.4-mini", base_url=server.url, api_key="none", reasoning_effort="none", temperature=0
    )
    assert build_graph(endless_retriever(), model).invoke({"question": "Leave?"})["result"]["outcome"] == "answered"
    assert [request["reasoning_effort"] for request in server.requests] == ["none"] * 6 and model.temperature == 0


def test_a_model_object_outlives_its_event_loop(server):
    server.respond = completion
    graph = build_graph(endless_retriever(), ChatOpenAI(model="m", base_url=server.url, api_key="none", max_retries=0))
    runs = [asyncio.run(graph.abatch([{"question": "Leave?"}] * count)) for count in (3, 1)]
    assert runs[1][0]["result"]["outcome"] == "answered"


@pytest.mark.parametrize(("reasoning", "outcome"), [("{}", "answered"), ("Perhaps {}, but", "refused")])
def test_json_that_a_server_calls_reasoning_is_the_reply_but_thoughts_are_not(reasoning, outcome, server):
    def respond(body):
        status, reply = completion(body)
        message = reply["choices"][0]["message"]
        message |= {"content": "", "reasoning_content": reasoning.format(message["content"])}
        return status, reply

    server.respond = respond
    graph = server.graph("openai:m")
    outputs = graph.invoke({"question": "Leave?"}), asyncio.run(graph.ainvoke({"question": "Leave?"}))
    assert [each["result"]["outcome"] for each in outputs] == [outcome] * 2


@pytest.mark.parametrize("schemas", [True, False])
def test_a_cut_off_reply_is_never_a_pass_even_if_it_parses(schemas):
    def respond(body):
        return completion(body, finish="length") if schemas or "response_format" not in body else failure(422, "no")

    with openai_server(respond) as (url, _):
        result = ask(url)
    assert (result["refusal"]["reason"], result["usage"]["model_calls"]) == ("unverifiable", 4)


@pytest.mark.parametrize(
    ("status", "said", "fix", "attempts"),
    [
        (401, "bad key hunter2-secret", "SELFRAG_API_KEY", 1),
        (404, "no such model", "model's name", 1),
        (400, "the request exceeds the available context size", "--context-window", 1),
        (429, "slow down", "quota", 3),
        (500, "crashed on hunter2-secret", "server's log", 3),
    ],
)
def test_a_failure_is_one_line_with_the_fix_and_without_the_key(status, said, fix, attempts, monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("SELFRAG_API_KEY=hunter2-secret")
    with (
        openai_server(lambda _: failure(status, said, **{"retry-after-ms": "1"})) as (url, requests),
        pytest.raises(OutageError) as caught,
    ):
        ask(url)
    assert fix in str(caught.value) and "\n" not in str(caught.value)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert [request["authorization"] for request in requests] == ["Bearer hunter2-secret"] * attempts


def test_another_providers_structured_output_comes_as_a_tool_call():
    class CallsTools(Scripted):
        def bind_tools(self, tools, **_):
            return self | (
                lambda reply: AIMessage(
                    "", tool_calls=[{"name": tools[0]["title"], "args": json.loads(reply.text), "id": "1"}]
                )
            )

    assert (
        build_graph(endless_retriever(), CallsTools()).invoke({"question": "Leave?"})["result"]["answer"]
        == f"{FACT} [1]"
    )


def test_retry_after_is_honoured():
    with openai_server(
        lambda body: completion(body) if len(requests) > 1 else failure(429, "wait", **{"Retry-After": "1"})
    ) as (url, requests):
        assert ask(url)["outcome"] == "answered"
    assert requests[1]["at"] - requests[0]["at"] >= 1


def test_a_dead_or_silent_server_is_an_outage(monkeypatch):
    monkeypatch.setattr(access, "RETRIES", 0)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        with pytest.raises(OutageError, match=r"cannot reach the server at 127\.0\.0\.1"):
            ask(url)
        silent.listen()
        monkeypatch.setenv("SELFRAG_TIMEOUT", "0.1")
        with pytest.raises(OutageError, match="SELFRAG_TIMEOUT"):
            ask(url)


@pytest.mark.parametrize(
    ("model", "fix"), [("gpt-4o", "provider:name"), ("openai:gpt-4o", "OPENAI_API_KEY"), ("nobody:m", "nobody")]
)
def test_a_model_that_cannot_be_set_up_names_the_fix(model, fix):
    with pytest.raises(InputError, match=fix):
        build_graph(endless_retriever(), model)


def test_the_lowest_ranked_passages_are_left_out_to_fit_the_window():
    passages = [f"{FACT} Passage {n}. " + "More words here. " * 60 for n in range(8)]
    model = Scripted()
    result = build_graph(retriever_of(*passages), model, context_window=2000).invoke({"question": "Leave?"})["result"]
    prompt = model.prompts("grade_passages")[0]
    assert tokens.estimate(prompt) < 1600 and "Passage 0." in prompt and "Passage 7." not in prompt
    assert "passages were left out" in result["trace"][2]["notes"][0]
    with pytest.raises(InputError, match="--context-window"):
        build_graph(retriever_of(*passages), model, context_window=300).invoke({"question": "Leave?"})


def test_a_server_that_cuts_the_prompt_is_caught():
    with (
        openai_server(lambda body: completion(body, prompt_tokens=512)) as (url, _),
        pytest.raises(OutageError, match="cut the prompt to 512"),
    ):
        ask(url, retriever_of(*(f"Passage {n}. " + "So it is. " * 60 for n in range(8))))


def test_a_cut_prompt_of_few_words_is_caught_and_one_that_just_fills_a_usual_window_is_not(server):
    figures = retriever_of(*(f"Row {n}: " + ",".join(["12.5"] * 170) for n in range(8)), FACT)
    server.respond = lambda body: completion(body, prompt_tokens=min(len(json.dumps(body["messages"])), 4096))
    with pytest.raises(OutageError, match="cut the prompt to 4096"):
        ask(server.url, figures, context_window=16_000)
    counts = iter([4096, 4136])
    server.respond = lambda body: completion(body, prompt_tokens=next(counts, 10))
    result = ask(server.url)
    assert (result["outcome"], result["usage"]["model_calls"]) == ("answered", 6)


def test_tiktoken_counts_when_it_can_and_a_hung_download_is_left_behind(monkeypatch):
    by_byte = tiktoken.Encoding(
        "bytes",
        pat_str=r".",
        mergeable_ranks={bytes([n]): n for n in range(256)},
        special_tokens={"<|endoftext|>": 256},
    )
    text, never = "word " * 20 + "<|endoftext|>", threading.Event()
    monkeypatch.setattr(tiktoken, "encoding_for_model", lambda _: by_byte)
    assert not tokens.TokenCounter("gpt-4o").fits(text, 50)
    monkeypatch.setattr(tiktoken, "encoding_for_model", lambda _: never.wait())
    monkeypatch.setattr(tokens, "DOWNLOAD_PATIENCE_SECONDS", 0.05)
    assert tokens.TokenCounter("gpt-4o").fits(text, 50)
    never.set()


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"action": "search"}\n```',
        '<think>Maybe {"action": "chat"}, or {"act</think>\n{"action": "search"}',
        'The format is {"action": "chat"}. Mine: {"Action": "Search."} Done.',
        '{"reason": null, "action": "Yes", "extra": 1}',
        '{"reason": "it says </think>", "action": true}',
    ],
)
def test_replies_are_read_leniently(text):
    assert parse(text, RouteReply).action == "search"


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("", RouteReply),
        ('{"action": "perhaps"}', RouteReply),
        ('<think>I lean to {"action": "chat"}', RouteReply),
        ('{"sentences": [{"id": 1, "support": "full"}, {"id": 2, "sup', SupportReply),
        ('Like {"score": 5}, so: {"score": 1, "reas', UsefulnessReply),
        ('{"first": {"score": 5}, "score": ', UsefulnessReply),
        ('{"sentences": [{"id": true, "support": "full"}]}', SupportReply),
        *((f'{{"score": {score}}}', UsefulnessReply) for score in (0, 6, 5.5, '"8/10"', "true", "null", '"high"')),
    ],
)
def test_replies_are_judged_strictly(text, shape):
    with pytest.raises(UnreadableReply):
        parse(text, shape)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        *(
            (f'{{"score": {written}}}', score)
            for written, score in [(4.5, 4), ('"5/5"', 5), ('"3 out of 5"', 3), (5.0, 5)]
        ),
        ('The format is {"reason": "...", "score": <1-5>}. So:\n{"reason": "close", "score": 2}', 2),
        ('Format: {"score": 5}\nReply: {"score": 2}', 2),
    ],
)
def test_a_score_is_read_as_models_write_it(text, score):
    assert parse(text, UsefulnessReply).score == score


@pytest.mark.parametrize("ids", [[0], [4], [1, 1], [-1], None])
def test_bad_passage_ids_are_repaired_or_fail_closed(ids):
    bad = {"relevant": ids, "verdict": "sufficient"}
    for replies, outcome in (([bad, GOOD["grade_passages"]], "answered"), (bad, "refused")):
        result = build_graph(endless_retriever(3), Scripted(grade_passages=replies)).invoke({"question": "Leave?"})[
            "result"
        ]
        assert result["outcome"] == outcome


@pytest.mark.parametrize(
    ("ids", "answer"), [([2, 1], "Second. [1]"), ([1], None), ([1, 1], None), ([0, 1], None), ([1, 2, 3], None)]
)
def test_sentence_verdicts_go_by_id_and_each_is_needed_once(ids, answer):
    verdicts = [{"id": n, "quotes": ["25 days"], "support": "none" if place else "full"} for place, n in enumerate(ids)]
    model = Scripted(
        generate={"sentences": [{"text": "First.", "cites": [1]}, {"text": "Second.", "cites": [1]}]},
        check_groundedness={"sentences": verdicts},
    )
    result = build_graph(endless_retriever(), model).invoke({"question": "Leave?"})["result"]
    assert result["answer"] == answer if answer else result["refusal"]["reason"] == "unverifiable"
