"""`each`: the best passages of every document, with those of its amendments."""

from selfrag.errors import FailedReading
from selfrag.plan import EachReading
from selfrag.reading.outcome import Outcome, first_that_fit, size
from selfrag.roles import Library
from selfrag.text.clean import count

MAX_DOCUMENTS = 100
MAX_CHARACTERS = 120_000
PASSAGES_A_DOCUMENT = 3  # or fewer, if that lets more documents in


def read_each(reading: EachReading, library: Library, room: int | None) -> Outcome:
    survey = library.best_of_each(reading["query"], reading.get("in"), PASSAGES_A_DOCUMENT, MAX_DOCUMENTS)
    if not survey.documents:
        raise FailedReading("there is no document in that folder")
    room = min(room or MAX_CHARACTERS, MAX_CHARACTERS)
    for most in range(PASSAGES_A_DOCUMENT, 0, -1):
        documents = first_that_fit([each.own[:most] + each.amending for each in survey.documents], room, size)
        if len(documents) == len(survey.documents):
            break

    outcome = Outcome([], f"The best passages of {len(documents)} of {count(survey.total, 'document')} were read.")
    for passages in documents:
        outcome.passages += [passage for passage in passages if passage not in outcome.passages]
        outcome.documents.append([passage["id"] for passage in passages])
    if len(documents) < survey.total:
        outcome.gaps.append(f"{survey.total - len(documents)} of {survey.total} documents were not read.")
    return outcome
