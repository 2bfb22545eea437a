import re
import runpy
import shutil
from pathlib import Path

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from selfrag import build_graph
from tests.conftest import HANDBOOK, ROOT
from tests.fakes import Scripted, retriever_of
from tests.index.folders import opened, texts, write


class Agent(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


@pytest.mark.filterwarnings("ignore:.*langchain-community")
@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("ask", r"at least 14 characters.*it\.html IT and security > Passwords"),
        ("streaming", r"route: yes.*check_usefulness.*Salaries are paid on the 25th"),
        ("conversation", r"two months of notice.*\nContractors must give two weeks.*You're welcome"),
        ("chain", r"opens at 08:00. \[1\]', 'Visitors sign in"),
        ("subgraph", r"opens at 08:00.*facilities: Who repairs"),
        (
            "support_app",
            r"acme: [^\n]*14 days.*globex: [^\n]*60 days.*acme: I found.*acme: To reset.*passwords \(public",
        ),
        ("redact", r"at \[email\]\. \[1\]"),
        ("approval", r"To approve: Salaries are paid on the 25th.*Released: Salaries.*Released: A colleague will"),
        ("own_role", r"up to three days a week"),
    ],
)
def test_a_keyless_example(name, printed, capsys):
    example(name)
    assert re.search(printed, capsys.readouterr().out, re.DOTALL)


def test_the_agent_example(capsys):
    call = {"name": "handbook", "args": {"question": "When are salaries paid?"}, "id": "1"}
    example("agent_tool")["main"](Agent(messages=iter([AIMessage("", tool_calls=[call]), "On the 25th."])))
    assert re.search(
        r"tool: Salaries are paid on the 25th.*\[1\] handbook/working-here.txt", capsys.readouterr().out, re.DOTALL
    )


def test_the_prompt_example(capsys):
    model = Scripted(Answer={"sentences": [{"text": "Salaries are paid on the 25th.", "cites": [1]}]})
    example("own_prompt")["main"](model)
    assert capsys.readouterr().out == "Salaries are paid on the 25th. [1]\n"
    assert len(model.calls) == 1 and "a child knows" in model.calls[0][1]


def test_the_readmes_python_runs(capsys):
    shutil.copytree(HANDBOOK, "examples/handbook")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1], {})
    assert "25th" in capsys.readouterr().out


def diagram():
    def arrow(edge):
        return f"-. {edge.data} .->" if edge.data else "-.->" if edge.conditional else "-->"

    edges = build_graph(retriever_of()).get_graph().edges
    lines = [
        f"    {edge.source} {arrow(edge)} {edge.target}" for edge in edges if "__" not in edge.source + edge.target
    ]
    return "\n".join(["```mermaid", "graph TD", *lines, "```"])


def test_the_readmes_diagram_is_the_compiled_graph():
    assert diagram() in (ROOT / "README.md").read_text(), f"Put this in the README:\n{diagram()}"


@pytest.mark.filterwarnings("ignore:.*langchain-community")
def test_the_wiki_example_follows_edits_and_deletions():
    wiki, index, ledger = example("wiki_sync"), opened(), Path("pages.json")
    index.sync(write("other.md", "Not from the wiki."))
    notes = [write(f"vault/{name}.md") for name in ("hr/fees", "it/fees", "leave")]
    wiki["sync"](index, wiki["notes"]("vault"), ledger)
    notes[0].unlink()
    notes[2].write_text("Twelve days.")
    wiki["sync"](index, wiki["notes"]("vault"), ledger)
    with pytest.raises(SystemExit, match="no pages"):
        wiki["sync"](index, wiki["notes"]("unmounted"), ledger)
    assert texts(index) == ["Not from the wiki.", "Twelve days.", "vault/it/fees.md"]
