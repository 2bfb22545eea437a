"""Write FOLDER/docs and FOLDER/questions.jsonl. Every run writes the same text."""

import argparse
import json
import random
from pathlib import Path

from evals.analyst import contracts, invoices, policy, review
from evals.analyst.questions import questions

SEED = 20


def main():
    parser = argparse.ArgumentParser(prog="python -m evals.analyst", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    docs = folder / "docs"
    chance = random.Random(SEED)

    contracts.write(docs / "contracts", chance)
    policy.write(docs / "policies")
    review.write(docs / "reviews", chance)
    ledger = invoices.write(docs / "finance", chance)
    lines = [json.dumps(question, ensure_ascii=False) + "\n" for question in questions(ledger)]
    (folder / "questions.jsonl").write_text("".join(lines), encoding="utf-8")


main()
