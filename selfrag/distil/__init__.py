"""Label training data: run the loop on each question, and write what its roles said as two sets of rows.

`transcript` records one question, `split` puts it with the training or the test documents, and `reflection_rows` and
`chat_rows` write it out. Each finished question goes to a journal, so that an interrupted run resumes.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, TypedDict

from pydantic import BaseModel, field_validator

from selfrag.distil.chat_rows import as_chat_rows
from selfrag.distil.reflection_rows import as_reflection_rows
from selfrag.distil.split import Part, side_of
from selfrag.distil.transcript import transcribe
from selfrag.graph.runner import Runner
from selfrag.journal import add_entry, read_journal
from selfrag.records import Utterance, checked_question

JOURNAL = "journal.jsonl"
SETS = ("reflection-train.jsonl", "reflection-test.jsonl", "chat-train.jsonl", "chat-test.jsonl")

Row = dict[str, Any]


class Question(BaseModel):
    """A line of the questions' file. Its other keys, such as an expected answer, are the user's own."""

    question: str
    history: list[Utterance] = []

    _checked = field_validator("question")(checked_question)


class Lesson(TypedDict):
    """The rows that come of one question."""

    key: str  # a hash of the question and of the settings that it was labelled with
    part: Part
    reflection: list[Row]
    chat: list[Row]


class Labeller:
    def __init__(self, runner: Runner, model_settings: object, test_share: float) -> None:
        self._runner, self._test_share = runner, test_share
        self._conditions = [runner.setup(), model_settings, test_share]

    def key(self, question: Question) -> str:
        described = json.dumps([question.model_dump(), self._conditions], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:24]

    def label(self, question: Question) -> Lesson:
        transcript = transcribe(self._runner, question.model_dump())
        side = side_of(question.question, transcript, self._test_share)
        credit = {"labelled_by": self._runner.models}
        return {
            "key": self.key(question),
            "part": side.part,
            "reflection": [{**row, **credit} for row in as_reflection_rows(transcript, side)],
            "chat": [{**row, **credit} for row in as_chat_rows(transcript, side)],
        }


def label_all(questions: Sequence[Question], labeller: Labeller, journal: Path, concurrency: int) -> Iterator[Lesson]:
    """Each distinct question's lesson: first those that the journal has, then the others as they are finished."""
    by_key = {labeller.key(question): question for question in questions}
    done: dict[str, Lesson] = read_journal(journal)
    yield from (done[key] for key in by_key if key in done)
    pool = ThreadPoolExecutor(concurrency)
    try:
        jobs = [pool.submit(labeller.label, question) for key, question in by_key.items() if key not in done]
        with journal.open("a", encoding="utf-8") as file:
            for job in as_completed(jobs):
                add_entry(file, job.result())
                yield job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def write_sets(lessons: Iterable[Lesson], folder: Path) -> dict[str, list[Row]]:
    """The rows of each file. Questions go by their keys, which mixes them, and in the same way each time."""
    sets: dict[str, list[Row]] = {name: [] for name in SETS}
    for lesson in sorted(lessons, key=lambda lesson: lesson["key"]):
        sets[f"reflection-{lesson['part']}.jsonl"] += lesson["reflection"]
        sets[f"chat-{lesson['part']}.jsonl"] += lesson["chat"]
    for name, rows in sets.items():
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return sets
