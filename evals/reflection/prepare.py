"""The documents and questions for `make reflection`: SQuAD articles to learn from, and others to be measured on.

python -m evals.reflection.prepare DATA FOLDER
"""

import argparse
import json
import random
from pathlib import Path

from evals.public_sets import Row, is_held_out, squad
from evals.quality import SMALL_TALK

_POOL = 2000  # questions, from which these are drawn
TO_LABEL = {"answerable": 290, "absent": 10, "small_talk": 50}
TO_MEASURE = {"answerable": 50, "absent": 20, "small_talk": 10}


def drawn(cases: list[Row], numbers: dict[str, int]) -> list[Row]:
    chosen = []
    for kind, number in numbers.items():
        chosen += [case for case in cases if case.get("kind", "answerable") == kind][:number]
    return chosen


def small_talk(data: Path) -> list[Row]:
    rows = json.loads((data / "clinc150.json").read_bytes())["val"]
    cases = [{"question": text, "kind": "small_talk"} for text, intent in rows if intent in SMALL_TALK]
    random.Random(0).shuffle(cases)
    return cases


def write(folder: Path, documents: dict[str, str], cases: list[Row]) -> None:
    (folder / "docs").mkdir(parents=True, exist_ok=True)
    for name, text in documents.items():
        (folder / "docs" / name).write_text(text, encoding="utf-8")
    (folder / "questions.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")


def prepare(data: Path, folder: Path) -> None:
    articles, greetings = squad(data, _POOL), small_talk(data)
    unseen_files = set()
    seen_cases, unseen_cases = greetings[::2], greetings[1::2]
    for case in articles.cases:
        if is_held_out(case["group"]):
            unseen_cases.append(case)
            unseen_files.update(case.get("sources", []))
        else:
            seen_cases.append(case)
    seen = {name: text for name, text in articles.documents.items() if name not in unseen_files}
    unseen = {name: text for name, text in articles.documents.items() if name in unseen_files}
    write(folder / "seen", seen, drawn(seen_cases, TO_LABEL))
    write(folder / "unseen", unseen, drawn(unseen_cases, TO_MEASURE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    prepare(given.data, given.folder)
