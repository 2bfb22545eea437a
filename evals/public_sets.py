"""Import public question sets from their publishers' layouts, as a folder of documents and a list of cases."""

import json
import random
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selfrag.evaluation.cases import MAX_WORDS, Case
from selfrag.evaluation.matching import holds_literally, holds_most_words

Row = dict[str, Any]


class LiteralCase(Case):
    """Right only in the words of a gold answer, so that figures stay comparable: "ten" is not "10" here."""

    def _holds_an_answer(self, text: str) -> bool:
        compare = holds_most_words if self.match == "words" else holds_literally
        return any(compare(text, answer) for answer in self.answers)


class SourcedCase(Case):
    """Right if it holds one of `answers` or all of `all_of`, whatever the spacing, and cites one of `sources`."""

    all_of: list[str] = []  # noqa: RUF012 - pydantic copies it
    most_words: int = MAX_WORDS

    def is_right(self, answer: str, cited: Iterable[str | None]) -> bool:
        is_short = len(re.sub(r"\[\d+\]", " ", answer).split()) <= self.most_words
        return (
            self.kind == "answerable"
            and is_short
            and self._holds_an_answer(answer)
            and (not self.sources or any(map(self.is_source, cited)))
        )

    def _holds_an_answer(self, text: str) -> bool:
        holds = _bare(text).__contains__
        return any(map(holds, map(_bare, self.answers))) or bool(
            self.all_of and all(map(holds, map(_bare, self.all_of)))
        )


class CellCase(SourcedCase):
    """Any table of the right airline will do, since a figure recurs from one year's report to the next."""

    most_words: int = 80

    def is_source(self, source: str | None) -> bool:
        return any(Path(source or "").parent.name == Path(name).parent.name for name in self.sources)


def _bare(text: str) -> str:
    return re.sub(r"\[\d+\]|\b(?:an?|the)\b|[\s*`]", "", text.lower())


@dataclass
class QuestionSet:
    documents: dict[str, str] = field(default_factory=dict)  # file name to Markdown
    manual: Path | None = None  # a folder, in place of documents
    include: tuple[str, ...] = ()  # globs, within that folder
    cases: list[Row] = field(default_factory=list)  # lines for `selfrag eval`, each with a `group`
    judged_as: type[Case] = LiteralCase


def rows(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, filter(str.strip, file))


def is_held_out(group: str) -> bool:
    """One half of the articles or conversations."""
    return zlib.crc32(group.encode()) % 2 == 1


def _file_name(title: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '_', title)[:60]}-{zlib.crc32(title.encode()) % 26**3:x}.md"


def _titled(texts: dict[str, list[str]]) -> dict[str, str]:
    return {_file_name(title): "\n\n".join([f"# {title}", *dict.fromkeys(parts)]) for title, parts in texts.items()}


