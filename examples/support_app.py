"""A support desk for two customers: each sees only its own articles, and public help fills the gaps."""

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver

from selfrag import Index, Options, Result, build_graph

ARTICLES = {
    ("acme", "refunds"): "Refunds are paid within 14 days.",
    ("globex", "refunds"): "Refunds are paid within 60 days.",
    ("globex", "hours"): "The support line is open from 9:00 to 17:00.",
}

# With a tenant key, a write or a question that does not say whose it is raises an error.
index = Index(".support", tenant_key="customer")
index.add_documents(
    Document(text, id=topic, metadata={"source": f"https://help.example.com/{topic}", "customer": customer})
    for (customer, topic), text in ARTICLES.items()
)


def public_help(query: str) -> list[Document]:
    """In place of a web search."""
    text = "To reset a password, choose Forgot password on the sign-in page."
    return [Document(text, metadata={"source": "https://www.example.com/passwords"})]


graph = build_graph(index.as_retriever(), checkpointer=InMemorySaver(), fallback_retriever=RunnableLambda(public_help))


def ask(customer: str, question: str) -> Result:
    thread: RunnableConfig = {"configurable": {"thread_id": customer}}
    only_theirs = Options(search_kwargs={"filter": {"customer": customer}})
    for step in graph.stream({"question": question}, thread, context=only_theirs, stream_mode="custom"):
        print(f"  {step['node']}: {step['decision']}")
    result: Result = graph.get_state(thread).values["result"]
    print(f"{customer}: {result['answer']}")
    for citation in result["citations"]:
        print(f"  [{citation['n']}] {citation['source']}{' (public help)' if citation.get('fallback') else ''}")
    return result


ask("acme", "When are refunds paid?")
ask("globex", "When are refunds paid?")
ask("acme", "When is the support line open?")
ask("acme", "How do I reset a password?")
