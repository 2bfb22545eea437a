"""With the local models, a follow-up keeps its subject, and small talk is only what the documents do not answer."""

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from selfrag import Index, build_graph
from selfrag.models.local.follow_up import completed, exchanges_in

DOCUMENTS = {
    "bikes.md": "# Cycle scheme\n\nThe cycle scheme lends staff a bicycle.\n\nStaff join after two years of service.",
    "cover.md": (
        "# Cover\n\n## Dental cover\n\nYou are eligible from your first day. The excess is €50.\n\n"
        "## Phone cover\n\nPhone cover is arranged by Tarn Mutual. You pay the first €90 of a claim."
    ),
    "acme.md": "# Acme contract\n\nThe notice period is 30 days.\n\n## Fees\n\nThe fee is €400 a month.",
    "globex.md": "# Globex contract\n\nThe notice period is 30 days.\n\n## Fees\n\nThe fee is €700 a month.",
    "vans.md": "# Vans\n\n| Van | Load | Depot |\n|---|---|---|\n| V7 | 900 kg | York |\n| V9 | 1,200 kg | Hull |",
    "apps.md": "# Hey\n\nHey is our app for booking a desk.\n\n# Chat\n\nTo end a conversation, type /done.",
}
BIKES = ["Tell me about the cycle scheme", "The cycle scheme lends staff a bicycle. [1]"]
UNSURE = "I am not sure. These are the closest passages."


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    index = Index(tmp_path_factory.mktemp("index"))
    index.sync(folder)
    return index


@pytest.fixture(scope="module")
def graph(index):
    return build_graph(index.as_retriever(), show_drafts=True)


def history_of(texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def ask(graph, question, *earlier, **context):
    return graph.invoke({"question": question, "history": history_of(earlier)}, context=context)["result"]


def shown(result):
    """The text of the passages that it cites or, if it is not sure, that it offers."""
    return " ".join(each["passage"] for each in result["citations"] or result["refusal"]["findings"])


def as_routed(result):
    return result["trace"][0]["detail"]["question"]


@pytest.mark.parametrize(
    ("earlier", "question", "wanted", "unwanted"),
    [
        (BIKES, "When am I eligible?", "two years", "first day"),
        ([*BIKES, "Thanks!", "You're welcome."], "When am I eligible?", "two years", "first day"),
        ([*BIKES, " ", "", "???", UNSURE], "When am I eligible?", "two years", "first day"),
        ([BIKES[0], UNSURE, "Is there a form?", UNSURE], "When am I eligible?", "two years", "first day"),
        (["Who arranges phone cover?", "Tarn Mutual does."], "What is the excess?", "€90", "€50"),
        (["What is the notice for Globex?", "The notice period is 30 days. [1]"], "What is the fee?", "€700", "€400"),
    ],
)
def test_a_follow_up_stays_where_the_last_answer_came_from(graph, earlier, question, wanted, unwanted):
    text = shown(ask(graph, question, *earlier))
    assert wanted in text and unwanted not in text


@pytest.mark.parametrize(
    ("earlier", "question"),
    [
        (BIKES, "What is the excess for dental cover?"),
        (BIKES, "What about vans?"),
        (["What is the notice for Globex?", "The notice period is 30 days. [1]"], "What is Acme's fee?"),
    ],
)
def test_a_new_subject_is_asked_as_if_nothing_came_before(graph, earlier, question):
    result = ask(graph, question, *earlier)
    assert (as_routed(result), result["answer"]) == (question, ask(graph, question)["answer"])


def test_a_follow_up_keeps_to_the_row(graph):
    result = ask(graph, "Which depot is it at?", "What is the load of van V9?", "Van: V9; Load: 1,200 kg [1]")
    assert as_routed(result) == "van V9: Which depot is it at?"


def test_a_thread_keeps_its_subject_past_a_refusal(graph):
    messages, outcomes = [], []
    for question in (BIKES[0], "Does it cover Portugal?", "When am I eligible?"):
        output = graph.invoke({"messages": [*messages, ("user", question)]})
        messages = output["messages"]
        outcomes.append(output["result"]["outcome"])
    assert outcomes[1] == "refused"
    assert "two years" in shown(output["result"]) and "first day" not in shown(output["result"])


def test_a_retriever_that_gives_bare_text_keeps_the_subject_too():
    texts = [
        "You are eligible for dental cover from your first day.",
        "The cycle scheme lends staff a bicycle.",
        "Staff can join the cycle scheme after two years of service.",
    ]
    graph = build_graph(RunnableLambda(lambda query: [Document(text) for text in texts]))
    text = shown(ask(graph, "When am I eligible?", *BIKES))
    assert "two years" in text and "first day" not in text


def test_the_last_answers_place_does_not_widen_a_filter(graph):
    result = ask(graph, "When am I eligible?", *BIKES, search_kwargs={"in": "cover.md"})
    assert "two years" not in str(result) and "first day" in shown(result)


@pytest.mark.parametrize(
    ("earlier", "question", "whole"),
    [
        (["How much annual leave do I get?", ""], "what about sick leave?", "How much sick leave do I get?"),
        (["How much annual leave do I get?", ""], "What about passwords?", None),
        (["How much annual leave do I get?", ""], "And how do I connect to the VPN?", None),
        (["What is the notice?", ""], "And for interns?", "What is the notice for interns?"),
        (["What was Acme's profit in 2022?", ""], "What about 2023?", "What was Acme's profit in 2023?"),
        (["What is the rate in Oslo?", "", "And in Rome?", ""], "And Lima?", "What is the rate in Lima?"),
        (["Who is Ann Lee's deputy?", "Ann Lee's deputy is Eva Roos."], "Is she in?", "Eva Roos: Is she in?"),
        (["Who is the cook?", "Eva Roos.", "Is she in?", "Yes."], "What is her room?", "Eva Roos: What is her room?"),
    ],
)
def test_what_a_follow_up_leaves_out_is_taken_from_the_last_exchange(earlier, question, whole):
    assert completed(question, exchanges_in(history_of(earlier))).question == (whole or question)


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What is Hey?", "booking a desk"),
        ("Hey desk booking", "booking a desk"),
        ("how to end a conversation", "/done"),
    ],
)
def test_what_the_documents_answer_is_no_small_talk(graph, question, wanted):
    result = ask(graph, question)
    assert as_routed(result) == question and wanted in shown(result)


def test_small_talk_that_the_documents_have_nothing_close_to_gets_a_reply(graph):
    result = ask(graph, "it was lovely chatting with you")
    assert (result["answer"], result["rounds"]) == ("Goodbye!", 0)


def test_a_plain_greeting_is_not_even_looked_up():
    result = ask(build_graph(RunnableLambda(lambda query: pytest.fail("it searched"))), "Hey!")
    assert (result["outcome"], result["rounds"]) == ("direct", 0)
