import csv
import json
from pathlib import Path

from tests.conftest import ROOT
from tests.fakes import completion, openai_server

SUPPLIERS = ROOT / "examples" / "suppliers"
LAW = "Which law governs the agreement?"


def test_a_grid_with_no_key(run):
    arguments = "grid", "--question", LAW, "--docs", SUPPLIERS, "--index", "index", "--out", "terms.csv"
    ran = run(*arguments)
    with Path("terms.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["Document"]: row for row in csv.DictReader(file)}
    assert ran.code == 0 and "Wrote terms.csv" in ran.out and f"{len(rows)} of {len(rows)} cells" in ran.err
    hosting = rows["cloudmere-hosting.md"]
    assert "Ireland" in hosting[LAW] and "Ireland" in hosting[f"Quote: {LAW}"]
    assert hosting[f"Page: {LAW}"] == "5. Governing law" and rows["invoices.csv"][LAW] == "not found"
    assert "An amendment may change this" in rows["ashgrove-print.md"][f"Note: {LAW}"]

    again = run(*arguments, "--json")
    assert f"Reusing {len(rows)} cells" in again.err and len(json.loads(again.out)) == len(rows)


def test_a_failed_cell_is_written_as_an_error_and_exits_1(run):
    def respond(body):
        if "at least 14 characters" in json.dumps(body):
            return 400, {"error": {"message": "Refused by policy."}}
        return completion(body)

    with openai_server(respond) as (url, _):
        model = "--model", "openai:m", "--base-url", url
        ran = run("grid", "-q", "How long?", "--in", "it.html", "--in", "leave.md", "--out", "g.xlsx", "--json", *model)
    statuses = {Path(row["source"]).name: row["cells"][0]["status"] for row in json.loads(ran.out)}
    assert statuses.keys() == {"it.html", "leave.md"} and statuses["it.html"] == "error"
    assert ran.code == 1 and "1 cell failed" in ran.err and Path("g.xlsx").exists()
