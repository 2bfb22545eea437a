"""An index as a LangChain retriever."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import Field

from selfrag.filters import Filter
from selfrag.index.shelf import Shelf
from selfrag.records import Collection, Excerpt, Passage, document_metadata


class IndexRetriever(BaseRetriever):
    shelf: Shelf
    k: int
    search_kwargs: dict[str, Any] = Field(default_factory=dict)
    narrowing: Filter = Filter()  # from a run

    def narrowed(self, search_kwargs: Mapping[str, Any]) -> "IndexRetriever":
        return self.model_copy(update={"narrowing": self.narrowing.narrowed(search_kwargs)})

    def describe(self) -> Collection:
        return self.shelf.describe(self.filter)

    def read(self, source: str, section: str | None) -> Excerpt | None:
        return self.shelf.read(source, section, self.filter)

    def recall(self, keys: Sequence[Sequence[Any]]) -> list[Passage]:
        return self.shelf.recall(keys, self.filter)

    @property
    def filter(self) -> Filter:
        return self.narrowing.narrowed(self.search_kwargs)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **given: Any) -> list[Document]:
        k = given.get("k") or self.search_kwargs.get("k") or self.k
        found = self.shelf.search(query, k, self.filter.narrowed({key: given.get(key) for key in ("filter", "in")}))
        return [
            Document(each["text"], id=each.get("document_id", each["id"]), metadata=document_metadata(each))
            for each in found
        ]

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **given: Any) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=run_manager, **given)
