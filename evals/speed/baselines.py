"""The usual way to do the same jobs, on PyTorch.

python -m evals.speed.baselines ingest FOLDER STORE | ask STORE QUESTION
"""

import sys
from collections.abc import Callable
from typing import Any

import torch
from langchain_chroma import Chroma
from langchain_huggingface import HuggingFaceEmbeddings

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/tinyroberta-squad2"
K, READ = 20, 3


def vector_store(folder: str) -> Chroma:
    return Chroma(persist_directory=folder, embedding_function=HuggingFaceEmbeddings(model_name=EMBEDDER))


def ingest(folder: str, store_folder: str) -> None:
    from langchain_community.document_loaders import BSHTMLLoader, DirectoryLoader
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    documents = DirectoryLoader(folder, "*.html", loader_cls=BSHTMLLoader).load()
    chunks = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200).split_documents(documents)
    store = vector_store(store_folder)
    for start in range(0, len(chunks), 5000):
        store.add_documents(chunks[start : start + 5000])


def asker(store: Any) -> Callable[[str], str]:
    """One round: score every candidate, and read the best three."""
    from sentence_transformers import CrossEncoder
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    reranker = CrossEncoder(RERANKER)
    reader, tokenizer = AutoModelForQuestionAnswering.from_pretrained(READER), AutoTokenizer.from_pretrained(READER)

    @torch.inference_mode()
    def ask(question: str) -> str:
        texts = [document.page_content for document in store.similarity_search(question, K)]
        best = [texts[hit["corpus_id"]] for hit in reranker.rank(question, texts, top_k=READ)]
        inputs = tokenizer([question] * len(best), best, padding=True, truncation=True, return_tensors="pt")
        logits = reader(**inputs)
        starts, ends = logits.start_logits.max(1), logits.end_logits.max(1)
        row = (starts.values + ends.values).argmax()
        return tokenizer.decode(inputs["input_ids"][row, starts.indices[row] : ends.indices[row] + 1])

    return ask


if __name__ == "__main__":
    if sys.argv[1] == "ingest":
        ingest(*sys.argv[2:])
    else:
        print(asker(vector_store(sys.argv[2]))(sys.argv[3]))
