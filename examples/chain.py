"""The graph as one link of an LCEL chain, over a Chroma collection that you already have."""

from langchain_chroma import Chroma
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.runnables import RunnableLambda

from selfrag import build_graph

# With two texts, any embeddings will do. Use your own.
store = Chroma.from_texts(
    ["The office opens at 08:00.", "Visitors sign in at the front desk."], DeterministicFakeEmbedding(size=8)
)
as_question = RunnableLambda[str, dict[str, str]](lambda text: {"question": text})
chain = as_question | build_graph(store.as_retriever()).pick("result").pick("answer")

print(chain.batch(["When does the office open?", "Where do visitors sign in?"]))
