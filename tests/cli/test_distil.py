import json
import re
from pathlib import Path

from selfrag.models.reflection import form
from tests.fakes import GOOD, completion, openai_server, prompt_name
from training.masking import IGNORED, labels_for
from training.ordering import Row, easy_first

LEAVE = "How many days of annual leave do employees get?"
FIRST_SENTENCE = re.compile(r'<passage id="1".*?>\n(.*?\.)\s', re.DOTALL)


def questions(*texts):
    Path("questions.jsonl").write_text("".join(json.dumps({"question": text}) + "\n" for text in texts))
    return "distil", "questions.jsonl", "--out", "labels"


def rows(name):
    return [json.loads(line) for line in Path("labels", f"{name}.jsonl").read_text().splitlines()]


def teacher(body):
    """It quotes its first passage. Then it adds a figure of its own, and as the judge it passes that too."""
    name, prompt = prompt_name(body["messages"][0]["content"]), body["messages"][-1]["content"]
    reply = GOOD[name]
    if name == "generate":
        texts = [FIRST_SENTENCE.search(prompt)[1]] + ([] if "<rejected" in prompt else ["It costs 977 euros."])
        reply = {"sentences": [{"text": text, "cites": [1]} for text in texts]}
    elif name == "check_groundedness":
        verdict = {"quotes": [FIRST_SENTENCE.search(prompt)[1]], "support": "full"}
        reply = {"sentences": [verdict | {"id": number + 1} for number in range(prompt.count("<sentence "))]}
    return completion(body, json.dumps(reply))


def test_the_local_roles_label_both_sets_and_no_document_is_in_both_parts(run):
    asked = LEAVE, "How long must a password be?", "When must I submit an expense claim?", "Hello there!"
    ran = run(*questions(*asked), "--test-share", 0.5)
    assert ran.code == 0 and "reflection-train.jsonl" in ran.out
    train, test = (rows(f"reflection-{part}") + rows(f"chat-{part}") for part in ("train", "test"))
    in_train, in_test = (set().union(*(row["documents"] for row in part)) for part in (train, test))
    assert in_train and in_test and in_train.isdisjoint(in_test)
    assert all(row["labelled_by"] == {"model": "local", "grader": "local"} for row in train + test)

    outputs = {}
    for row in rows("reflection-train") + rows("reflection-test"):
        outputs.setdefault((row["instruction"], row["kind"]), row["output"])
    passage = r"(?s)\[Retrieval\]<paragraph>.+\n.+</paragraph>"
    assert re.fullmatch(rf"{passage}\[Relevant\].*25.*\[Fully supported\]\[Utility:[45]\]", outputs[LEAVE, "supported"])
    assert re.fullmatch(rf"{passage}\[Irrelevant\]\[Utility:1\]", outputs[LEAVE, "irrelevant"])
    assert re.fullmatch(r"\[No Retrieval\].+\[Utility:5\]", outputs["Hello there!", "no retrieval"])

    for row in train + test:
        if row["kind"] == "grade_passages" and LEAVE in row["messages"][1]["content"]:
            best = json.loads(row["messages"][2]["content"])["relevant"][0]
            assert re.search(rf'<passage id="{best}"[^<]*25', row["messages"][1]["content"])


def test_a_chat_models_labels_are_those_that_code_confirmed(run):
    with openai_server(teacher) as (url, requests):
        run(*questions(LEAVE), "--model", "openai:big", "--base-url", url, "--test-share", 0, "-k", 3)
    first, second, *_ = rows("reflection-train")
    assert first["output"].endswith("[Continue to Use Evidence]It costs 977 euros.[Partially supported][Utility:1]")
    assert (first["kind"], second["kind"]) == ("unsupported", "supported")
    assert first["labelled_by"]["model"] == "openai:big"

    chat = rows("chat-train")
    assert all(row["messages"][:2] in [each["messages"] for each in requests] for row in chat)
    replies = [(row["kind"], json.loads(row["messages"][2]["content"])) for row in chat]
    [draft] = [reply for kind, reply in replies if kind == "generate"]
    assert "977" not in json.dumps(draft)
    verdicts = next(reply["sentences"] for kind, reply in replies if kind == "check_groundedness")
    assert [each["support"] for each in verdicts] == ["full", "partial"] and "977" in verdicts[1]["problem"]


