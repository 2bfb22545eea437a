"""Choose the embedder for an index, and refuse one that did not make its vectors."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from selfrag.errors import StorageError
from selfrag.models.embedders import AS_STATED, Embedder, is_local, make_embedder
from selfrag.models.onnx.network import Floats
from selfrag.outbound import host_of, is_hosted
from selfrag.settings import DEFAULT_EMBEDDER, LOCAL, settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


class Recorded(NamedTuple):
    """What an index says of the embedder that made its vectors."""

    name: str
    dimensions: int
    url: str | None  # of the user's own server; empty if it was none, and None if the index is too old to say

    @classmethod
    def read(cls, meta: Callable[[str], Any]) -> "Recorded":
        url = meta("embedder_url")
        if url and is_hosted(url):  # an earlier release recorded Mistral's own address
            url = ""
        return cls(meta("embedder"), meta("dimensions"), url)

    @property
    def advice(self) -> str:
        flag = f"pass --embeddings {self.name.removesuffix(AS_STATED)}"
        if self.url:
            return f"{flag} with --base-url {self.url} (or SELFRAG_EMBEDDINGS_BASE_URL, beside a hosted chat model)"
        if self.url is None and not is_local(self.name):
            return f"{flag}, with its --base-url if it was on a server of your own"
        return flag


class EmbedderChoice:
    def __init__(self, given: "str | Embeddings | None", setting: str | None, base_url: str | None) -> None:
        """`local` is the setting if that names a local model, and else the index's own local model or the default."""
        named = given or setting
        if named == LOCAL:
            named = setting if setting and setting != LOCAL and is_local(setting) else None
        self.named, self._base_url = named, base_url
        self._embedder: Embedder | None = None

    def matching(self, recorded: Recorded | None, where: object) -> Embedder:
        embedder, name = self._embedder, recorded.name if recorded else None
        if not embedder or (not self.named and name and embedder.name != name):
            # A provider is used only when it is named: an index from someone else is not consent.
            default = name if name and is_local(name) else DEFAULT_EMBEDDER
            embedder = self._embedder = make_embedder(self.named or default, self._base_url, name)
        if recorded and embedder.name != recorded.name:
            raise StorageError(
                f"The index at {where} was embedded with {recorded.name}, not {embedder.name}; "
                f"{recorded.advice}, or ingest into another index."
            )
        if recorded and recorded.url and not embedder.url:
            raise StorageError(
                f"The index at {where} was embedded on a server of your own, so nothing is sent to the provider; "
                f"{recorded.advice}."
            )
        if recorded and _is_on_another_server(embedder, recorded):
            raise StorageError(
                f"The index at {where} was embedded at {recorded.url or 'the provider'}, so nothing is sent to "
                f"{embedder.url}. Set SELFRAG_EMBEDDINGS_BASE_URL to where the embedder is, even if it has moved."
            )
        return embedder

    def query_vector(self, query: str, recorded: Recorded, where: object) -> Floats:
        vector = self.matching(recorded, where).embed_query(query)
        if len(vector) != recorded.dimensions:
            raise StorageError(
                f"The embedder's vectors differ in size from those at {where}; ingest into another index."
            )
        return vector


def _is_on_another_server(embedder: Embedder, recorded: Recorded) -> bool:
    """`base_url` may be meant for the chat model alone, so only the embedder's own setting says that it has moved."""
    if recorded.url is None or embedder.url.rstrip("/") == recorded.url.rstrip("/"):
        return False
    return host_of(settings().embeddings_base_url or "") != host_of(embedder.url)
