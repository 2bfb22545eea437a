"""Ask the usefulness judge, as two nodes do."""

from collections.abc import Sequence

from selfrag.errors import UnreadableReply
from selfrag.records import Passage
from selfrag.roles import Inquiry, Roles, Sentence, Usefulness
from selfrag.waiting import call


async def rating_of(
    roles: Roles, inquiry: Inquiry, kept: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
) -> Usefulness | str:
    """The verdict, or else why it was unreadable."""
    try:
        verdict: Usefulness = await call(roles.usefulness, "grade_usefulness", inquiry, kept, dropped, passages)
    except UnreadableReply as error:
        return str(error)
    return verdict if verdict["score"] in range(1, 6) else "the score must be from 1 to 5"
