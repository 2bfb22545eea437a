"""An amendment shares few words with a question about the term that it changes, so it comes along with its contract."""

from selfrag.options import PLAIN_K
from selfrag.records import Passage
from selfrag.roles import Inquiry, Library

_AFTER_THE_BEST = 3  # passages. A window that is too small cuts from the end.
_MOST = 12


def with_later_documents(
    found: list[Passage], files_read: list[Passage], known: list[Passage], inquiry: Inquiry, library: Library
) -> list[Passage]:
    """`found`, with passages of the later documents that name its first ones. They take the place of its last."""
    total = max(len(found), inquiry.options.k or PLAIN_K)
    known_ids = {passage["id"] for passage in known}
    # Only a chat model can tell whether a later letter changes anything.
    following = library.later(files_read + found, inquiry.question, only_amendments=inquiry.room is None)
    later = [each for each in following if each["id"] not in known_ids]
    labelled = {passage["id"]: passage for passage in later[: min(total // 2, _MOST)]}
    best = [labelled.pop(passage["id"], passage) for passage in found[: min(_AFTER_THE_BEST, total - len(labelled))]]
    rest = [passage for passage in found[len(best) :] if passage["id"] not in labelled]
    return [*best, *labelled.values(), *rest][:total]
