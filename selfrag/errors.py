"""Errors, sorted by who can fix them. Each message is one line that names the cause and the fix."""


class SelfRagError(Exception):
    """The base of every error that selfrag raises on purpose."""


class InputError(SelfRagError, ValueError):
    """The caller can fix it: a question, a path or a setting."""


class StorageError(SelfRagError):
    """The owner of the index can fix it: it is empty, damaged, out of space or made by another embedder."""


class EmptyIndex(StorageError):
    """The index has no text yet, or none is left."""


class OutageError(SelfRagError):
    """The operator can fix it: a model or a retriever did not answer."""

    def __init__(self, *arguments: object, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(*arguments)
        self.status = status  # the provider's HTTP status
        self.retry_after = retry_after  # seconds


class UnreadableFile(SelfRagError):
    """One file cannot be read. An ingest lists it and goes on."""


class UnreadableReply(SelfRagError):
    """A model's reply holds no valid verdict. The loop counts that as a failed check."""


class FailedReading(SelfRagError):
    """A reading of a plan cannot be carried out. A search stands in for it, and the next plan may mend it."""


def one_line(error: BaseException, limit: int = 300) -> str:
    return " ".join(str(error).split())[:limit] or type(error).__name__
