"""Your own last step: take email addresses out of the result, before any of it is streamed or returned."""

import re
from typing import Any

from langchain_core.documents import Document

from selfrag import Index, Result, build_graph

EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def without_emails(value: Any) -> Any:
    """Everywhere in it: the quotes and passages hold what the answer does."""
    if isinstance(value, dict):
        return {key: without_emails(each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_emails(each) for each in value]
    return EMAIL.sub("[email]", value) if isinstance(value, str) else value


def redact(result: Result) -> Result:
    redacted: Result = without_emails(result)
    return redacted


index = Index(".contacts")
index.add_documents([Document("Report a lost laptop to the help desk at help@example.com.", id="laptops")])
graph = build_graph(index.as_retriever(), before_release=redact)

print(graph.invoke({"question": "Where do I report a lost laptop?"})["messages"][-1].text)
