"""The graph as an agent's tool: python examples/agent_tool.py openai:gpt-5.4-mini"""

import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel

from selfrag import Index, as_tool, build_graph


def main(model: str | BaseChatModel) -> None:
    index = Index(".selfrag")
    index.sync(Path(__file__).parent / "handbook")
    agent = create_agent(model, [as_tool(build_graph(index.as_retriever()), name="handbook")])
    for message in agent.invoke({"messages": [{"role": "user", "content": "When are salaries paid?"}]})["messages"]:
        print(f"{message.type}: {message.text}")


if __name__ == "__main__":
    main(sys.argv[1])
