"""A role plans what to read, and the loop carries it out."""

import json

import pytest

from selfrag import Index, build_graph
from selfrag.models.chat.replies import RelevanceReply, RouteReply, json_schema
from tests.fakes import FACT, GOOD, Scripted, WordEmbeddings, endless_retriever, retriever_of

ROWS, SECTIONS = 300, 25
SHEET = {"kind": "read", "source": "spend.csv"}
REVIEW = {"kind": "read", "source": "review.md"}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    files = {
        "spend.csv": "Invoice,Region,Amount\n" + "".join(f"N{n},R{n % 3},{n}\n" for n in range(ROWS)),
        "review.md": "# Review\n\n" + "".join(f"## Site {n}\n\nFinding {n} stands.\n\n" for n in range(SECTIONS)),
        "long.md": "# Log\n\n" + "".join(f"## Day {n}\n\nEntry {n}.\n\n" for n in range(230)),
        "oslo/shop.md": "# Oslo\n\nIt opens early.\n\n## Later\n\nThe Oslo shop shuts late.",
        "lima/shop.md": "# Lima\n\nIt opens early.\n\n## Later\n\nThe Lima shop shuts late.",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    index = Index(folder / ".index", embeddings=WordEmbeddings())
    index.sync(folder)
    return index.as_retriever()


def ask(retriever, model, question, **options):
    graph = build_graph(retriever, model, **{"k": 2, "context_window": 50_000, "show_drafts": True} | options)
    return graph.invoke({"question": question})["result"]


def planning(*plan, round=1):
    if round == 1:
        return Scripted(route={"action": "search", "plan": plan})
    return Scripted(grade_passages=[{"relevant": [], "verdict": "insufficient", "plan": plan}, GOOD["grade_passages"]])


def searches(result):
    return [step["detail"]["queries"] for step in result["trace"] if step["node"] == "retrieve"]


@pytest.mark.parametrize("round", [1, 2])
def test_a_planned_table_reaches_the_judge_and_the_writer_whole(office, round):
    ask(office, model := planning(SHEET, round=round), "spend by region")
    for prompt in (model.prompts("grade_passages")[-1], model.prompts("generate")[0]):
        assert prompt.count("\n| N") == ROWS and "part=" not in prompt


@pytest.mark.parametrize("round", [1, 2])
def test_a_planned_file_is_read_whole_and_in_order(office, round):
    ask(office, model := planning(REVIEW, round=round), "key findings")
    prompt = model.prompts("grade_passages")[-1]
    places = [prompt.index(f"Finding {n} stands.") for n in range(SECTIONS)]
    assert places == sorted(places)


def test_no_wording_reads_more_than_the_plan_and_a_part_is_marked(office):
    ask(office, model := Scripted(), "List all the total Amount of each Invoice and Region")
    assert f'of {ROWS}"' in model.prompts("generate")[0] and model.prompts("grade_passages")[0].count("| N") < ROWS


def test_a_section_or_two_files_can_be_read(office):
    ask(office, model := planning(REVIEW | {"section": "Site 7"}), "And the seventh?")
    assert model.prompts("grade_passages")[0].count("stands.") == 1 and "Finding 7" in model.calls[1][1]
    both = [{"kind": "read", "source": f"{town}/shop.md"} for town in ("oslo", "lima")]
    ask(office, model := planning(*both), "Both shops, in short")
    assert model.prompts("grade_passages")[0].count("shop shuts late") == 2


def test_a_read_that_is_cut_says_how_much_was_read(office):
    result = ask(office, planning({"kind": "read", "source": "long.md"}), "What happened?")
    assert result["missing"].startswith("Only the first 200 of 230 passages of ")


@pytest.mark.parametrize(
    "reading",
    [
        {"kind": "read", "source": "absent.md"},
        {"kind": "read", "source": "shop.md"},  # there are two
        REVIEW | {"section": "Appendix"},
        {"kind": "read"},
        {"kind": "search", "query": " "},
        {"kind": "guess", "query": "anything"},
        7,
    ],
)
def test_a_reading_that_cannot_be_carried_out_is_a_search_with_the_question(office, reading):
    result = ask(office, planning(reading), "When does it open?")
    assert searches(result)[0] == ["When does it open?"] and "repairs" not in result["trace"][0]


def test_read_is_offered_only_where_it_can_be_done(office):
    ask(office, model := Scripted(), "When does it open?")
    assert all('"kind": "read"' in prompt for _, prompt in model.calls[:2]) and "spend.csv" in model.calls[0][1]
    result = ask(endless_retriever(), model := planning(SHEET), "How much leave?")
    assert not any('"kind": "read"' in prompt for _, prompt in model.calls)
    assert (searches(result), result["usage"]["model_calls"]) == ([["How much leave?"]], 5)


def test_a_second_round_reads_our_file_though_there_is_a_fallback(office):
    ask(office, model := planning(REVIEW, round=2), "key findings", fallback_retriever=retriever_of(FACT))
    assert model.prompts("grade_passages")[1].count("stands.") == SECTIONS


def test_a_file_is_not_read_twice(office):
    again = {"relevant": [], "verdict": "insufficient", "plan": [REVIEW]}
    model = Scripted(route={"action": "search", "plan": [REVIEW]}, grade_passages=again)
    assert searches(ask(office, model, "key findings")) == [[], ["key findings"]]


def test_a_role_may_give_queries_in_place_of_a_plan():
    class Own:
        def route(self, inquiry):
            return {"retrieve": "yes", "reason": "two parts", "queries": ["oslo", "lima"]}

        def grade_passages(self, inquiry, passages):
            return {"relevant": [], "verdict": "insufficient", "reason": "none", "next_query": "quito"}

    result = ask(endless_retriever(), Scripted(), "Where?", roles={"router": Own(), "relevance": Own()})
    assert searches(result) == [["oslo", "lima"], ["quito"]]


def test_what_there_is_is_the_routers_verdict(office):
    overview = {"route": {"action": "overview"}}
    assert ask(office, Scripted(**overview), "Was hast du?")["answer"].startswith("I answer from 5 documents")
    assert searches(ask(office, Scripted(), "List the files"))
    assert searches(ask(endless_retriever(), Scripted(**overview), "List the files"))  # it has no description


@pytest.mark.parametrize("history", [[], [{"role": "user", "content": "Hello"}]])
@pytest.mark.parametrize("grader", [None, "local"])
def test_retrieve_always_searches_even_for_a_list_of_the_files(office, grader, history):
    graph = build_graph(office, Scripted(route={"action": "overview"}), grader, retrieve="always")
    assert graph.invoke({"question": "List the files", "history": history})["result"]["trace"][1]["node"] == "retrieve"


def test_a_trace_holds_no_models_words():
    plan = [{"kind": "search", "query": "yacht"}]
    model = Scripted(
        route={"action": "search", "reason": "yacht", "plan": plan},
        grade_passages={"relevant": [1], "verdict": "sufficient", "reason": "yacht", "missing": "yacht"},
        check_usefulness={"score": 3, "reason": "yacht", "missing": "yacht", "next_query": "a yacht"},
    )
    result = ask(retriever_of(FACT), model, "How much leave?", show_drafts=False)
    assert result["rounds"] == 2 and "yacht" not in json.dumps(result["trace"])


@pytest.mark.parametrize("shape", [RouteReply, RelevanceReply])
def test_a_plans_schema_is_strict_and_has_no_union(shape):
    schema = json_schema(shape)
    reading = schema["properties"]["plan"]["items"]
    assert (
        reading["required"] == ["kind", "query", "source", "section", "in", "old", "new"]
        and reading["additionalProperties"] is False
    )
    assert not any(word in json.dumps(schema) for word in ("anyOf", "$ref", "default"))