def test_a_faultless_teacher_is_given_an_unsupported_sentence_to_judge(run, monkeypatch):
    monkeypatch.setattr("selfrag.distil.reflection_rows._PLANT_ONE_IN", 1)

    def strict(body):
        name, prompt = prompt_name(body["messages"][0]["content"]), body["messages"][-1]["content"]
        if name == "generate":
            return completion(body, json.dumps({"sentences": [{"text": FIRST_SENTENCE.search(prompt)[1], "cites": 1}]}))
        if name == "check_groundedness" and prompt.count(FIRST_SENTENCE.search(prompt)[1]) == 1:
            return completion(body, json.dumps({"sentences": [{"id": 1, "support": "none"}]}))
        return teacher(body)

    with openai_server(strict) as (url, _):
        run(*questions(LEAVE), "--model", "openai:big", "--base-url", url, "--test-share", 0, "-k", 3)
    [planted] = [row["output"] for row in rows("reflection-train") if row["kind"] == "unsupported"]
    passage, sentence = planted.removesuffix("[No support / Contradictory][Utility:1]").split("[Relevant]")
    assert sentence not in passage and not form.ANY_TOKEN.search(sentence)


def test_it_resumes_after_an_outage_and_labels_anew_for_another_model(run):
    def fails_on_pay(body):
        return (401, {}) if "<message>\nPay?" in body["messages"][-1]["content"] else teacher(body)

    def routed(requests):
        return [each for each in requests if prompt_name(each["messages"][0]["content"]) == "route"]

    respond = [fails_on_pay]
    with openai_server(lambda body: respond[0](body)) as (url, requests):
        command = *questions(LEAVE, LEAVE, "Pay?"), "--base-url", url, "-k", 2, "--concurrency", 1, "--test-share", 0
        assert run(*command, "--model", "openai:big").code == 1
        with Path("labels/journal.jsonl").open("a") as journal:
            journal.write('\n{"key": "half a li')
        respond[0] = teacher
        requests.clear()
        ran = run(*command, "--model", "openai:big", "--json")
        assert len(routed(requests)) == 1 and json.loads(ran.out)["chat-train.jsonl"]["route"] == 2
        run(*command, "--model", "openai:bigger")
    assert {row["labelled_by"]["model"] for row in rows("chat-train")} == {"openai:bigger"}


def test_a_bad_line_is_named_before_anything_is_asked(run):
    ran = run(*questions(LEAVE, " "))
    assert ran.code == 1 and "line 2: question: The question is empty" in ran.err and not Path("labels").exists()


def test_training_learns_neither_the_prompt_nor_a_passage_nor_a_sentence_that_failed():
    prompt = form.prompt("How long?")
    text = prompt + form.retrieved("Leave", "It is [1] day.")
    text += (
        "[Relevant]One [1] day.[Fully supported][Continue to Use Evidence]Or [2] two.[Partially supported][Utility:1]"
    )
    labels = labels_for(text, len(prompt), list(map(ord, text)), [(start, start + 1) for start in range(len(text))])
    assert "".join(chr(label) for label in labels if label != IGNORED) == (
        "[Retrieval][Relevant]One [1] day.[Fully supported][Continue to Use Evidence][Partially supported][Utility:1]"
    )


def test_training_begins_with_short_rows_whose_irrelevant_passage_is_easy_to_tell():
    def answer(question, text):
        output = f"{form.retrieved('T', text)}[Relevant]{text}[Fully supported][Utility:5]"
        return Row(question, output, "supported", ["t.md"])

    def miss(question, text):
        return Row(question, f"{form.retrieved('T', text)}[Irrelevant][Utility:1]", "irrelevant", ["t.md"])

    long, pay, leave = answer("Pay?", "Pay. " * 100), answer("Pay?", "Monthly."), answer("Leave?", "25 days.")
    ordered = easy_first([long, pay, miss("Pay?", "Pay matters."), leave, miss("Leave?", "Leave matters.")])
    assert ordered == [pay, miss("Pay?", "25 days."), leave, miss("Leave?", "Leave matters."), long]
