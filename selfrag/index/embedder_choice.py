"""Choose the embedder for an index, and refuse one that did not make its vectors."""

from typing import TYPE_CHECKING

from selfrag.errors import StorageError
from selfrag.models.embedders import AS_STATED, Embedder, is_local, make_embedder
from selfrag.models.onnx.network import Floats
from selfrag.settings import DEFAULT_EMBEDDER

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


class EmbedderChoice:
    def __init__(self, named: "str | Embeddings | None", base_url: str | None) -> None:
        self.named, self._base_url = named, base_url
        self._embedder: Embedder | None = None

    def matching(self, recorded: str | None, where: object) -> Embedder:
        embedder = self._embedder
        if not embedder or (not self.named and recorded and embedder.name != recorded):
            # A provider is used only when it is named: an index from someone else is not consent.
            default = recorded if recorded and is_local(recorded) else DEFAULT_EMBEDDER
            embedder = self._embedder = make_embedder(self.named or default, self._base_url, recorded)
        if recorded and embedder.name != recorded:
            raise StorageError(
                f"The index at {where} was embedded with {recorded}, not {embedder.name}; "
                f"pass --embeddings {recorded.removesuffix(AS_STATED)}, or ingest into another index."
            )
        return embedder

    def query_vector(self, query: str, recorded: str, dimensions: int, where: object) -> Floats:
        vector = self.matching(recorded, where).embed_query(query)
        if len(vector) != dimensions:
            raise StorageError(
                f"The embedder's vectors differ in size from those at {where}; ingest into another index."
            )
        return vector
