"""An index as a LangChain retriever."""

from collections.abc import Callable
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor

from selfrag.records import Collection, Passage, document_metadata


class IndexRetriever(BaseRetriever):
    search: Callable[[str, int], list[Passage]]
    describe: Callable[[], Collection]
    check: Callable[[], None]  # raises if the index is damaged
    around: Callable[..., list[Passage]]
    k: int

    def _get_relevant_documents(self, query: str, *, run_manager: Any, k: int | None = None) -> list[Document]:
        return [
            Document(each["text"], id=each["id"], metadata=document_metadata(each))
            for each in self.search(query, k or self.k)
        ]

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, k: int | None = None) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=run_manager, k=k)