def _mix(most: int, *kinds: tuple[list[Row], int]) -> list[Row]:
    """A seeded sample in the given proportions, from each half alike."""
    cases = []
    for half in (False, True):
        pools = [([case for case in pool if is_held_out(case["group"]) == half], share) for pool, share in kinds]
        unit = min(most // 2 // sum(share for _, share in pools), *(len(pool) // share for pool, share in pools))
        cases += [case for pool, share in pools for case in random.Random(0).sample(pool, unit * share)]
    return cases


def squad(data: Path, most: int = 480) -> QuestionSet:
    """Every fourth paragraph is withheld, and its questions become absent ones."""
    texts: dict[str, list[str]] = {}
    answerable: list[Row] = []
    tricky: list[Row] = []
    absent: list[Row] = []
    for article in json.loads((data / "squad2.json").read_bytes())["data"]:
        title, paragraphs = article["title"].replace("_", " "), article["paragraphs"]
        texts[title] = [each["context"] for number, each in enumerate(paragraphs) if number % 4 != 3]
        kept = " ".join(texts[title]).lower()
        for number, paragraph in enumerate(paragraphs):
            for qa in paragraph["qas"]:
                case, answers = {"question": qa["question"], "group": title}, [each["text"] for each in qa["answers"]]
                if number % 4 != 3 and qa["is_impossible"]:
                    tricky.append(case | {"kind": "tricky"})
                elif number % 4 != 3:
                    answerable.append(case | {"answers": answers, "sources": [_file_name(title)]})
                elif answers and not any(answer.lower() in kept for answer in answers):
                    absent.append(case | {"kind": "absent"})
    return QuestionSet(_titled(texts), cases=_mix(most, (answerable, 2), (tricky, 1), (absent, 1)))


def clapnq(data: Path) -> QuestionSet:
    texts: dict[str, list[str]] = {}
    answerable: list[Row] = []
    absent: list[Row] = []
    for row in rows(data / "clapnq.jsonl"):
        for passage in row["passages"]:
            texts.setdefault(passage["title"], []).append(passage["text"].strip())
        title = row["passages"][0]["title"]
        case = {"question": row["input"], "group": title}
        if not any(output["answer"] for output in row["output"]):
            absent.append(case | {"kind": "absent"})
        elif selected := [sentence for output in row["output"] for sentence in output["selected_sentences"]]:
            answerable.append(case | {"answers": selected, "match": "words", "sources": [_file_name(title)]})
    return QuestionSet(_titled(texts), cases=_mix(480, (answerable, 1), (absent, 1)))


def mtrag(data: Path) -> QuestionSet:
    documents: dict[str, str] = {}
    pools: dict[str, list[Row]] = {"ANSWERABLE": [], "UNANSWERABLE": []}
    for row in rows(data / "mtrag.jsonl"):
        contexts = {_file_name(each["document_id"]): each["text"] for each in row["contexts"]}
        documents |= contexts
        *earlier, last = row["input"]
        history = [
            {"role": "user" if each["speaker"] == "user" else "assistant", "content": each["text"]} for each in earlier
        ]
        case = {"question": last["text"], "history": history, "group": row["conversation_id"]}
        if (kind := row["answerability"][0]) in pools:
            pools[kind].append(case | ({"sources": list(contexts)} if kind == "ANSWERABLE" else {"kind": "absent"}))
    return QuestionSet(documents, cases=_mix(480, (pools["ANSWERABLE"], 2), (pools["UNANSWERABLE"], 1)))


def hotpotqa(data: Path) -> QuestionSet:
    texts: dict[str, list[str]] = {}
    cases = []
    for row in json.loads((data / "hotpotqa.json").read_bytes()):
        texts |= {title: ["".join(sentences)] for title, sentences in row["context"]}
        sources = sorted({_file_name(title) for title, _ in row["supporting_facts"]})
        if row["answer"].lower() not in ("yes", "no"):
            cases.append(
                {"question": row["question"], "answers": [row["answer"]], "sources": sources, "group": row["question"]}
            )
    return QuestionSet(_titled(texts), cases=cases)


def tables(data: Path) -> QuestionSet:
    return _folder(data / "tables", CellCase)


def filings(data: Path) -> QuestionSet:
    return _folder(data / "filings", SourcedCase)


def handbook(data: Path) -> QuestionSet:
    return _folder(data / "handbook", SourcedCase)


def _folder(folder: Path, judged_as: type[Case]) -> QuestionSet:
    cases = [row | {"group": row["question"]} for row in rows(folder / "questions.jsonl")]
    return QuestionSet(manual=folder / "docs", cases=cases, judged_as=judged_as)


def postgres(data: Path) -> QuestionSet:
    return _manual("postgresql-doc-15/html", data / "postgres-manual.jsonl")


def git(_: Path) -> QuestionSet:
    return _manual("git-doc", Path(__file__).with_name("git-manual.jsonl"))


def apache(_: Path) -> QuestionSet:
    return _manual("apache2-doc/manual/en", Path(__file__).with_name("apache-manual.jsonl"))


def python(_: Path) -> QuestionSet:
    return _manual("python3.11/html/library", Path(__file__).with_name("python-manual.jsonl"))


def npm(_: Path) -> QuestionSet:
    """The Markdown manual that comes with npm 11."""
    docs = Path(shutil.which("npm") or "npm").resolve().parents[1] / "docs" / "content"
    cases = [row | {"sources": [], "group": ""} for row in rows(Path(__file__).with_name("npm-manual.jsonl"))]
    return QuestionSet(manual=docs, cases=cases, judged_as=SourcedCase)


def reference(_: Path) -> QuestionSet:
    """The Debian Developer's Reference, with model-labelled questions. Nothing is tuned or fitted on it."""
    cases = [row | {"group": ""} for row in rows(Path(__file__).with_name("developers-reference.jsonl"))]
    chapters = "scope new-maintainer developer-duties resources pkgs best-pkging-practices beyond-pkging l10n tools"
    include = tuple(f"{chapter}.html" for chapter in chapters.split())
    return QuestionSet(
        manual=Path("/usr/share/developers-reference"), include=include, cases=cases, judged_as=SourcedCase
    )


def example(_: Path) -> QuestionSet:
    """Model-labelled. It brings the near misses of a small collection, and it is all for tuning."""
    examples = Path(__file__).parents[1] / "examples"
    return QuestionSet(
        manual=examples / "handbook", cases=[row | {"group": ""} for row in rows(examples / "questions.jsonl")]
    )


def _manual(folder: str, questions: Path) -> QuestionSet:
    """Model-labelled questions on a manual that a Debian package installs."""
    cases = [row | {"group": row["question"]} for row in rows(questions)]
    return QuestionSet(manual=Path("/usr/share/doc") / folder, include=("*.html",), cases=cases)


SETS: dict[str, Callable[[Path], QuestionSet]] = {
    each.__name__: each
    for each in (
        tables,
        filings,
        handbook,
        example,
        squad,
        clapnq,
        mtrag,
        hotpotqa,
        postgres,
        git,
        apache,
        python,
        npm,
        reference,
    )
}
