"""An index as a LangChain retriever."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import RunnableConfig, ensure_config, run_in_executor
from pydantic import Field

from selfrag.errors import InputError
from selfrag.extracts import Computed, Excerpt, Family, Glimpse, Survey, TablePlace
from selfrag.filters import Filter, in_force, misplaced_filter
from selfrag.index.shelf import Shelf
from selfrag.metadata import document_metadata
from selfrag.options import PLAIN_K
from selfrag.records import MOST_READ, Collection, Passage


class IndexRetriever(BaseRetriever):
    shelf: Shelf
    k: int | None = None
    search_kwargs: dict[str, Any] = Field(default_factory=dict)
    narrowing: Filter = Filter()  # from a run

    def narrowed(self, search_kwargs: Mapping[str, Any]) -> "IndexRetriever":
        return self.model_copy(update={"narrowing": self.narrowing.narrowed(search_kwargs)})

    @property
    def index_name(self) -> str:
        return self.shelf.name

    def describe(self) -> Collection:
        return self.shelf.describe(self.filter)

    def glimpse(self, query: str) -> Glimpse:
        return self.shelf.glimpse(query, self.filter)

    def read(self, source: str, section: str | None, most: int = MOST_READ) -> Excerpt | None:
        return self.shelf.read(source, section, most, self.filter)

    def compute(self, query: str, table: TablePlace | None = None) -> Computed:
        return self.shelf.compute(query, table, self.filter)

    def best_of_each(self, query: str, within: str | None, passages: int, most: int) -> Survey:
        return self.shelf.best_of_each(query, within, passages, most, self.filter)

    def later(self, found: Sequence[Passage], query: str, *, only_amendments: bool = False) -> list[Passage]:
        return self.shelf.later(found, query, self.filter, only_amendments)

    def families(self) -> list[Family]:
        return self.shelf.families(self.filter)

    def recall(self, keys: Sequence[Sequence[Any]]) -> list[Passage]:
        return self.shelf.recall(keys, self.filter)

    @property
    def filter(self) -> Filter:
        return self.narrowing.narrowed(self.search_kwargs)

    def invoke(self, input: str, config: RunnableConfig | None = None, **given: Any) -> list[Document]:
        return BaseRetriever.invoke(self._configured(config), input, config, **given)

    async def ainvoke(self, input: str, config: RunnableConfig | None = None, **given: Any) -> list[Document]:
        return await BaseRetriever.ainvoke(self._configured(config), input, config, **given)

    def _configured(self, config: RunnableConfig | None) -> "IndexRetriever":
        """With the filter in a run's config, unless our graph is the caller: that has read it already."""
        if in_force():
            return self
        configurable = dict(ensure_config(config).get("configurable", {}))
        search_kwargs, short_form = configurable.pop("search_kwargs", None), configurable.pop("filter", None)
        if key := misplaced_filter(configurable):
            raise InputError(
                f"A filter cannot be given as `{key}` here; pass "
                'config={"configurable": {"search_kwargs": {"filter": {...}}}}.'
            )
        narrowed = self if search_kwargs is None else self.narrowed(search_kwargs)
        is_someone_elses = isinstance(short_form, str | int | float | None)  # such as filter="sepia"
        return narrowed if is_someone_elses else narrowed.narrowed({"filter": short_form})

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any, widely: bool = False, **given: Any
    ) -> list[Document]:
        given.pop("verbose", None)  # LangChain's own
        k = given.get("k") or self.search_kwargs.get("k") or self.k or PLAIN_K
        found = self.shelf.search(query, k, self.filter.narrowed(given), widely=widely)
        return [
            Document(each["text"], id=each.get("document_id", each["id"]), metadata=document_metadata(each))
            for each in found
        ]

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **given: Any) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=run_manager, **given)
